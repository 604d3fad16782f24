#pragma once

#include <cstddef>
#include <cstdint>

namespace firesteel::runtime {

inline constexpr size_t max_decimal_size = 20;

// Spoils up to `max_decimal_size` bytes, and returns the end of the number.
char* write_integer(char* to, int64_t value);

}  // namespace firesteel::runtime
