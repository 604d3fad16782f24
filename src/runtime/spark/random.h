#pragma once

#include <cstdint>

namespace firesteel::runtime::spark {

// Spark's XORShiftRandom, which can also jump ahead, so that any thread can draw the number of any row.
class XorShiftRandom {
 public:
  explicit XorShiftRandom(int64_t seed);

  // From 0 up to, but not including, 1.
  double next_double();
  // As many calls of `next_double` would, in logarithmic time.
  void skip_doubles(uint64_t count);

 private:
  uint64_t state_;
};

}  // namespace firesteel::runtime::spark
