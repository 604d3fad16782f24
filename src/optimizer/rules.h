#pragma once

#include "optimizer/optimizer.h"

namespace firesteel::optimizer {

using plan::PlanPtr;

// The result has the same output.
PlanPtr run_passes(const PlanPtr& plan, const Context& context);

// Passes rewrite a whole plan, whose output afterwards has at least the columns that it had.

// Drops the columns, and so the UDFs, that nothing uses.
PlanPtr prune_columns(const PlanPtr& plan, const Context& context);
// Moves filters down as far as Spark does, and computes each column as late as it can.
PlanPtr push_filters(const PlanPtr& plan, const Context& context);
// Spares UDFs the arguments that they do not read, and UDFs and scans the fields that nothing reads. It comes last.
PlanPtr trim_unread(const PlanPtr& plan, const Context& context);

// Rules rewrite one operator, whose inputs are done, and give null where they do not apply.

PlanPtr fix_query_start(const PlanPtr& node, const Context& context);
PlanPtr optimize_subqueries(const PlanPtr& node, const Context& context);
PlanPtr limit_before_project(const PlanPtr& node, const Context& context);
PlanPtr limit_recursion(const PlanPtr& node, const Context& context);
PlanPtr merge_unions(const PlanPtr& node, const Context& context);
PlanPtr extract_udfs(const PlanPtr& node, const Context& context);
PlanPtr derive_scan_filters(const PlanPtr& node, const Context& context);

// Null where the node has no subquery.
PlanPtr rewrite_subqueries(const PlanPtr& node, const std::function<PlanPtr(const plan::Subquery&)>& new_query);
// Makes g(f(x)) one call, as Spark does. `definitions` tells what the columns in `expr` stand for.
plan::ExprPtr chain_udfs(const plan::ExprPtr& expr, const plan::Substitutions& definitions);

}  // namespace firesteel::optimizer
