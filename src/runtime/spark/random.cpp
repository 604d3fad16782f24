#include "runtime/spark/random.h"

#include <array>
#include <bit>
#include <cmath>
#include <string_view>
#include <utility>

#include "runtime/spark/hash.h"
#include "runtime/spark/strict_math.h"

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

// Entry n makes 2^n steps.
std::array<Jump, 64> make_jumps() {
  std::array<Jump, 64> jumps{};
  for (size_t bit = 0; bit < 64; ++bit) jumps[0][bit] = step(uint64_t{1} << bit);
  for (size_t n = 1; n < jumps.size(); ++n) {
    for (size_t bit = 0; bit < 64; ++bit) jumps[n][bit] = apply(jumps[n - 1], jumps[n - 1][bit]);
  }
  return jumps;
}

// Fills a Mersenne Twister from a key of two words, in the way of its authors, which is not std::seed_seq's.
struct TwisterSeed {
  using result_type = uint32_t;  // NOLINT(readability-identifier-naming)
  std::array<uint32_t, 2> key;

  void generate(uint32_t* state, const uint32_t* end) const {
    const auto size = static_cast<uint32_t>(end - state);
    const auto folded = [state](uint32_t i) { return state[i - 1] ^ (state[i - 1] >> 30); };
    state[0] = 19650218;
    for (uint32_t i = 1; i < size; ++i) state[i] = 1812433253 * folded(i) + i;
    for (uint32_t step = 0, i = 1; step < 2 * size - 1; ++step) {
      state[i] = step < size ? (state[i] ^ (folded(i) * 1664525)) + key[step % 2] + step % 2
                             : (state[i] ^ (folded(i) * 1566083941)) - i;
      if (++i < size) continue;
      state[0] = state[size - 1];
      i = 1;
    }
    state[0] = 0x80000000;
  }
};

}  // namespace

XorShift::XorShift(int64_t seed) {
  constexpr uint32_t scala_array_seed = 0x3c074a61;
  const auto big_endian = std::bit_cast<std::array<char, 8>>(__builtin_bswap64(seed));
  const std::string_view bytes(big_endian.data(), big_endian.size());
  const uint32_t low = standard_murmur3(bytes, scala_array_seed);
  state_ = (uint64_t{standard_murmur3(bytes, low)} << 32) | low;
}

uint64_t XorShift::next_bits(int count) { return (state_ = step(state_)) & ((uint64_t{1} << count) - 1); }

void XorShift::skip(uint64_t count) {
  static const std::array<Jump, 64> jumps = make_jumps();
  for (; count != 0; count &= count - 1) state_ = apply(jumps[std::countr_zero(count)], state_);
}

double UniformDoubles::next() {
  const uint64_t high = bits_.next_bits(26);
  return static_cast<double>((high << 27) + bits_.next_bits(27)) * 0x1p-53;
}

std::string RandomStrings::next() {
  static constexpr std::string_view alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string text(size_, ' ');
  for (char& c : text) c = alphabet[std::abs(static_cast<int32_t>(bits_.next_bits(32)) % std::ssize(alphabet))];
  return text;
}

std::array<double, 3> NormalDoubles::next_point() {
  while (true) {
    const double x = 2 * uniform_.next() - 1;
    const double y = 2 * uniform_.next() - 1;
    if (const double square = x * x + y * y; square < 1 && square != 0) return {x, y, square};
  }
}

double NormalDoubles::next() {
  if (second_of_pair_) return *std::exchange(second_of_pair_, std::nullopt);
  const auto [x, y, square] = next_point();
  const double factor = std::sqrt(-2 * strict_log(square) / square);
  second_of_pair_ = y * factor;
  return x * factor;
}

void NormalDoubles::skip(uint64_t count) {
  if (count > 0 && std::exchange(second_of_pair_, std::nullopt)) --count;
  for (; count >= 2; count -= 2) next_point();
  if (count == 1) next();
}

RandomUuids::RandomUuids(int64_t seed) {
  TwisterSeed start{{static_cast<uint32_t>(seed >> 32), static_cast<uint32_t>(seed)}};
  words_.seed(start);
}

std::array<uint64_t, 2> RandomUuids::next() {
  std::array<uint64_t, 2> halves{};
  for (uint64_t& half : halves) {
    half = uint64_t{words_()} << 32;
    half |= words_();
  }
  constexpr uint64_t version_bits = 0xF000;
  return {(halves[0] & ~version_bits) | 0x4000, (halves[1] & (UINT64_MAX >> 2)) | (uint64_t{1} << 63)};
}

}  // namespace firesteel::runtime::spark
