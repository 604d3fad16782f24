#include "runtime/decimal/wide_integer.h"

#include <algorithm>

#include "runtime/number/integer_text.h"

namespace firesteel::runtime {
namespace {

UInt128 wide_magnitude(Int128 value) { return value < 0 ? -static_cast<UInt128>(value) : value; }

}  // namespace

int count_digits(Int128 value) {
  const UInt128 size = wide_magnitude(value) | 1;
  const auto high = static_cast<uint64_t>(size >> 64);
  const int bits = high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(size));
  const int at_least = bits * 1233 >> 12;  // times log10(2)
  return at_least + (size >= static_cast<UInt128>(powers_of_ten<Int128>[at_least]) ? 1 : 0);
}

int count_digits(Int256 value) {
  if (value == static_cast<Int128>(value)) return count_digits(static_cast<Int128>(value));
  const auto& powers = powers_of_ten<Int256>;
  const Int256 size = value < 0 ? -value : value;
  return static_cast<int>(std::upper_bound(powers.begin() + 1, powers.end(), size) - powers.begin());
}

void append_digits(TextBuilder& out, Int128 value) {
  constexpr uint64_t nineteen_digits = 10'000'000'000'000'000'000U;
  const UInt128 size = wide_magnitude(value);
  if (size <= UINT64_MAX) return append_unsigned(out, static_cast<uint64_t>(size));
  append_unsigned(out, static_cast<uint64_t>(size / nineteen_digits));
  append_zero_padded(out, static_cast<uint64_t>(size % nineteen_digits), 19);
}

}  // namespace firesteel::runtime
