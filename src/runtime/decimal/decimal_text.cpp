#include "runtime/decimal/decimal_text.h"

#include <algorithm>
#include <charconv>

#include "runtime/number/float_text.h"
#include "runtime/number/integer_text.h"
#include "runtime/text/ascii.h"

namespace firesteel::runtime {
namespace {

// Puts a point before the last `count` bytes.
void insert_point(TextBuilder& out, size_t count) {
  char* point = out.extend(1) - count;
  std::memmove(point + 1, point, count);
  *point = '.';
}

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::optional<int64_t> parse_exponent(std::string_view text) {
  const bool negative = take_sign(text);
  if (text.empty()) return std::nullopt;
  int64_t exponent = 0;
  for (const char c : text) {
    if (!is_ascii_digit(c)) return std::nullopt;
    exponent = std::min(exponent * 10 + (c - '0'), powers_of_ten<int64_t>[15]);
  }
  return negative ? -exponent : exponent;
}

void add_digit(ParsedDecimal& number, int digit) {
  if (number.digits < powers_of_ten<Int128>[37]) {
    number.digits = number.digits * 10 + digit;
  } else if (number.dropped++ == 0) {
    number.first_dropped = digit;
  } else {
    number.later_dropped |= digit != 0;
  }
}

}  // namespace

void append_plain_decimal(TextBuilder& out, Int128 unscaled, int64_t scale) {
  if (unscaled < 0) out.append('-');
  const int digits = count_digits(unscaled);
  if (scale >= digits) out.append_repeated('0', scale - digits + 1);
  append_digits(out, unscaled);
  if (scale > 0) insert_point(out, scale);
  if (scale < 0 && unscaled != 0) out.append_repeated('0', -scale);
}

void append_decimal(TextBuilder& out, Int128 unscaled, int64_t scale) {
  const int digits = count_digits(unscaled);
  const int64_t exponent = digits - 1 - scale;
  if (scale >= 0 && exponent >= -6) return append_plain_decimal(out, unscaled, scale);
  append_plain_decimal(out, unscaled, digits - 1);
  out.append(exponent < 0 ? "E" : "E+");
  append_integer(out, exponent);
}

std::optional<ParsedDecimal> parse_decimal(std::string_view text) {
  ParsedDecimal number{.negative = take_sign(text)};
  bool seen_digit = false;
  bool seen_point = false;
  for (; !text.empty() && to_ascii_lower(text[0]) != 'e'; text.remove_prefix(1)) {
    if (text[0] == '.' && !seen_point) {
      seen_point = true;
      continue;
    }
    if (!is_ascii_digit(text[0])) return std::nullopt;
    add_digit(number, text[0] - '0');
    number.scale += seen_point ? 1 : 0;
    seen_digit = true;
  }
  const std::optional<int64_t> exponent = text.empty() ? 0 : parse_exponent(text.substr(1));
  if (!seen_digit || !exponent) return std::nullopt;
  number.scale -= *exponent + number.dropped;
  return number;
}

std::optional<Int128> rescale(const ParsedDecimal& number, int64_t scale, Rounding mode) {
  const Int128 value = number.negative ? -number.digits : number.digits;
  if (scale > number.scale) return add_zeros(value, scale - number.scale);
  if (number.dropped == 0) return drop_digits(value, number.scale - scale, mode);
  const int tail = number.first_dropped * 10 + (number.later_dropped ? 1 : 0);
  const Int256 extended = Int256{value} * 100 + (number.negative ? -tail : tail);
  return add_zeros(static_cast<Int128>(drop_digits(extended, number.scale - scale + 2, mode)), 0);
}

double decimal_to_double(Int128 unscaled, int64_t scale) {
  constexpr Int128 exact_limit = Int128{1} << 53;
  if (unscaled > -exact_limit && unscaled < exact_limit && scale >= 0 && scale <= max_digits<int64_t>) {
    // Both are exact as doubles, so the division rounds just once.
    return static_cast<double>(static_cast<int64_t>(unscaled)) / static_cast<double>(powers_of_ten<int64_t>[scale]);
  }
  char text[64];
  char* next = std::to_chars(text, text + 40, unscaled).ptr;
  *next++ = 'e';
  return *parse_double({text, std::to_chars(next, std::end(text), -scale).ptr});
}

}  // namespace firesteel::runtime
