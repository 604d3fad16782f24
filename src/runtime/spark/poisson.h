#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace firesteel::runtime::spark {

// How often Spark takes each row of a partition in a sample with replacement.
class PoissonCounts {
 public:
  // For larger means Spark draws in another way.
  static constexpr double max_mean = 40;

  PoissonCounts(int64_t seed, int32_t partition, double mean);

  int32_t next();
  void skip(uint64_t count);

 private:
  uint32_t next_word();

  static constexpr size_t size = 624;

  double threshold_;
  double most_;
  std::array<uint32_t, size> state_{};  // of the generator WELL19937c
  size_t index_ = 0;
};

}  // namespace firesteel::runtime::spark
