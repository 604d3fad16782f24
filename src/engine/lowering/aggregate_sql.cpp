#include "engine/lowering/aggregate_sql.h"

#include <fmt/core.h>

#include "engine/duck/gathering.h"

namespace firesteel::engine {
namespace {

using namespace plan;

struct CallParts {
  CallParts(ExpressionSql& sql, const AggregateCall& call, std::span<const ExprPtr> children,
            const std::vector<OrderKey>& tie_breakers) {
    const size_t argument_count = children.size() - call.order.size() - (call.has_filter ? 1 : 0);
    for (size_t i = 0; i < argument_count; ++i) arguments.push_back(sql.write(*children[i]));
    for (size_t i = 0; i < call.order.size(); ++i)
      order.emplace_back(sql.write(*children[argument_count + i]), call.order[i]);
    for (size_t i = 0; !call.distinct && i < tie_breakers.size(); ++i)
      order.emplace_back(column_name(tie_breakers[i].column), tie_breakers[i].direction);
    if (call.has_filter) filter = " FILTER (WHERE " + sql.write(*children.back()) + ")";
  }

  Texts arguments;
  SortKeys order;
  std::string filter;
};

}  // namespace

std::string aggregate_sql(ExpressionSql& sql, const AggregateCall& call, std::span<const ExprPtr> children,
                          const std::vector<OrderKey>& tie_breakers) {
  const CallParts parts(sql, call, children, tie_breakers);
  Texts order;
  for (const auto& [value, direction] : parts.order) order.push_back(value + " " + direction_sql(direction));
  return fmt::format("{}({}{}{}{}){}", call.function, call.distinct ? "DISTINCT " : "", joined(parts.arguments),
                     order.empty() ? "" : " ORDER BY " + joined(order), call.ignore_nulls ? " IGNORE NULLS" : "",
                     parts.filter);
}

std::string grouped_sql(Lowering& lowering, Input& input, const Node& node, const Expr& expr) {
  const AggregateCall& call = *expr.as<AggregateCall>();
  const std::vector<OrderKey> row_order = call.sees_row_order ? input.placement.order.keys : std::vector<OrderKey>();
  const bool by_ordinal = call.order.empty() && row_order.size() == 1 && row_order[0].is_ordinal;
  const bool picks = by_ordinal && (call.function == "first" || call.function == "last");
  const bool gathers = call.function == "list" && !row_order.empty() && lowering.surely_fits_in_memory(node);
  if (call.distinct || !(picks || gathers)) return aggregate_sql(input.sql, call, expr.children, row_order);

  const CallParts parts(input.sql, call, expr.children, row_order);
  if (picks) {
    // A float would lose the sign of a zero.
    const std::string value = parts.arguments[0] + (expr.type.is(TypeId::Float) ? "::DOUBLE" : "");
    return fmt::format("arg_{}_null({}, {}){}", call.function == "first" ? "min" : "max", value, parts.order[0].first,
                       parts.filter);
  }
  const std::string key = by_ordinal ? parts.order[0].first : binary_key_sql(parts.order);
  const auto gathering = std::make_shared<Gathering>(expr.children[0]->type, by_ordinal ? TypeId::Long : TypeId::Binary,
                                                     lowering.query.memory_limit());
  return with_arguments(lowering.query.add(gathering), {parts.arguments[0], key}) + parts.filter;
}

}  // namespace firesteel::engine
