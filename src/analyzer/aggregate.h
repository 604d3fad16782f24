#pragma once

#include "analyzer/analysis.h"
#include "analyzer/projection.h"

namespace firesteel::analyzer {

using GroupingSets = std::optional<std::vector<std::vector<size_t>>>;

// Groups `input` by `keys`, and computes the items for each group.
PlanPtr aggregate(const Analysis& analysis, const PlanPtr& input, const std::vector<Operand>& keys,
                  std::vector<SelectItem> items, const GroupingSets& sets = {});

// Resolves an expression of a filter or a sort, which may use the keys and aggregates of a GROUP BY below it.
Operand resolve_above_aggregate(Scope& scope, const ast::ExprPtr& expr);

// A key as it is compared. Refuses a map.
plan::ExprPtr grouping_key(const Operand& key);
// Refuses a column that DISTINCT and the set operations cannot compare.
void require_comparable_rows(const Field& column);
// Stands for grouping() or grouping_id() until the keys are known.
Operand grouping_placeholder(const std::string& name, const std::vector<Operand>& arguments);

// Whether one operator can compute both.
bool run_together(const plan::AggregateCall& a, const plan::AggregateCall& b);

}  // namespace firesteel::analyzer
