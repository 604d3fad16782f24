#pragma once

// On some processors numpy's exp, log and the like differ from the C library's in the last bit, so kernels call numpy's
// own loops. A process that has numpy lends them; without them, rows exit.

#include <cstddef>
#include <cstdint>

namespace firesteel::python {

// The start of numpy's `ufunc_call_info`, for a loop over doubles.
struct NumpyLoop {
  int (*run)(void* context, char* const* data, const intptr_t* dimensions, const intptr_t* strides, void* extra);
  void* context;
  void* extra;
};

// `number` is the loop's place in firesteel.numpy_loops.NAMES. The loop must live as long as the process.
void lend_numpy_loop(size_t number, const NumpyLoop* loop);

}  // namespace firesteel::python
