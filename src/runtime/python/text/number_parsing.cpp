#include "runtime/python/text/number_parsing.h"

#include <cmath>
#include <limits>

#include "runtime/number/float_text.h"
#include "runtime/python/big_int.h"
#include "runtime/python/table.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/unicode.h"

namespace firesteel::python {

using namespace runtime;

namespace {

std::string_view without_ascii_space(std::string_view text) {
  while (!text.empty() && is_ascii_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_ascii_space(text.back())) text.remove_suffix(1);
  return text;
}

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// Whether there are digits, with nothing between them but single underscores.
bool is_digit_run(std::string_view text, int64_t base) {
  bool after_digit = false;
  for (const char c : text) {
    if (c == '_' ? !after_digit : digit_value(c) >= base) return false;
    after_digit = c != '_';
  }
  return after_digit;
}

// Removes a 0x, 0o or 0b that fits `base`, and returns the base of what is left.
int64_t take_base_prefix(std::string_view& text, int64_t base) {
  const char letter = text.size() >= 2 && text[0] == '0' ? to_ascii_lower(text[1]) : '\0';
  const int64_t named = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
  if (named != 0 && (base == 0 || base == named)) {
    text.remove_prefix(text.substr(2).starts_with('_') ? 3 : 2);
    return named;
  }
  if (base != 0) return base;
  return text.starts_with('0') ? 1 : 10;  // As in source code, only zeros may follow a leading zero.
}

Failure raise_bad_integer(Context& context, std::string_view text, int64_t base) {
  const std::string_view shown = repr_of(context, Str{text}.boxed()).text;
  if (context.failed()) return {};
  constexpr size_t max_shown = 200;
  return raise_with(context, Raise::ValueError,
                    {"invalid literal for int() with base ", integer_text(context, base), ": ",
                     shown.substr(0, prefix_size(shown, max_shown))});
}

AnyInt int_in_base(Context& context, Str text, int64_t base) {
  if (base != 0 && (base < 2 || base > 36)) {
    return context.raise(Raise::ValueError, "int() base must be >= 2 and <= 36, or 0");
  }
  std::string_view digits = without_ascii_space(with_ascii_digits(context, text.text));
  if (context.failed()) return {};
  const bool negative = take_sign(digits);
  const int64_t radix = take_base_prefix(digits, base);
  // From this many digits on, CPython may be set to refuse, with another message.
  constexpr size_t max_digits = 640;
  if (digits.size() > max_digits && digit_value(digits[0]) < radix) return context.exit();
  if (!is_digit_run(digits, radix)) return raise_bad_integer(context, text.text, base);
  int64_t value = 0;
  for (const char c : digits) {
    if (c == '_') continue;
    if (__builtin_mul_overflow(value, radix, &value) ||
        __builtin_add_overflow(value, negative ? -digit_value(c) : digit_value(c), &value)) {
      return negative ? context.exit() : AnyInt(big_int_from_digits(context, digits, radix));
    }
  }
  return Value::integer(value);
}

std::optional<double> parse_unusual_float(Context& context, std::string_view text) {
  text = without_ascii_space(with_ascii_digits(context, text));
  if (text.find('_') != not_found) {
    TextBuilder plain(context.arena(), text.size());
    for (size_t at = 0; at < text.size(); ++at) {
      const bool between_digits =
          at > 0 && at + 1 < text.size() && is_ascii_digit(text[at - 1]) && is_ascii_digit(text[at + 1]);
      if (text[at] != '_' || !between_digits) plain.append(text[at]);
    }
    text = plain.view();
  }
  if (const std::optional<double> value = parse_double(text)) return value;
  const double sign = take_sign(text) ? -1 : 1;
  if (equals_ignoring_ascii_case(text, "nan")) return std::copysign(std::numeric_limits<double>::quiet_NaN(), sign);
  if (equals_ignoring_ascii_case(text, "inf") || equals_ignoring_ascii_case(text, "infinity")) return sign * HUGE_VAL;
  return std::nullopt;
}

double float_of_str(Context& context, Str text) {
  if (const std::optional<double> value = parse_double(text.text)) return *value;
  if (const std::optional<double> value = parse_unusual_float(context, text.text)) return *value;
  const std::string_view shown = repr_of(context, text.boxed()).text;
  if (context.failed()) return {};
  return raise_with(context, Raise::ValueError, {"could not convert string to float: ", shown});
}

Never int_of_none(Context& context, None /*none*/) {
  return context.raise(Raise::TypeError,
                       "int() argument must be a string, a bytes-like object or a real number, not 'NoneType'");
}

Never float_of_none(Context& context, None /*none*/) {
  return context.raise(Raise::TypeError, "float() argument must be a string or a real number, not 'NoneType'");
}

}  // namespace

std::string_view with_ascii_digits(Context& context, std::string_view text) {
  if (is_ascii(text) || !require_settled(context, {text})) return text;
  TextBuilder out(context.arena(), text.size());
  for (const char32_t c : CodePoints(text)) {
    if (c < 0x80) {
      out.append(static_cast<char>(c));
    } else {
      out.append(is_space(c) ? ' ' : is_decimal(c) ? static_cast<char>('0' + decimal_digit_value(c)) : '?');
    }
  }
  return out.view();
}

int64_t parse_int(Context& context, std::string_view text) {
  if (!text.empty() && text.size() <= 8) {  // With zeros in front, pairs, fours and eights of digits are added at once.
    constexpr uint64_t ones = 0x0101010101010101;
    uint64_t digits = (Window<16>(text).words()[0] ^ ones * '0') << (64 - 8 * text.size());
    if ((((digits + ones * 6) | digits) & ones * 0xF0) == 0) {
      digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
      digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
      return static_cast<uint32_t>(digits * 10'000 + (digits >> 32));
    }
  }
  constexpr size_t always_fits = 18;
  if (!text.empty() && text.size() <= always_fits) {
    int64_t value = 0;
    size_t at = 0;
    for (; at < text.size() && is_ascii_digit(text[at]); ++at) value = value * 10 + (text[at] - '0');
    if (at == text.size()) return value;
  }
  const AnyInt value = int_in_base(context, {text}, 10);
  return value.is(Kind::BigInt) ? context.exit() : value.as_int();
}

void declare_number_parsing(Table& table) {
  table.function<int_in_base>("int(x, /, base)")
      .rejects_none()
      .samples("x", integer_samples)
      .samples("base", "[0, 2, 8, 10, 16, 16, 36, 1]");
  table.function<float_of_str>("float(x, /)")
      .samples("x",
               R"(['1.5', ' .5 ', '5.', '1_0.2', '1_.2', '1e1_0', '1E400', '1e-400', '5e-324', '-iNfInItY', '+nan',)"
               R"( '-0', '1d', '0x1p3', '1,5', '١.٥', '', '.', '1e', '+-1', '\x1c1', '0.1', '123456789012345678901'])");
  table.function<int_of_none>("int(x, /)");
  table.function<float_of_none>("float(x, /)");
}

}  // namespace firesteel::python
