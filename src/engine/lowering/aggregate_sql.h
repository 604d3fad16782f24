#pragma once

// Calls of aggregate functions as SQL.

#include "engine/lowering/expression_sql.h"

namespace firesteel::engine {

// "f(arguments ORDER BY ...) FILTER (...)". Rows that tie in the call's own order go by `tie_breakers`.
std::string aggregate_sql(ExpressionSql& sql, const plan::AggregateCall& call, std::span<const plan::ExprPtr> children,
                          const std::vector<OrderKey>& tie_breakers);

// The same for a call of an Aggregate operator, where some that see the order have quicker forms.
std::string grouped_sql(Lowering& lowering, Input& input, const plan::Node& node, const plan::Expr& call);

}  // namespace firesteel::engine
