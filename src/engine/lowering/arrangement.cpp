// Operators that order and partition rows. They only note how; what can see the order sorts.

#include <fmt/core.h>

#include <utility>

#include "engine/lowering/expression_sql.h"
#include "engine/lowering/partition_count.h"

namespace firesteel::engine {
namespace {

using namespace plan;

std::vector<OrderKey> sort_keys(Input& input, const Exprs& exprs, const std::vector<SortDirection>& directions) {
  std::vector<OrderKey> keys;
  for (const ColumnId id : input.as_columns(exprs)) keys.push_back({id, directions[keys.size()]});
  return keys;
}

// Spark's sorts and shuffles are stable, so the order so far breaks ties.
void order_first_by(RowOrder& order, const std::vector<OrderKey>& keys) {
  order.keys.insert(order.keys.begin(), keys.begin(), keys.end());
  order.arrives = false;
}

Fragment passing(const Node& node, const Placement& placement, const std::string& from) {
  return {SelectList().pass(node.output).pass(placement).from(from), placement};
}

Fragment merge_partitions(Lowering& lowering, const Node& node, int64_t count, Needs needs) {
  needs.index = false;
  Fragment fragment = lowering.lower(*node.input(), needs);
  Partitioning& partitions = fragment.placement.partitions;
  if (count == 1) partitions.is_adaptive = false;
  if (count >= partitions.count) return fragment;
  const Partitioning before = std::exchange(partitions, {.count = count});
  fragment.placement.index.reset();
  if (count == 1 || !before.column) return fragment;
  SelectList select;
  select.pass(node.output).pass(fragment.placement);
  partitions.column = select.add(
      fmt::format("((({}::BIGINT + 1) * {} - 1) // {})::INTEGER", column_name(*before.column), count, before.count));
  return {select.from(fragment.from), fragment.placement};
}

std::string partition_sql(Input& input, const Node& node, int64_t count) {
  const Repartition& repartition = *node.as<Repartition>();
  switch (repartition.method) {
    case Repartition::Method::Hash:
      return fmt::format("((({0})::BIGINT % {1} + {1}) % {1})::INTEGER", input.sql.write(*node.exprs[0]), count);
    case Repartition::Method::Ranges: {
      const std::string keys = order_keys_sql(sort_keys(input, node.exprs, repartition.directions));
      return fmt::format("((rank() OVER (ORDER BY {}) - 1) * {} // count(*) OVER ())::INTEGER", keys, count);
    }
    default: return fmt::format("(ntile({}) OVER ({}) - 1)::INTEGER", count, window_order(input.placement.order));
  }
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const Sort& sort, const Needs& needs) {
  if (!needs.order) {
    Fragment unsorted = lowering.lower(*node.input(), {.partition = needs.partition && !sort.global});
    if (sort.global) unsorted.placement = Placement::shuffled();
    return unsorted;
  }
  Input input(lowering, node.input(), node.exprs, {.order = true, .partition = !sort.global});
  std::vector<OrderKey> keys = sort_keys(input, node.exprs, sort.directions);
  Placement placement{input.placement.order,
                      sort.global ? Placement::shuffled().partitions : input.placement.partitions};
  if (placement.partitions.column) keys.insert(keys.begin(), {*placement.partitions.column});
  order_first_by(placement.order, keys);
  placement.order.was_asked_for = true;
  return passing(node, placement, input.from);
}

Fragment lower(Lowering& lowering, const Node& node, const Limit& limit, const Needs& needs) {
  if (std::optional<Fragment> early = try_first_rows(lowering, node, needs)) return std::move(*early);
  const bool keeps = limit.keeps_partitions;
  Fragment input =
      lowering.lower(*node.input(), {true, keeps && needs.partition, keeps && needs.index, needs.file_name});
  Placement placement = input.placement;
  if (!keeps) placement = {.order = placement.order, .file_name = placement.file_name};
  RowOrder taken = placement.order;
  if (limit.from_end) {
    for (OrderKey& key : taken.keys) key.direction = {!key.direction.ascending, !key.direction.nulls_first};
    taken.arrives = false;
  }
  placement.order.arrives = !limit.from_end;
  const std::string count = limit.count ? fmt::format(" LIMIT {}", *limit.count) : "";
  const std::string offset = limit.offset > 0 ? fmt::format(" OFFSET {}", limit.offset) : "";
  return passing(node, placement, input.from + order_by_if_needed(taken) + count + offset);
}

Fragment lower(Lowering& lowering, const Node& node, const Repartition& repartition, const Needs& needs) {
  if (repartition.method == Repartition::Method::Merge)
    return merge_partitions(lowering, node, repartition.count.value_or(1), needs);
  const int64_t count = count_after_shuffle(lowering, node);
  // Even partitions are runs of the order so far. The others reorder the rows.
  const bool is_seen =
      count > 1 && (needs.partition || (needs.order && repartition.method != Repartition::Method::Even));
  Input input(lowering, node.input(), is_seen ? node.exprs : Exprs(), {.order = needs.order});
  Placement placement{input.placement.order, {.count = count}};
  if (!is_seen) return passing(node, placement, input.from);

  const std::string partition = partition_sql(input, node, count);
  SelectList select;
  select.pass(node.output).pass(placement);
  placement.partitions.column = select.add(partition);
  order_first_by(placement.order, {{*placement.partitions.column}});
  placement.order.was_asked_for = false;
  return {select.from(input.from), placement};
}

}  // namespace firesteel::engine
