#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "engine/duck/sql_text.h"
#include "engine/insight/outline.h"
#include "plan/settings.h"

namespace firesteel::engine {

// Writes expressions as Spark does in its plans. Columns are numbered from 0, so the text is the same in every run.
class ExpressionText {
 public:
  explicit ExpressionText(const plan::Settings& settings) : settings_(settings) {}

  // Learns what the columns are called.
  void name_columns(const Outline& outline, size_t from = 0);

  std::string of(const plan::Expr& expr);
  Texts of(std::span<const plan::ExprPtr> exprs);
  Texts of(const plan::Columns& columns);
  // Each with its direction.
  Texts sorted(std::span<const plan::ExprPtr> keys, std::span<const plan::SortDirection> directions);
  // "((a AND b) AND c)"
  std::string all_of(std::span<const plan::ExprPtr> conditions);

 private:
  std::string call(const plan::Expr& expr, const std::string& name);
  std::string aggregate(const plan::AggregateCall& call, std::span<const plan::ExprPtr> children);
  std::string window(const plan::Expr& expr, const plan::WindowCall& window);
  std::string udf(const plan::Expr& expr, const plan::UdfCall& udf);
  std::string value(const DataType& type, const Value& value) const;
  const std::string& column(plan::ColumnId id, const DataType& type, const std::string& name);

  const plan::Settings& settings_;
  std::unordered_map<plan::ColumnId, std::string> names_;
};

// "[a, b]"
std::string bracketed(const Texts& items);

}  // namespace firesteel::engine
