#pragma once

// What the functions on arrays, maps and strings share.

#include "functions/call.h"

namespace firesteel::functions {

Error zero_index();
ExprPtr concat_arrays(Call& call);
ExprPtr reverse_array(Call& call);
// The value of the call's map at its key, or null.
ExprPtr map_lookup(Call& call);

}  // namespace firesteel::functions
