#pragma once

#include "compiler/builder.h"

namespace firesteel::compiler {

// Builds the function for one row: reads the columns, calls the chain of UDFs, and converts the result.
// Returns whether any path gives a result that it had to work out.
bool build_row(Builder& builder);

}  // namespace firesteel::compiler
