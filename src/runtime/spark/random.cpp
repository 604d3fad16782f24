#include "runtime/spark/random.h"

#include <array>
#include <bit>
#include <string_view>

#include "runtime/spark/hash.h"

namespace firesteel::runtime::spark {
namespace {

uint64_t step(uint64_t state) {
  state ^= state << 21;
  state ^= state >> 35;
  return state ^ (state << 4);
}

// A step is linear in the bits of the state, so many steps are one matrix: what they make of each bit.
using Jump = std::array<uint64_t, 64>;

uint64_t apply(const Jump& jump, uint64_t state) {
  uint64_t result = 0;
  for (; state != 0; state &= state - 1) result ^= jump[std::countr_zero(state)];
  return result;
}

// Entry n passes over 2^n doubles.
std::array<Jump, 64> make_jumps() {
  std::array<Jump, 64> jumps{};
  for (size_t bit = 0; bit < 64; ++bit) jumps[0][bit] = step(step(uint64_t{1} << bit));
  for (size_t n = 1; n < jumps.size(); ++n) {
    for (size_t bit = 0; bit < 64; ++bit) jumps[n][bit] = apply(jumps[n - 1], jumps[n - 1][bit]);
  }
  return jumps;
}

}  // namespace

XorShiftRandom::XorShiftRandom(int64_t seed) {
  constexpr uint32_t scala_array_seed = 0x3c074a61;
  const auto big_endian = std::bit_cast<std::array<char, 8>>(__builtin_bswap64(seed));
  const std::string_view bytes(big_endian.data(), big_endian.size());
  const uint32_t low = standard_murmur3(bytes, scala_array_seed);
  state_ = (uint64_t{standard_murmur3(bytes, low)} << 32) | low;
}

double XorShiftRandom::next_double() {
  const auto next_bits = [this](int count) { return (state_ = step(state_)) & ((uint64_t{1} << count) - 1); };
  const uint64_t high = next_bits(26);
  return static_cast<double>((high << 27) + next_bits(27)) * 0x1p-53;
}

void XorShiftRandom::skip_doubles(uint64_t count) {
  static const std::array<Jump, 64> jumps = make_jumps();
  for (; count != 0; count &= count - 1) state_ = apply(jumps[std::countr_zero(count)], state_);
}

}  // namespace firesteel::runtime::spark
