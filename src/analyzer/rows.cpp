// Operators that choose rows.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/aggregate.h"
#include "analyzer/scope.h"
#include "analyzer/window.h"
#include "functions/ordering.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

int64_t row_count(Analysis& analysis, const ast::ExprPtr& expr, std::string_view clause) {
  Scope scope(analysis, resolve(analysis, ast::OneRow{}));
  const Operand count = scope.resolve(expr);
  const auto invalid = [&](std::string_view detail, std::string_view rule) {
    return analysis_error(fmt::format("INVALID_LIMIT_LIKE_EXPRESSION.{}", detail),
                          fmt::format("The limit like expression \"{}\" is invalid. The {} expression must {}.",
                                      count.text, clause, rule));
  };
  if (!count.expr->type.is(TypeId::Int)) throw invalid("DATA_TYPE", "be integer type");
  const Value value = scope.constant(count, clause);
  if (value.is_null()) throw invalid("IS_NULL", "not be null");
  if (value.integer() < 0) throw invalid("IS_NEGATIVE", "be equal to or greater than 0");
  return value.integer();
}

PlanPtr sort_each_partition(const PlanPtr& input) {
  Exprs keys;
  for (const ColumnPtr& column : input->output) {
    if (functions::is_orderable(column->field.type)) keys.push_back(functions::sort_key(operand_of(column)));
  }
  return same_columns(Sort{std::vector<SortDirection>(keys.size()), false}, input, keys);
}

PlanPtr with_replacement(const Analysis& analysis, double fraction, int64_t seed, const PlanPtr& input) {
  if (!(fraction >= 0)) {
    throw Error(
        ErrorKind::IllegalArgument, "",
        fmt::format("requirement failed: Sampling fraction ({}) must be nonnegative with replacement", fraction));
  }
  std::vector<SelectItem> items = keep_all(input->output);
  const Operand mean = analysis.literal(TypeId::Double, {fraction});
  items.push_back(aliased(analysis.call("poisson count", {mean, analysis.literal(TypeId::Long, {seed})}), "count"));
  const PlanPtr counted = project(input, std::move(items));
  const Operand copies = analysis.call("array_repeat", {mean, operand_of(counted->output.back())});
  return select_columns(generate(counted, analysis.call("explode", {copies}).expr, {}, ""), input->output);
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::Filter& filter, const PlanPtr& input) {
  Scope scope(analysis, input, Reach::DroppedColumns);
  const Operand condition = resolve_above_aggregate(scope, filter.condition);
  reject(condition, HasAggregate | HasWindow | HasGenerator, filter.is_having ? "HAVING" : "WHERE");
  const ExprPtr keep = as_condition(analysis, condition, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN");
  if (!filter.is_having) return scope.restore_output(same_columns(Filter{}, scope.input(), conjuncts_of(keep)));

  // HAVING chooses the groups before the select list's windows see them.
  const std::function<PlanPtr(const PlanPtr&)> below_windows = [&](const PlanPtr& plan) {
    if (plan->is<Aggregate>() || (!plan->is<Window>() && !plan->input()->is<Window>())) {
      ColumnSet used;
      add_columns_used(keep, used);
      for (const ColumnPtr& column : scope.input()->output) {
        if (used.contains(column->id) && !column_with_id(plan->output, column->id)) {
          throw unsupported("HAVING on an alias of a select list that has a window function");
        }
      }
      return same_columns(Filter{}, plan, conjuncts_of(keep));
    }
    return with_inputs(plan, {below_windows(plan->input())});
  };
  return scope.restore_output(below_windows(scope.input()));
}

PlanPtr resolve(Analysis& analysis, const ast::Qualify& qualify, const PlanPtr& input) {
  Scope scope(analysis, input, Reach::DroppedColumns);
  const Operand condition = resolve_above_aggregate(scope, qualify.condition);
  reject(condition, HasAggregate | HasGenerator, "QUALIFY");
  Exprs conditions = conjuncts_of(as_condition(analysis, condition, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN"));
  const PlanPtr windows = extract_windows(scope.input(), conditions);
  return scope.restore_output(same_columns(Filter{}, windows, std::move(conditions)));
}

PlanPtr resolve(Analysis& analysis, const ast::Limit& limit, const PlanPtr& input) {
  return same_columns(Limit{.count = row_count(analysis, limit.count, "limit")}, input);
}

PlanPtr resolve(Analysis& analysis, const ast::Offset& offset, const PlanPtr& input) {
  return same_columns(Limit{.offset = row_count(analysis, offset.count, "offset")}, input);
}

PlanPtr resolve(Analysis& analysis, const ast::Tail& tail, const PlanPtr& input) {
  const int64_t count = row_count(analysis, ast::literal(TypeId::Int, {tail.count}), "tail");
  return same_columns(Limit{.count = count, .from_end = true}, input);
}

PlanPtr resolve(Analysis& analysis, const ast::Deduplicate& deduplicate, const PlanPtr& input) {
  Columns columns = deduplicate.keys ? Columns() : input->output;
  for (const std::string& name : deduplicate.keys.value_or(std::vector<std::string>())) {
    const size_t before = columns.size();
    std::ranges::copy_if(input->output, std::back_inserter(columns),
                         [&](const ColumnPtr& column) { return analysis.names.match(column->field.name, name); });
    if (columns.size() == before) {
      throw analysis_error("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES",
                           fmt::format("Cannot resolve column name \"{}\".", name));
    }
  }
  Exprs keys;
  for (const ColumnPtr& column : columns) {
    require_comparable_rows(column->field);
    keys.push_back(column->ref);
  }
  return same_columns(Deduplicate{}, input, std::move(keys));
}

PlanPtr resolve(Analysis& analysis, const ast::Sample& sample, const PlanPtr& input) {
  const double fraction = sample.upper - sample.lower;
  if (sample.with_replacement) return with_replacement(analysis, fraction, sample.seed, input);
  constexpr double rounding = 1e-6;
  if (!(fraction >= -rounding && fraction <= 1 + rounding)) {
    throw Error(ErrorKind::IllegalArgument, "",
                fmt::format("requirement failed: Sampling fraction ({}) must be on interval [0, 1] without replacement",
                            fraction));
  }
  // Spark's sampler draws the numbers that rand() does.
  const Operand draw = analysis.call("rand", {analysis.literal(TypeId::Long, {sample.seed})});
  std::vector<SelectItem> items = keep_all(input->output);
  items.push_back(aliased(draw, "draw"));
  const PlanPtr drawn = project(sample.deterministic_order ? sort_each_partition(input) : input, std::move(items));
  const auto bound = [&](const char* comparison, double limit) {
    return analysis.call(comparison, {operand_of(drawn->output.back()), analysis.literal(TypeId::Double, {limit})})
        .expr;
  };
  return select_columns(same_columns(Filter{}, drawn, {bound(">=", sample.lower), bound("<", sample.upper)}),
                        input->output);
}

}  // namespace firesteel::analyzer
