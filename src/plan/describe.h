#pragma once

#include <functional>
#include <string>

#include "plan/node.h"

namespace firesteel::plan {

// The plan as an indented tree, one operator to a line. `note_on_udf` may add a word after each UDF call.
std::string describe(const PlanPtr& plan, const std::function<std::string(const Expr&)>& note_on_udf = nullptr);

}  // namespace firesteel::plan
