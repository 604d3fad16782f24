#pragma once

// For functions whose name serves more than one kind of value.

#include "functions/call.h"

namespace firesteel::functions {

ExprPtr concat_arrays(Call& call);
ExprPtr reverse_array(Call& call);
// The value of the call's map at its key, or null.
ExprPtr map_lookup(Call& call);

}  // namespace firesteel::functions
