#pragma once

// Walks of a whole plan, with its subqueries, that take a shared part once.

#include <functional>

#include "plan/node.h"

namespace firesteel::plan {

using Replace = std::function<PlanPtr(const PlanPtr&)>;

// Puts what `replace` gives in the place of an operator, and looks below those for which it gives null.
PlanPtr rewrite_plan(const PlanPtr& plan, const Replace& replace);
void for_each_file_set(const PlanPtr& plan, const std::function<void(const std::shared_ptr<const FileSet>&)>& visit);

}  // namespace firesteel::plan
