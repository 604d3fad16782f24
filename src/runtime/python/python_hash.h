#pragma once

#include <cstdint>

#include "runtime/python/context.h"
#include "runtime/python/value.h"

namespace firesteel::python {

// Python's hash() in a Spark worker, where PYTHONHASHSEED is 0. Where that is not known, clears `exact` and gives
// another hash that equal values share.
int64_t python_hash(Context& context, Value value, bool& exact);

}  // namespace firesteel::python
