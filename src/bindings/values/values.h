#pragma once

// Python values to and from Arrow arrays, for the values that need no thought. python/firesteel/worker/columns.py
// handles the rest.

#include <nanobind/nanobind.h>

#include <nanoarrow/nanoarrow.hpp>

namespace firesteel::values {

namespace nb = nanobind;

// Empty where a type or a value is not handled. A struct becomes a `row_class`.
nb::object to_list(const ArrowSchema& schema, const ArrowArray& array, nb::handle row_class, bool keeps_fold);

// Gives false unless each value is just what the type declares. `are_internal` says that they are as `toInternal`
// leaves them, with times as numbers, and that a map is a list of pairs.
bool to_array(const ArrowSchema& schema, nb::handle values, bool are_internal, ArrowArray& array);

inline void must(ArrowErrorCode code) {
  if (code != NANOARROW_OK) throw std::bad_alloc();
}

inline constexpr int64_t micros_per_second = 1'000'000;
inline constexpr int64_t micros_per_day = 86'400 * micros_per_second;

// For a worker. It frees the values of each batch, and would else fault the same pages in again for the next.
void keep_spare_memory();

}  // namespace firesteel::values
