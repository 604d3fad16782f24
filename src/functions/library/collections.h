#pragma once

// What the functions on arrays, maps and strings share.

#include "functions/call.h"

namespace firesteel::functions {

Error zero_index();
ExprPtr concat_arrays(Call& call);
ExprPtr reverse_array(Call& call);
// Takes an array of strings or of bytes, a separator, and perhaps what stands for a null.
ExprPtr join_texts(Call& call, const Exprs& arguments);
ExprPtr sort_by_comparator(Call& call);
// The value of the call's map at its key, or null.
ExprPtr map_lookup(Call& call);

}  // namespace firesteel::functions
