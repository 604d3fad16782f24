#pragma once

#include <optional>
#include <vector>

#include "analyzer/analysis.h"
#include "analyzer/hidden_columns.h"
#include "analyzer/projection.h"

namespace firesteel::analyzer {

// Resolves expressions over the rows of one plan.
class Scope {
 public:
  Scope(Analysis& analysis, const PlanPtr& input, Reach reach = Reach::JoinKeys);

  Analysis& analysis() const { return analysis_; }
  // The input, with whatever hidden columns the expressions so far have used.
  const PlanPtr& input() const { return input_; }
  // Hides those columns again, above an operator that passed them on.
  PlanPtr restore_output(const PlanPtr& plan) const;

  Operand resolve(const ast::ExprPtr& expr);
  // Expands stars.
  std::vector<Operand> resolve_all(const ast::Exprs& exprs);
  // The columns of a select list. Each may use the aliases before it.
  std::vector<SelectItem> select_items(const ast::Exprs& exprs);
  // The value of an expression that must not depend on a row.
  Value constant(const Operand& operand, std::string_view what) const;

  std::optional<Operand> find(const ast::Column& column);
  // Makes the input of an aggregate usable, for a HAVING or ORDER BY above it.
  void look_into(const plan::Node& aggregate) { grouped_columns_ = &aggregate.input()->output; }
  void set_input(PlanPtr input) { input_ = std::move(input); }

 private:
  // scope.cpp
  Operand resolve_kind(const ast::ExprPtr& expr);
  Operand resolve(const ast::Call& call, const ast::Exprs& children);
  Operand call_python(const plan::PythonFunctionPtr& function, const ast::Exprs& children);
  functions::Argument lambda_argument(const ast::Lambda& lambda, const ast::ExprPtr& body);
  std::vector<functions::Argument> arguments(const ast::Exprs& children);

  // scope_subqueries.cpp
  Operand resolve(const ast::Subquery& subquery, const ast::Exprs& children, bool is_negated);

  // scope_columns.cpp
  Operand column(const ast::Column& column);
  std::optional<NamedColumn> find_by_name(const ast::Name& name);
  std::optional<plan::Columns> frame_columns(int64_t plan_id, const ast::Name* name, size_t* first_field);
  std::optional<Operand> find_alias(const ast::Name& name) const;
  std::optional<Operand> find_outer(const ast::Column& column);
  plan::ColumnPtr use_hidden(plan::ColumnId id);
  Operand with_fields(Operand base, const ast::Name& name, size_t first_field) const;
  std::vector<SelectItem> expand(const ast::Star& star);
  std::vector<SelectItem> expand(const ast::ColumnsMatching& matching) const;
  std::vector<SelectItem> expand_qualified(const ast::Name& qualifier);

  Analysis& analysis_;
  PlanPtr original_;
  PlanPtr input_;
  Reach reach_;
  plan::Columns lambda_parameters_;  // innermost last
  std::vector<SelectItem> aliases_;
  const plan::Columns* grouped_columns_ = nullptr;
  bool in_aggregate_ = false;
};

// Throws Spark's error if the expression has any of these traits, which the named clause cannot take.
void reject(const Operand& operand, int traits, std::string_view clause);
// Resolves a filter's or a join's condition to a boolean.
plan::ExprPtr as_condition(const Analysis& analysis, const Operand& condition, std::string_view error_condition);
// Makes every aggregate in `expr` see only the rows for which `condition` holds.
plan::ExprPtr filter_aggregates(const Analysis& analysis, const plan::ExprPtr& expr, const plan::ExprPtr& condition);

}  // namespace firesteel::analyzer
