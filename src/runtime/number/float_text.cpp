#include "runtime/number/float_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "runtime/number/integer_text.h"
#include "runtime/number/scaled_rounding.h"
#include "runtime/text/ascii.h"

namespace firesteel::runtime {
namespace {

template <class Float>
ShortestDigits shortest(Float value) {
  char text[32];  // "d.ddde+dd"
  const char* end = std::to_chars(text, std::end(text), std::fabs(value), std::chars_format::scientific).ptr;
  const char* mark = end[-4] == 'e' ? end - 4 : end - 5;
  ShortestDigits number{.buffer = {text[0]}, .size = static_cast<uint32_t>(std::max<ptrdiff_t>(mark - text - 1, 1))};
  copy_bytes(number.buffer + 1, text + 2, number.size - 1);
  for (const char* digit = mark + 2; digit < end; ++digit) number.exponent = number.exponent * 10 + (*digit - '0');
  if (mark[1] == '-') number.exponent = -number.exponent;
  return number;
}

void append_with_precision(TextBuilder& out, double value, std::chars_format format, int precision) {
  const size_t room = precision + (std::fabs(value) < 1e15 ? 20 : 320);
  char* start = out.reserve(room);
  out.commit(std::to_chars(start, start + room, value, format, precision).ptr - start);
}

// For a number that is out of range: whether it is too large rather than too small.
bool is_huge(std::string_view text) {
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  const std::string_view significand = text.substr(0, mark);
  const auto point = static_cast<int64_t>(std::min(significand.find('.'), significand.size()));
  const auto first_digit = static_cast<int64_t>(significand.find_first_not_of("0."));
  int64_t exponent = 0;
  for (const char c : text.substr(mark)) {
    if (is_ascii_digit(c)) exponent = std::min<int64_t>(exponent * 10 + (c - '0'), int64_t{1} << 40);
  }
  return point - first_digit + (text.find('-', mark) == std::string_view::npos ? exponent : -exponent) > 0;
}

template <class Float>
std::optional<Float> parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || (!is_ascii_digit(text[0]) && text[0] != '.')) return std::nullopt;
  Float value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end()) return std::nullopt;
  if (error == std::errc::result_out_of_range) value = is_huge(text) ? std::numeric_limits<Float>::infinity() : 0;
  return negative ? -value : value;
}

}  // namespace

ShortestDigits shortest_digits(double value) { return shortest(value); }
ShortestDigits shortest_digits(float value) { return shortest(value); }

void append_positional(TextBuilder& out, const ShortestDigits& number) {
  const std::string_view digits = number.digits();
  if (number.exponent < 0) {
    out.append("0.");
    out.append_repeated('0', -number.exponent - 1);
    return out.append(digits);
  }
  const size_t whole = static_cast<size_t>(number.exponent) + 1;
  out.append(digits.substr(0, whole));
  if (digits.size() < whole) out.append_repeated('0', whole - digits.size());
  out.append('.');
  out.append(digits.size() > whole ? digits.substr(whole) : "0");
}

void append_fixed(TextBuilder& out, double value, int precision) {
  const std::optional<double> scaled = round_scaled(value, precision);
  if (!scaled) return append_with_precision(out, value, std::chars_format::fixed, precision);
  const auto digits = static_cast<int64_t>(*scaled);
  if (std::signbit(value)) out.append('-');
  append_integer(out, digits / powers_of_ten<int64_t>[precision]);
  if (precision == 0) return;
  out.append('.');
  append_zero_padded(out, digits % powers_of_ten<int64_t>[precision], precision);
}

void append_scientific(TextBuilder& out, double value, int precision) {
  append_with_precision(out, value, std::chars_format::scientific, precision);
}

std::optional<double> parse_double(std::string_view text) { return parse<double>(text); }
std::optional<float> parse_float(std::string_view text) { return parse<float>(text); }

}  // namespace firesteel::runtime
