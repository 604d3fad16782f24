#pragma once

#include "compiler/bounds.h"
#include "compiler/input_filter.h"

namespace firesteel::compiler {

// Whether the test may be true of a result of `type` within the bounds, which are of what its cell holds.
bool may_pass(const ResultTest& test, const DataType& type, const Bounds& result);

}  // namespace firesteel::compiler
