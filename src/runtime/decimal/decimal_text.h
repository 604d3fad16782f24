#pragma once

// Decimals as text. A decimal is `unscaled` divided by ten to the `scale`, which may be negative.

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/decimal/wide_integer.h"

namespace firesteel::runtime {

// Never with an exponent: "0.00000012", "1200".
void append_plain_decimal(TextBuilder& out, Int128 unscaled, int64_t scale);
// As Java's BigDecimal.toString and Python's str(Decimal): "1.50", "1.2E-7", "1.2E+3".
void append_decimal(TextBuilder& out, Int128 unscaled, int64_t scale);

struct ParsedDecimal {
  bool negative = false;
  Int128 digits = 0;           // the first 38 significant ones
  int64_t scale = 0;           // of `digits`; a huge exponent counts as 10^15
  int64_t dropped = 0;         // how many more digits there were
  int first_dropped = 0;       // the first of them
  bool later_dropped = false;  // whether any other of them is not zero
};

// Reads all of `text`, which is [+-] digits [. digits] [e [+-] digits] with a digit on at least one side of the point.
std::optional<ParsedDecimal> parse_decimal(std::string_view text);

// The unscaled value at `scale`, unless it has more than 38 digits.
std::optional<Int128> rescale(const ParsedDecimal& number, int64_t scale, Rounding mode);

// The nearest double.
double decimal_to_double(Int128 unscaled, int64_t scale);

}  // namespace firesteel::runtime
