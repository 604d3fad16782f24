// Operators with several inputs.

#include <fmt/core.h>

#include <array>

#include "engine/lowering/expression_sql.h"
#include "functions/functions.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// The side of a join with only its output and order, the latter in new columns, as both sides may read the same view.
Fragment join_side(Lowering& lowering, const Node& input, bool wants_order) {
  const Fragment fragment = lowering.lower(input, {.order = wants_order});
  Placement placement{.order = wants_order ? fragment.placement.order : RowOrder{}};
  SelectList select;
  select.pass(input.output);
  for (OrderKey& key : placement.order.keys) key.column = select.add(column_name(key.column));
  return {select.from(fragment.from), placement};
}

Fragment lower_union(Lowering& lowering, const Node& node, const Needs& needs) {
  Placement placement{.partitions = {.count = 0}};
  if (needs.order) placement.order.keys = {{new_column_id()}, {new_column_id()}};
  if (needs.partition) placement.partitions.column = new_column_id();
  if (needs.file_name) placement.file_name = new_column_id();

  Texts branches;
  for (const PlanPtr& input : node.inputs) {
    const Fragment fragment = lowering.lower(*input, {needs.order, needs.partition, false, needs.file_name});
    const Placement& own = fragment.placement;
    SelectList select;
    for (size_t i = 0; i < node.defined.size(); ++i)
      select.define(node.defined[i]->id, column_name(input->output[i]->id));
    if (needs.order) {
      const std::string ordinal = ordinal_sql(own.order);
      select.define(placement.order.keys[0].column, std::to_string(branches.size()));
      select.define(placement.order.keys[1].column, ordinal);
      placement.order.arrives = placement.order.arrives && own.order.arrives && !ordinal.starts_with("row_number");
      placement.order.was_asked_for = placement.order.was_asked_for || own.order.was_asked_for;
      placement.order.is_arbitrary = placement.order.is_arbitrary || own.order.is_arbitrary;
    }
    if (needs.partition) {
      const std::string partition = own.partitions.column ? column_name(*own.partitions.column) : "0";
      select.define(*placement.partitions.column,
                    fmt::format("({} + {})::INTEGER", partition, placement.partitions.count));
    }
    if (needs.file_name)
      select.define(*placement.file_name, own.file_name ? column_name(*own.file_name) : "''::VARCHAR");
    placement.partitions.count += own.partitions.count;
    branches.push_back(select.from(fragment.from));
  }
  return {"(" + joined(branches, " UNION ALL ") + ")", placement};
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const Join& join, const Needs& needs) {
  static constexpr std::array keywords = {"INNER", "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
  // Rows keep the order of their sides, except where a limit could not end a huge product early.
  const bool is_small = estimate_rows(node) <= few_rows;
  const bool keeps_order = needs.order && (is_small || !node.exprs.empty() || estimate_rows(*node.inputs[1]) <= 1);
  const bool shows_right = join.type != JoinType::Semi && join.type != JoinType::Anti;
  const Fragment left = join_side(lowering, *node.inputs[0], keeps_order);
  ExpressionSql sql(lowering);
  const std::string left_from = sql.add_input(left.from, node.inputs[0]->output);
  const size_t outer_count = join.outer_columns.size();
  const OuterColumns outer = sql.share(join.outer_columns, std::span(node.exprs).first(outer_count));
  const Fragment right = join_side(lowering, *node.inputs[1], keeps_order && shows_right);

  Placement placement = Placement::shuffled();
  // Spark broadcasts a right side of up to 10 MB, and then keeps the order of the left.
  constexpr double broadcast_rows = 650'000;
  const RowOrder& left_order = left.placement.order;
  const bool is_broadcast = estimate_rows(*node.inputs[1]) <= broadcast_rows && !left_order.is_arbitrary;
  placement.order = {
      .keys = left_order.keys, .arrives = false, .is_arbitrary = !is_broadcast && !left_order.was_asked_for};
  placement.order.keys.insert(placement.order.keys.end(), right.placement.order.keys.begin(),
                              right.placement.order.keys.end());

  // A row may now come more than once, or be missing.
  for (OrderKey& key : placement.order.keys) key.is_ordinal = key.is_ordinal && !shows_right;

  const std::string right_from = sql.add_input(right.from, node.inputs[1]->output);
  Texts conditions;
  for (const ExprPtr& condition : std::span(node.exprs).subspan(outer_count))
    conditions.push_back(sql.write(*condition));
  const std::string rest = fmt::format("{} {} JOIN {}{} ON {}", left_from, keywords.at(static_cast<size_t>(join.type)),
                                       outer_count > 0 ? "LATERAL " : "", right_from,
                                       conditions.empty() ? "true" : joined(conditions, " AND "));
  return {SelectList().pass(node.output).pass(placement).from(rest), placement};
}

Fragment lower(Lowering& lowering, const Node& node, const SetOperation& set, const Needs& needs) {
  if (set.op == SetOperator::Union) return lower_union(lowering, node, needs);
  Texts sides;
  for (const PlanPtr& input : node.inputs) {
    SelectList select;
    for (size_t i = 0; i < node.defined.size(); ++i) {
      select.define(node.defined[i]->id,
                    ExpressionSql(lowering).write(*functions::normalize_key(input->output[i]->ref)));
    }
    sides.push_back(select.from(lowering.lower(*input, {}).from));
  }
  const std::string keyword =
      fmt::format(" {}{} ", set.op == SetOperator::Intersect ? "INTERSECT" : "EXCEPT", set.all ? " ALL" : "");
  return {"(" + joined(sides, keyword) + ")", by_keys(node, needs, node.defined)};
}

}  // namespace firesteel::engine
