#include "runtime/spark/number_text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "runtime/number/integer_text.h"
#include "runtime/text/ascii.h"
#include "runtime/text/unicode.h"

namespace firesteel::runtime::spark {
namespace {

std::string_view trim_if(std::string_view text, auto is_padding) {
  while (!text.empty() && is_padding(static_cast<uint8_t>(text.front()))) text.remove_prefix(1);
  while (!text.empty() && is_padding(static_cast<uint8_t>(text.back()))) text.remove_suffix(1);
  return text;
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [text](std::string_view word) { return equals_ignoring_ascii_case(text, word); });
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

// Java's "0x1.8p3", whose exponent is not optional.
template <class Float>
std::optional<Float> read_hexadecimal(std::string_view text) {
  const std::string_view digits = without_sign(text);
  if (!digits.starts_with("0x") && !digits.starts_with("0X")) return std::nullopt;
  if (digits.find_first_of("pP") == std::string_view::npos || digits[2] == '-') return std::nullopt;
  Float value = 0;
  const auto [end, error] = std::from_chars(digits.begin() + 2, digits.end(), value, std::chars_format::hex);
  if (end != digits.end()) return std::nullopt;
  if (error != std::errc()) value = digits.find('-') == std::string_view::npos ? INFINITY : 0;
  return text.starts_with('-') ? -value : value;
}

template <class Float>
std::optional<Float> read_floating(std::string_view text, std::optional<Float> (*parse)(std::string_view)) {
  text = java_trim(text);
  if (const std::optional<Float> value = parse(text)) return value;
  if (is_any_of(without_sign(text), {"inf", "infinity"})) return text.starts_with('-') ? -INFINITY : INFINITY;
  if (is_any_of(text, {"nan"}) || without_sign(text) == "NaN") return NAN;
  if (!text.empty() && is_any_of(text.substr(text.size() - 1), {"d", "f"})) text.remove_suffix(1);
  const std::optional<Float> value = parse(text);
  return value ? value : read_hexadecimal<Float>(text);
}

// Java 17 writes a large whole number with more digits than it needs: it rounds away only those that lie well below the
// last bit.
template <class Float>
ShortestDigits java_digits(Float value) {
  const Float size = std::abs(value);
  if (size < Float{1} / std::numeric_limits<Float>::epsilon() || size >= 0x1p63) return shortest_digits(value);
  const auto whole = static_cast<uint64_t>(size);
  const int spare_bits = static_cast<int>(std::bit_width(whole)) - std::numeric_limits<Float>::digits - 2;
  const uint64_t unit = spare_bits > 1 ? powers_of_ten<int64_t>[count_digits(Int128{1} << spare_bits) - 1] : 1;
  ShortestDigits number{};
  number.size =
      std::to_chars(number.buffer, std::end(number.buffer), (whole + unit / 2) / unit * unit).ptr - number.buffer;
  number.exponent = static_cast<int32_t>(number.size) - 1;
  while (number.buffer[number.size - 1] == '0') --number.size;
  return number;
}

template <class Float>
void append_floating(TextBuilder& out, Float value, std::string_view smallest) {
  if (std::isnan(value)) return out.append("NaN");
  if (std::signbit(value)) out.append('-');
  if (std::isinf(value)) return out.append("Infinity");
  // Java writes at least two digits, and for this value the second is not zero.
  if (std::abs(value) == std::numeric_limits<Float>::denorm_min()) return out.append(smallest);
  ShortestDigits number = java_digits(value);
  const int32_t exponent = number.exponent;
  if (exponent >= -3 && exponent < 7) return append_positional(out, number);
  number.exponent = 0;
  append_positional(out, number);
  out.append('E');
  append_integer(out, exponent);
}

}  // namespace

std::string_view trim_controls(std::string_view text) {
  return trim_if(text, [](uint8_t c) { return c <= ' ' || c == 0x7F; });
}

std::string_view java_trim(std::string_view text) {
  return trim_if(text, [](uint8_t c) { return c <= ' '; });
}

std::optional<int64_t> read_integer(std::string_view text, bool drop_fraction) {
  text = trim_controls(text);
  const bool negative = text.starts_with('-');
  text = without_sign(text);
  if (text.empty()) return std::nullopt;
  int64_t value = 0;  // negative, as that side has the larger range
  size_t at = 0;
  for (; at < text.size() && is_ascii_digit(text[at]); ++at) {
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_sub_overflow(value, text[at] - '0', &value)) {
      return std::nullopt;
    }
  }
  if (at < text.size()) {
    if (!drop_fraction || text[at] != '.' || !std::ranges::all_of(text.substr(at + 1), is_ascii_digit)) {
      return std::nullopt;
    }
  }
  if (negative) return value;
  return value == INT64_MIN ? std::nullopt : std::optional(-value);
}

std::optional<double> read_double(std::string_view text) { return read_floating(text, parse_double); }
std::optional<float> read_float(std::string_view text) { return read_floating(text, parse_float); }

std::optional<ParsedDecimal> read_decimal(std::string_view text) {
  text = java_trim(text);
  if (is_ascii(text)) return parse_decimal(text);
  std::string ascii;  // Java takes the digits of any script.
  for (const char32_t c : CodePoints(text)) {
    if (c >= 0x80 && (c > 0xFFFF || decimal_digit_value(c) < 0)) return std::nullopt;
    ascii += static_cast<char>(c < 0x80 ? c : '0' + decimal_digit_value(c));
  }
  return parse_decimal(ascii);
}

std::optional<bool> read_boolean(std::string_view text) {
  text = trim_controls(text);
  if (is_any_of(text, {"true", "t", "yes", "y", "1"})) return true;
  if (is_any_of(text, {"false", "f", "no", "n", "0"})) return false;
  return std::nullopt;
}

void append_double(TextBuilder& out, double value) { append_floating(out, value, "4.9E-324"); }
void append_float(TextBuilder& out, float value) { append_floating(out, value, "1.4E-45"); }

ParsedDecimal printed_decimal(double value) {
  const ShortestDigits number = java_digits(value);
  int64_t digits = 0;
  for (const char digit : number.digits()) digits = digits * 10 + (digit - '0');
  return {.negative = value < 0, .digits = digits, .scale = int64_t{number.size} - 1 - number.exponent};
}

}  // namespace firesteel::runtime::spark
