#pragma once

#include <functional>

#include "optimizer/optimizer.h"

namespace firesteel::optimizer {

using Optimize = std::function<plan::PlanPtr(const plan::PlanPtr&)>;

// Whether nobody can tell how often this one operator runs.
bool can_run_unnoticed(const plan::Node& node);

// Optimizes a plan so that a costly grouping that it uses more than once is computed once, with the columns and the
// rows that any of its uses needs. `optimize` sees each such use as a Shared without input.
plan::PlanPtr optimize_sharing(const plan::PlanPtr& plan, const Context& context, const Optimize& optimize);

}  // namespace firesteel::optimizer
