#pragma once

// Builds the operators that compute a select list.

#include <optional>
#include <string>
#include <vector>

#include "common/error.h"
#include "functions/functions.h"
#include "plan/node.h"

namespace firesteel::analyzer {

struct SelectItem {
  functions::Operand value;
  std::vector<std::string> names;  // one, unless a generator was given several
  bool is_alias = false;           // a new column even where the value is an old one
  std::optional<std::string> metadata;
  plan::ColumnPtr kept;  // spares the search where the item is known to be this column, unchanged
};

SelectItem keep(const plan::ColumnPtr& column);
std::vector<SelectItem> keep_all(const plan::Columns& columns);
SelectItem aliased(functions::Operand value, std::string name);
SelectItem converted(const plan::ColumnPtr& column, const DataType& type, const functions::Context& context);

plan::PlanPtr scan_of(const std::shared_ptr<const plan::FileSet>& files);
// The same columns as those of a table with this name.
plan::PlanPtr qualified_as(const ast::Name& table, const plan::PlanPtr& input);

// The items may hold generators and windows, but no aggregates outside those.
plan::PlanPtr project(const plan::PlanPtr& input, std::vector<SelectItem> items);
Error nested_generator(std::string_view text);
// Adds the generator's columns to those of `input`.
plan::PlanPtr generate(const plan::PlanPtr& input, const plan::ExprPtr& generator,
                       const std::vector<std::string>& names, const std::string& qualifier);

}  // namespace firesteel::analyzer
