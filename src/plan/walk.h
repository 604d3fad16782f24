#pragma once

// Walks of a whole plan, with its subqueries, that take a shared part once.

#include <functional>

#include "plan/node.h"

namespace firesteel::plan {

using Replace = std::function<PlanPtr(const PlanPtr&)>;
using Finish = std::function<PlanPtr(const Node& original, const PlanPtr& rebuilt)>;

// Puts what `replace` gives in the place of an operator, and looks below those for which it gives null.
// Each of the latter is rebuilt over its new inputs, and then goes through `finish` if there is one.
PlanPtr rewrite_plan(const PlanPtr& plan, const Replace& replace, const Finish& finish = nullptr);
void for_each_file_set(const PlanPtr& plan, const std::function<void(const std::shared_ptr<const FileSet>&)>& visit);

}  // namespace firesteel::plan
