#pragma once

#include "analyzer/analysis.h"

namespace firesteel::analyzer {

Operand resolve_window(Scope& scope, const ast::Over& over, const ast::ExprPtr& function);
// Adds operators to `input` for the windows in `exprs`, which then refer to their columns.
PlanPtr extract_windows(const PlanPtr& input, plan::Exprs& exprs);

// The two halves of a sort key, which need not be an ast::Sorted.
ast::ExprPtr sort_value(const ast::ExprPtr& key);
plan::SortDirection sort_direction(const ast::ExprPtr& key);

}  // namespace firesteel::analyzer
