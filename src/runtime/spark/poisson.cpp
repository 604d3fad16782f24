#include "runtime/spark/poisson.h"

#include <cmath>

namespace firesteel::runtime::spark {
namespace {

// Partition n has the nth long of a java.util.Random.
uint64_t partition_seed(int64_t seed, int32_t partition) {
  constexpr uint64_t multiplier = 0x5DEECE66D;
  uint64_t state = static_cast<uint64_t>(seed) ^ multiplier;
  const auto next_int = [&] { return static_cast<int32_t>((state = state * multiplier + 11) >> 16); };
  uint64_t value = 0;
  for (int32_t i = 0; i <= partition; ++i) {
    value = static_cast<uint64_t>(next_int()) << 32;
    value += next_int();
  }
  return value;
}

}  // namespace

PoissonCounts::PoissonCounts(int64_t seed, int32_t partition, double mean)
    : threshold_(std::exp(-mean)), most_(1000 * mean) {
  const uint64_t own = partition_seed(seed, partition);
  state_[0] = own >> 32;
  state_[1] = own;
  for (uint32_t i = 2; i < size; ++i) {
    const int64_t earlier = static_cast<int32_t>(state_[i - 2]);
    state_[i] = 1812433253U * static_cast<uint32_t>(earlier ^ (earlier >> 30)) + i;
  }
}

uint32_t PoissonCounts::next_word() {
  const auto at = [this](size_t offset) -> uint32_t& { return state_[(index_ + offset) % size]; };
  const uint32_t z0 = (at(size - 1) & 0x80000000) ^ (at(size - 2) & 0x7FFFFFFF);
  const uint32_t z1 = at(0) ^ (at(0) << 25) ^ at(70) ^ (at(70) >> 27);
  const uint32_t z2 = (at(179) >> 9) ^ at(449) ^ (at(449) >> 1);
  const uint32_t z3 = z1 ^ z2;
  uint32_t word = z0 ^ z1 ^ (z1 << 9) ^ z2 ^ (z2 << 21) ^ z3 ^ (z3 >> 21);
  at(0) = z3;
  at(size - 1) = word;
  at(size - 2) &= 0x80000000;
  index_ = (index_ + size - 1) % size;
  word ^= (word << 7) & 0xE46E1700;
  return word ^ ((word << 15) & 0x9B868000);
}

int32_t PoissonCounts::next() {
  int32_t count = 0;
  for (double product = 1; count < most_; ++count) {
    const uint64_t high = next_word() >> 6;
    product *= static_cast<double>(high << 26 | next_word() >> 6) * 0x1p-52;
    if (product < threshold_) break;
  }
  return count;
}

void PoissonCounts::skip(uint64_t count) {
  while (count-- > 0) next();
}

}  // namespace firesteel::runtime::spark
