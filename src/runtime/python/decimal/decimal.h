#pragma once

// decimal.Decimal under the default context: 28 digits, rounding half to even. NaN and infinity exit.

#include <array>
#include <bit>
#include <cstdint>

#include "runtime/decimal/wide_integer.h"
#include "runtime/python/context.h"

namespace firesteel::python {

// The coefficient times ten to the exponent.
struct Decimal {
  static constexpr Kind kind = Kind::Decimal;
  static constexpr int precision = 28;
  // Far inside the context's limits, so that no operation on two decimals overflows.
  static constexpr int64_t max_exponent = 100'000;

  static Decimal of(bool negative, runtime::Int256 coefficient, int64_t exponent) {
    return {std::bit_cast<Words>(coefficient), exponent, negative};
  }
  static Decimal of(Int128 value, int64_t exponent = 0) { return of(value < 0, value < 0 ? -value : value, exponent); }

  runtime::Int256 coefficient() const { return std::bit_cast<runtime::Int256>(words); }
  runtime::Int256 signed_coefficient() const { return negative ? -coefficient() : coefficient(); }
  // Most are, and then arithmetic on 64 and 128 bits does.
  bool is_small() const {
    return (words[1] | words[2] | words[3]) == 0 && words[0] < uint64_t{runtime::powers_of_ten<int64_t>.back()};
  }
  int64_t signed_small() const { return negative ? -static_cast<int64_t>(words[0]) : static_cast<int64_t>(words[0]); }
  bool is_zero() const { return coefficient() == 0; }
  bool has_more_digits_than(int most) const { return coefficient() >= runtime::powers_of_ten<runtime::Int256>[most]; }
  int digits() const { return runtime::count_digits(coefficient()); }

  // Wide enough for the exact value of most floats, and aligned as the arena's memory is.
  using Words = std::array<uint64_t, 4>;
  Words words;
  int64_t exponent;
  bool negative;
};

// Moves a result to the arena.
inline const Decimal* kept(Context& context, const Decimal& number) {
  if (std::abs(number.exponent) > Decimal::max_exponent) return context.exit();
  return context.make<Decimal>(number);
}

// These exit where the digits needed are too many.
Decimal decimal_from_float(Context& context, double value);
Decimal with_exponent(Context& context, const Decimal& number, int64_t exponent, runtime::Rounding mode);
double to_float(Context& context, const Decimal& number);

}  // namespace firesteel::python
