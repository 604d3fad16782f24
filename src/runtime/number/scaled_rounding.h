#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "runtime/decimal/wide_integer.h"

namespace firesteel::runtime {

// The whole number nearest to the exact value of |x| * 10^digits, with ties to even. Nothing unless that is below 2^52.
inline std::optional<double> round_scaled(double x, int64_t digits) {
  constexpr double all_whole = 0x1p52;
  if (digits < 0 || digits > max_digits<int64_t>) return std::nullopt;
  const auto scale = static_cast<double>(powers_of_ten<int64_t>[digits]);
  const double scaled = std::fabs(x) * scale;
  if (!(scaled < all_whole)) return std::nullopt;
  const double whole = (scaled + all_whole) - all_whole;
  if (std::fabs(whole - scaled) != 0.5) [[likely]]
    return whole;
  // The product may have been rounded onto a tie, but not across one.
  const double error = std::fma(std::fabs(x), scale, -scaled);
  return error != 0 ? scaled + std::copysign(0.5, error) : whole;
}

}  // namespace firesteel::runtime
