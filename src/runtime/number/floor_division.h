#pragma once

#include <cstdint>

namespace firesteel::runtime {

// Both round down. `divisor` must be positive.
template <class Integer>
constexpr Integer floor_div(Integer value, int64_t divisor) {
  return static_cast<Integer>(value / divisor - (value % divisor < 0 ? 1 : 0));
}

template <class Integer>
constexpr Integer floor_mod(Integer value, int64_t divisor) {
  const auto remainder = value % divisor;
  return static_cast<Integer>(remainder < 0 ? remainder + divisor : remainder);
}

}  // namespace firesteel::runtime
