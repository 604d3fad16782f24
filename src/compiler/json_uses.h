#pragma once

#include "compiler/uses.h"
#include "runtime/python/json_needs.h"

namespace firesteel::compiler {

// What `function` may look at in `decoded`, a result of json.loads.
python::JsonNeeds json_needs_of(const Function& function, const Uses& uses, ValueId decoded);

}  // namespace firesteel::compiler
