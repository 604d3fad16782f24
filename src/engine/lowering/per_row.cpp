// Operators that look at one row at a time, and so keep order and partitions.

#include <fmt/core.h>

#include <utility>

#include "engine/lowering/expression_sql.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// The expression inside a volatile call, which DuckDB neither moves nor copies.
std::string fenced(ExpressionSql& sql, const Expr& expr) {
  const auto identity = [type = expr.type](const Batch& batch, ColumnWriter& result) {
    copy_rows(type, batch.columns[0], 0, result, 0, batch.rows);
  };
  return sql.native(identity, {expr.type}, {sql.write(expr)}, expr.type, Purity::Volatile);
}

// DuckDB moves a filter below a select by copying the select's expressions into it, which through a chain of selects
// grows exponentially.
std::string fence_if_large(Lowering& lowering, ExpressionSql& sql, const ExprPtr& expr, ColumnId defined) {
  constexpr uint64_t max_growth = 2'000;
  uint64_t growth = 0;
  for_each_column(expr, [&](const ExprPtr& column) { growth += lowering.expanded_sizes[column->as<ColumnRef>()->id]; });
  lowering.expanded_sizes[defined] = growth > max_growth ? 0 : growth + expr->size;
  if (growth <= max_growth) return sql.write(*expr);
  return fenced(sql, *expr);
}

bool follows_nondeterministic_udf(const Node& node) {
  if (node.is<EvalUdfs>() && any_has(node.exprs, Nondeterministic)) return true;
  return (node.is<Project>() || node.is<EvalUdfs>()) && follows_nondeterministic_udf(*node.input());
}

// Whether the conditions drop all rows but the first of each of the window's partitions, before any of them can fail.
bool keeps_only_first(const Exprs& conditions, const Node& window) {
  if (!window.is<Window>() || window.exprs.size() > 1 || any_has(conditions, HasRowProperty)) return false;
  if (window.exprs[0]->as<WindowCall>()->function.function != "row_number") return false;
  for (const ExprPtr& condition : conditions) {
    if (condition->has(CanFail | Nondeterministic)) return false;
    const auto* call = condition->as<Call>();
    if (call == nullptr || condition->children.size() != 2) continue;
    const auto* bound = condition->children[1]->as<Literal>();
    if (bound == nullptr || !same_expr(*condition->children[0], *window.defined[0]->ref)) continue;
    const std::string& name = call->routine->name;
    if (((name == "=" || name == "<=") && bound->value == Value{int64_t{1}}) ||
        (name == "<" && bound->value == Value{int64_t{2}}))
      return true;
  }
  return false;
}

// The rows that follow are no longer those that the index counted.
Needs without_index(Needs needs) {
  needs.index = false;
  return needs;
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const Project& /*project*/, const Needs& needs) {
  if (node.exprs.empty()) return lowering.lower(*node.input(), needs);
  Input input(lowering, node.input(), node.exprs, needs);
  SelectList select;
  for (size_t i = 0; i < node.exprs.size(); ++i) {
    select.define(node.defined[i]->id, fence_if_large(lowering, input.sql, node.exprs[i], node.defined[i]->id));
  }
  return {select.pass(node.output).pass(input.placement).from(input.from), input.placement};
}

Fragment lower(Lowering& lowering, const Node& node, const Filter& /*filter*/, const Needs& needs) {
  // Neighbouring filters are written together, lowest first.
  Exprs conditions;
  Exprs pruning;
  PlanPtr source;
  for (const Node* next = &node; next->is<Filter>() && !any_has(conditions, Nondeterministic); next = source.get()) {
    conditions.insert(conditions.begin(), next->exprs.begin(), next->exprs.end());
    // Files that Spark would read count towards its partitions.
    if (!next->as<Filter>()->is_derived || !needs.partition)
      pruning.insert(pruning.begin(), next->exprs.begin(), next->exprs.end());
    source = next->input();
  }
  if (source->is<FileScan>()) source = prune_files(lowering, source, pruning);
  if (keeps_only_first(conditions, *source)) lowering.only_first.insert(source->defined[0]->id);
  Input input(lowering, source, conditions, without_index(needs));

  // DuckDB reorders the conditions of one WHERE, but does not move one that can fail into a subquery.
  Texts together;
  for (const ExprPtr& condition : conditions) {
    if (condition->has(CanFail) && !together.empty()) {
      const std::string rest = input.from + " WHERE " + joined(std::exchange(together, {}), " AND ");
      input.from =
          input.sql.add_input(SelectList().pass(input.columns).pass(input.placement).from(rest), input.columns);
    }
    together.push_back(follows_nondeterministic_udf(*source) ? fenced(input.sql, *condition)
                                                             : input.sql.condition(*condition));
  }
  input.placement.index.reset();
  return {SelectList().pass(node.output).pass(input.placement).from(input.from + " WHERE " + joined(together, " AND ")),
          input.placement};
}

Fragment lower(Lowering& lowering, const Node& node, const Generate& /*generate*/, const Needs& needs) {
  const Generator& generator = *node.exprs[0]->as<Generator>();
  const ExprPtr& source = node.exprs[0]->children[0];
  Input input(lowering, node.input(), node.exprs, without_index(needs));
  const bool is_map = source->type.is(TypeId::Map);
  std::string list = column_name(input.as_columns(node.exprs[0]->children)[0]);
  if (is_map) list = fmt::format("map_entries({})", list);
  const auto unnest = [&](const std::string& values) {
    return generator.outer ? fmt::format("unnest(CASE WHEN len({}) > 0 THEN {} ELSE [NULL] END)", list, values)
                           : fmt::format("unnest({})", values);
  };

  Placement placement = input.placement;
  placement.index.reset();
  SelectList elements;
  elements.pass(input.columns).pass(placement);
  const std::string element = column_name(elements.add(unnest(list)));
  SelectList select;
  if (generator.with_position || needs.order) {
    const ColumnId position = elements.add(unnest(fmt::format("range(len({}))", list)));
    if (generator.with_position) select.define(node.defined[0]->id, column_name(position) + "::INTEGER");
    // Rows that arrive in order without keys are at most one.
    if (needs.order && (!placement.order.keys.empty() || placement.order.arrives))
      placement.order.keys.push_back({position});
  }
  const size_t first = generator.with_position ? 1 : 0;
  for (size_t i = first; i < node.defined.size(); ++i) {
    select.define(node.defined[i]->id,
                  generator.spreads ? fmt::format("struct_extract_at({}, {})", element, i - first + 1) : element);
  }
  return {select.pass(node.output).pass(placement).from(elements.from(input.from)), placement};
}

}  // namespace firesteel::engine
