#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/text/text_builder.h"

namespace firesteel::runtime {

// The fewest digits that read back as a number, and of those the closest: d.ddd times ten to the `exponent`.
struct ShortestDigits {
  char buffer[24];
  uint32_t size;
  int32_t exponent;

  // No trailing zeros, but zero itself is "0".
  std::string_view digits() const& { return {buffer, size}; }
};

// `value` must be finite. Its sign is ignored.
ShortestDigits shortest_digits(double value);
ShortestDigits shortest_digits(float value);

// Without an exponent, and with a digit on both sides of the point: "1200.0", "0.05".
void append_positional(TextBuilder& out, const ShortestDigits& number);

// As printf's "%.*f" and "%.*e": the exact binary value, rounded half to even.
void append_fixed(TextBuilder& out, double value, int precision);
void append_scientific(TextBuilder& out, double value, int precision);

// Reads all of `text`, which is [+-] digits [. digits] [e [+-] digits] with a digit on at least one side of the point.
// Rounds correctly; too large is infinity, and too small is zero. Takes no spaces, "inf" or "nan".
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);

}  // namespace firesteel::runtime
