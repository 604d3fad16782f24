// Operators that work on the rows that share a key.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/lowering/aggregate_sql.h"
#include "functions/functions.h"

namespace firesteel::engine {
namespace {

using namespace plan;

Texts names_of(std::span<const ColumnId> ids) {
  Texts names;
  for (const ColumnId id : ids) names.push_back(column_name(id));
  return names;
}

std::string group_by(const Aggregate& aggregate, const Texts& keys) {
  if (!aggregate.grouping_sets) return keys.empty() ? "" : " GROUP BY " + joined(keys);
  Texts sets;
  for (const std::vector<size_t>& set : *aggregate.grouping_sets) {
    Texts members;
    for (const size_t key : set) members.push_back(keys[key]);
    sets.push_back("(" + joined(members) + ")");
  }
  // Unlike standard SQL, Spark gives no total over no rows.
  return fmt::format(" GROUP BY GROUPING SETS ({}) HAVING count(*) > 0", joined(sets));
}

// A few groups come in the order of their first rows, as they mostly do in Spark.
bool goes_by_first_row(const Placement& groups) { return !groups.order.keys.empty() && !groups.order.is_arbitrary; }

void order_by_first_row(Input& input, SelectList& select, Placement& groups) {
  if (!goes_by_first_row(groups) || input.placement.order.keys.empty()) return;
  const ColumnId ordinal = new_column_id();
  input.from = fmt::format("(SELECT *, {} AS {} FROM {}) {}", ordinal_sql(input.placement.order), column_name(ordinal),
                           input.from, input.sql.alias());
  groups.order.keys.insert(groups.order.keys.begin(), {select.add(fmt::format("min({})", column_name(ordinal)))});
}

bool is_whole(const Frame& frame) {
  return frame.lower.kind == FrameBound::Kind::UnboundedPreceding &&
         frame.upper.kind == FrameBound::Kind::UnboundedFollowing;
}

// Whether the result depends on the order of rows that tie in the window's own order.
bool sees_ties(const WindowCall& window) {
  static constexpr std::array<std::string_view, 4> rankings = {"rank", "dense_rank", "percent_rank", "cume_dist"};
  if (std::ranges::count(rankings, window.function.function) > 0) return false;
  return window.function.needs_window || window.function.sees_row_order ||
         (window.frame.counts_rows && !is_whole(window.frame));
}

std::string bound_sql(ExpressionSql& sql, const FrameBound& bound) {
  const auto offset = [&] {
    const std::string size = sql.constant(bound.offset_type, bound.offset);
    return bound.offset_type.is(TypeId::DayTimeInterval) ? "to_microseconds(" + size + ")" : size;
  };
  switch (bound.kind) {
    case FrameBound::Kind::UnboundedPreceding: return "UNBOUNDED PRECEDING";
    case FrameBound::Kind::Preceding: return offset() + " PRECEDING";
    case FrameBound::Kind::Following: return offset() + " FOLLOWING";
    case FrameBound::Kind::UnboundedFollowing: return "UNBOUNDED FOLLOWING";
    case FrameBound::Kind::CurrentRow: break;
  }
  return "CURRENT ROW";
}

struct WindowKeys {
  Texts partition;
  std::vector<OrderKey> order;
  std::vector<OrderKey> total_order;  // `order`, then that of the input, as Spark's sort is stable
};

// Without its closing parenthesis.
std::string over_sql(const Texts& partition, const std::vector<OrderKey>& order) {
  return fmt::format(" OVER ({} {}", partition.empty() ? "" : "PARTITION BY " + joined(partition),
                     window_order({order}));
}

// Keeps the first row of each partition. Where there is one key and its nulls come last, DuckDB groups the rows rather
// than sorts them. That loses the sign of a zero, which so is carried apart.
void keep_first_of_each(Lowering& lowering, const Node& node, Input& input, const Texts& partition,
                        const std::vector<OrderKey>& order) {
  const auto hides_floats = [](const ColumnPtr& column) {
    const DataType& type = column->field.type;
    return type.is_nested() && (type.contains(TypeId::Float) || type.contains(TypeId::Double));
  };
  if (order.empty() || estimate_rows(node) <= few_rows || !lowering.surely_fits_in_memory(node) ||
      std::ranges::any_of(node.output, hides_floats)) {
    input.from += fmt::format(" QUALIFY row_number(){}) = 1", over_sql(partition, order));
    return;
  }
  SortKeys keys;
  for (const OrderKey& key : order) keys.emplace_back(column_name(key.column), key.direction);
  const std::string key = order.size() == 1 && order[0].is_ordinal ? keys[0].first : binary_key_sql(keys);
  Texts signs = {"*"};
  Texts restored;
  ColumnSet remaining = ids_of(input.columns);
  for (const ColumnPtr& column : node.output) {
    if (!column->field.type.is_floating() || remaining.erase(column->id) == 0) continue;
    const std::string name = column_name(column->id);
    signs.push_back(fmt::format("signbit({0}) AS {0}_sign", name));
    restored.push_back(fmt::format("CASE WHEN {0}_sign THEN -abs({0}) ELSE {0} END AS {0}", name));
  }
  input.from =
      fmt::format("(SELECT *{} FROM (SELECT {} FROM {}) QUALIFY row_number(){} ORDER BY {} NULLS LAST) = 1) {}",
                  restored.empty() ? "" : " REPLACE (" + joined(restored) + ")", joined(signs), input.from,
                  over_sql(partition, {}), key, input.sql.alias());
}

std::string window_sql(ExpressionSql& sql, const Expr& expr, const WindowKeys& keys) {
  const WindowCall& window = *expr.as<WindowCall>();
  const Frame& frame = window.frame;
  const bool breaks_ties = sees_ties(window) && keys.total_order.size() > keys.order.size();
  const std::vector<OrderKey>& order = breaks_ties && frame.counts_rows ? keys.total_order : keys.order;
  const auto arguments =
      std::span(expr.children).first(expr.children.size() - window.partition_keys - window.order.size());
  const AggregateCall& call = window.function;
  // More keys would change which rows are peers in a range. A list sorts its own values. The others pick by position,
  // and DuckDB sorts once for windows whose orders begin alike, so a second window can decide the order of the peers.
  const bool orders_peers = breaks_ties && !frame.counts_rows;
  const bool sorts_itself = orders_peers && call.function == "list";
  // Over a window, DuckDB's first and last are no aggregates and take no filter, but they can skip nulls.
  const bool skips_rows = call.has_filter && (call.function == "first" || call.function == "last");
  std::string text =
      skips_rows ? fmt::format("{}_value(CASE WHEN {} THEN struct_pack(value := {}) END IGNORE NULLS)", call.function,
                               sql.write(*arguments[1]), sql.write(*arguments[0]))
                 : aggregate_sql(sql, call, arguments, sorts_itself ? keys.total_order : std::vector<OrderKey>());
  text += over_sql(keys.partition, order);
  if (!window.function.rejects_frame) {
    text += fmt::format(" {} BETWEEN {} AND {}", frame.counts_rows ? "ROWS" : "RANGE", bound_sql(sql, frame.lower),
                        bound_sql(sql, frame.upper));
  }
  text = skips_rows ? fmt::format("struct_extract_at({}), 1)", text) : text + ")";
  if (orders_peers && !sorts_itself)
    text =
        fmt::format("CASE WHEN row_number(){}) % 1 = 0 THEN {} END", over_sql(keys.partition, keys.total_order), text);
  return fmt::format("CAST({} AS {})", text, type_sql(expr.type));
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const Aggregate& aggregate, const Needs& needs) {
  const auto calls = std::span(node.exprs).subspan(aggregate.keys);
  if (!calls.empty() && calls[0]->as<AggregateCall>()->python) return lower_python_aggregate(lowering, node, needs);
  const auto sees_order = [](const ExprPtr& call) { return call->as<AggregateCall>()->sees_row_order; };
  Columns key_columns(node.defined.begin(), node.defined.begin() + static_cast<ptrdiff_t>(aggregate.keys));
  if (aggregate.grouping_sets) key_columns.push_back(node.defined.back());
  Placement placement = by_keys(node, needs, key_columns);
  Input input(lowering, node.input(), node.exprs,
              {.order = goes_by_first_row(placement) || std::ranges::any_of(calls, sees_order)});
  const Texts keys = names_of(input.as_columns(std::span(node.exprs).first(aggregate.keys)));

  SelectList select;
  for (size_t i = 0; i < keys.size(); ++i) select.define(node.defined[i]->id, keys[i]);
  for (size_t i = keys.size(); i < node.exprs.size(); ++i) {
    const ExprPtr& call = node.exprs[i];
    const std::string text = grouped_sql(lowering, input, node, *call);
    select.define(node.defined[i]->id, fmt::format("CAST({} AS {})", text, type_sql(call->type)));
  }
  if (aggregate.grouping_sets) {
    select.define(node.defined.back()->id,
                  keys.empty() ? "0::BIGINT" : fmt::format("GROUPING({})::BIGINT", joined(keys)));
  }
  if (node.exprs.empty()) select.add("count(*)");
  order_by_first_row(input, select, placement);
  return {select.from(input.from + group_by(aggregate, keys)), placement};
}

Fragment lower(Lowering& lowering, const Node& node, const Window& /*window*/, const Needs& needs) {
  const WindowCall& shared = *node.exprs[0]->as<WindowCall>();
  if (shared.function.python) return lower_python_window(lowering, node, needs);
  const bool keeps_only_first = lowering.only_first.erase(node.defined[0]->id) > 0;
  const bool needs_order = needs.order || std::ranges::any_of(node.exprs, [](const ExprPtr& call) {
                             return sees_ties(*call->as<WindowCall>());
                           });
  Input input(lowering, node.input(), node.exprs, {.order = needs_order});
  const std::vector<ColumnId> ids =
      input.as_columns(std::span(node.exprs[0]->children).last(shared.partition_keys + shared.order.size()));

  WindowKeys keys{.partition = names_of(std::span(ids).first(shared.partition_keys))};
  for (size_t i = 0; i < shared.order.size(); ++i)
    keys.order.push_back({ids[shared.partition_keys + i], shared.order[i]});
  keys.total_order = keys.order;
  keys.total_order.insert(keys.total_order.end(), input.placement.order.keys.begin(), input.placement.order.keys.end());

  // Spark leaves the rows as it sorted them for the window, and without partition keys in one partition.
  Placement placement{.partitions = {.is_adaptive = shared.partition_keys > 0}};
  if (needs.order) {
    for (size_t i = 0; i < shared.partition_keys; ++i) placement.order.keys.push_back({ids[i]});
    placement.order.keys.insert(placement.order.keys.end(), keys.total_order.begin(), keys.total_order.end());
    placement.order.arrives = false;
    placement.order.was_asked_for =
        shared.partition_keys == 0 && (!shared.order.empty() || input.placement.order.was_asked_for);
  }
  SelectList select;
  if (keeps_only_first) {
    select.define(node.defined[0]->id, "1::INTEGER");
    keep_first_of_each(lowering, node, input, keys.partition, keys.total_order);
  }
  for (size_t i = keeps_only_first ? 1 : 0; i < node.exprs.size(); ++i)
    select.define(node.defined[i]->id, window_sql(input.sql, *node.exprs[i], keys));
  return {select.pass(node.output).pass(placement).from(input.from), placement};
}

Fragment lower(Lowering& lowering, const Node& node, const Deduplicate& /*deduplicate*/, const Needs& needs) {
  ColumnSet keys;
  Columns key_columns;
  for (const ExprPtr& key : node.exprs) {
    const ColumnId id = key->as<ColumnRef>()->id;
    if (keys.insert(id).second) key_columns.push_back(make_column(id, {.type = key->type}));
  }
  const bool only_keys = !keys.empty() && std::ranges::all_of(node.output, [&](const ColumnPtr& column) {
    return keys.contains(column->id);
  });
  Placement placement = by_keys(node, needs, key_columns);
  Input input(lowering, node.input(), node.exprs, {.order = !only_keys || goes_by_first_row(placement)});

  Texts names;
  SelectList select;
  for (const ColumnPtr& key : key_columns) {
    names.push_back(column_name(key->id));
    select.define(key->id, input.sql.write(*functions::normalize_key(key->ref)));
  }
  if (only_keys) {
    order_by_first_row(input, select, placement);
    return {select.from(input.from + " GROUP BY " + joined(names)), placement};
  }
  const RowOrder& order = input.placement.order;
  if (goes_by_first_row(placement))
    placement.order.keys.insert(placement.order.keys.begin(), order.keys.begin(), order.keys.end());
  keep_first_of_each(lowering, node, input, names, order.keys);
  return {select.pass(node.output).pass(placement).from(input.from), placement};
}

}  // namespace firesteel::engine
