#pragma once

// The integer arithmetic under decimals. Templates take int64_t, Int128 or Int256; the last divides slowly.

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/column.h"
#include "runtime/text/text_builder.h"

namespace firesteel::runtime {

using UInt128 = unsigned __int128;
using Int256 = _BitInt(256);

// The most digits with which any number fits.
template <class Integer>
inline constexpr int max_digits = sizeof(Integer) == 8    ? 18
                                  : sizeof(Integer) == 16 ? 38
                                                          : 76;

template <class Integer>
inline constexpr auto powers_of_ten = [] {
  std::array<Integer, max_digits<Integer> + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// Without the sign. Zero has one digit.
int count_digits(Int128 value);
int count_digits(Int256 value);

enum class Rounding : uint8_t { HalfUp, HalfEven, HalfDown, Down, Up, Ceiling, Floor };

// Whether a result that was cut towards zero must grow in size. `against_half` is negative, zero or positive as the
// part that was cut, which is not zero, compares with one half.
constexpr bool rounds_away(Rounding mode, bool negative, bool odd, int against_half) {
  switch (mode) {
    case Rounding::HalfUp: return against_half >= 0;
    case Rounding::HalfEven: return against_half > 0 || (against_half == 0 && odd);
    case Rounding::HalfDown: return against_half > 0;
    case Rounding::Down: return false;
    case Rounding::Up: return true;
    case Rounding::Ceiling: return !negative;
    case Rounding::Floor: return negative;
  }
  __builtin_unreachable();
}

// `divisor` must not be zero, and neither may be the type's smallest value.
template <class Integer>
constexpr Integer divide_rounding(Integer dividend, Integer divisor, Rounding mode) {
  if constexpr (sizeof(Integer) > 8) {
    using Narrow = std::conditional_t<sizeof(Integer) == 16, int64_t, Int128>;
    const auto fits = [](Integer value) {
      return value > -Integer{powers_of_ten<Narrow>.back()} && value < Integer{powers_of_ten<Narrow>.back()};
    };
    if (fits(dividend) && fits(divisor)) {
      return divide_rounding(static_cast<Narrow>(dividend), static_cast<Narrow>(divisor), mode);
    }
  }
  const Integer quotient = dividend / divisor;
  const Integer remainder = dividend - quotient * divisor;
  if (remainder == 0) return quotient;
  const bool negative = (dividend < 0) != (divisor < 0);
  const Integer cut = remainder < 0 ? -remainder : remainder;
  const Integer rest = (divisor < 0 ? -divisor : divisor) - cut;
  if (!rounds_away(mode, negative, (quotient & 1) != 0, cut < rest ? -1 : cut > rest ? 1 : 0)) return quotient;
  return negative ? quotient - 1 : quotient + 1;
}

// `value` divided by ten to the `count`, which may be any size but not negative.
template <class Integer>
constexpr Integer drop_digits(Integer value, int64_t count, Rounding mode) {
  constexpr int most = max_digits<Integer>;
  if (count <= most) return divide_rounding(value, powers_of_ten<Integer>[count], mode);
  // Keeps one more digit, and below it a digit that says whether anything else was cut.
  const Integer leading = count == most + 1 ? value / powers_of_ten<Integer>[most] : 0;
  const bool cut = value != leading * powers_of_ten<Integer>[most];
  return divide_rounding<Integer>(leading * 10 + (cut ? (value < 0 ? -1 : 1) : 0), 100, mode);
}

// `value` times ten to the `count`, unless that has more than max_digits.
template <class Integer>
constexpr std::optional<Integer> add_zeros(Integer value, int64_t count) {
  if (value == 0) return value;
  if (count > max_digits<Integer>) return std::nullopt;
  const Integer limit = powers_of_ten<Integer>[max_digits<Integer> - count];
  if (value >= limit || value <= -limit) return std::nullopt;
  return value * powers_of_ten<Integer>[count];
}

// The decimal digits, without the sign.
void append_digits(TextBuilder& out, Int128 value);

}  // namespace firesteel::runtime
