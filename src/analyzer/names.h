#pragma once

// How a name finds a column.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/error.h"
#include "plan/ast_expression.h"
#include "plan/node.h"

namespace firesteel::analyzer {

// A column, and the fields inside it that the rest of a dotted name asks for.
struct NamedColumn {
  plan::ColumnPtr column;
  size_t first_field;  // an index into the name
};

class Names {
 public:
  explicit Names(bool case_sensitive) : case_sensitive_(case_sensitive) {}

  // Equal for names that match.
  std::string key(std::string_view name) const;
  bool match(std::string_view a, std::string_view b) const;
  bool qualifies(std::span<const std::string> qualifier, const plan::Column& column) const;
  // Throws where the name fits several columns.
  std::optional<NamedColumn> find(const ast::Name& name, std::span<const plan::ColumnPtr> columns) const;
  // The position of the one column with this name, taken whole: dots and all.
  size_t position_of(const std::string& name, const plan::Columns& columns) const;
  void require_distinct(const std::vector<std::string>& names) const;

 private:
  bool case_sensitive_;
};

// The columns of `node` that names can find.
std::span<const plan::ColumnPtr> named_output(const plan::Node& node);

std::vector<std::string> names_of(std::span<const Field> fields);
std::string quoted(const ast::Name& name);
// Suggests the nearest of `columns`.
Error unresolved_column(const ast::Name& name, const plan::Columns& columns);

}  // namespace firesteel::analyzer
