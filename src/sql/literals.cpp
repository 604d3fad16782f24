#include "sql/literals.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "common/names.h"
#include "runtime/decimal/decimal_text.h"
#include "runtime/number/float_text.h"
#include "runtime/text/ascii.h"
#include "runtime/text/binary_text.h"
#include "runtime/text/utf8.h"

namespace firesteel::sql {
namespace {

// Takes `digits` digits from after the `skip` first characters of `text`, if they are there.
std::optional<char32_t> take_code(std::string_view& text, size_t skip, size_t digits, int base) {
  if (text.size() < skip + digits) return std::nullopt;
  uint32_t code = 0;
  const char* end = text.data() + skip + digits;
  if (std::from_chars(text.data() + skip, end, code, base).ptr != end) return std::nullopt;
  text.remove_prefix(skip + digits);
  return code;
}

std::optional<char32_t> take_utf16_escape(std::string_view& text) {
  const auto high = take_code(text, 2, 4, 16);
  if (!high || *high - 0xD800 >= 0x400 || !text.starts_with("\\u")) return high;
  std::string_view rest = text;
  const auto low = take_code(rest, 2, 4, 16);
  if (!low || *low - 0xDC00 >= 0x400) return high;
  text = rest;
  return 0x10000 + ((*high - 0xD800) << 10) + (*low - 0xDC00);
}

std::optional<char32_t> take_numeric_escape(std::string_view& text) {
  if (text[1] == 'u') return take_utf16_escape(text);
  if (text[1] == 'U') return take_code(text, 2, 8, 16);
  if (text[1] == '0' || text[1] == '1') return take_code(text, 1, 3, 8);
  return std::nullopt;
}

// `text` begins with a backslash and another character.
void take_escape(std::string_view& text, std::string& out) {
  if (const auto code = take_numeric_escape(text)) {
    char bytes[4];
    const bool is_character = *code <= runtime::max_code_point && !runtime::is_surrogate(*code);
    out.append(bytes, runtime::encode_utf8(is_character ? *code : '?', bytes));
    return;
  }
  switch (text[1]) {
    case '0': out += '\0'; break;
    case 'b': out += '\b'; break;
    case 'n': out += '\n'; break;
    case 'r': out += '\r'; break;
    case 't': out += '\t'; break;
    case 'Z': out += '\x1a'; break;
    case '%':
    case '_': out += text.substr(0, 2); break;  // These stay escaped, for LIKE.
    default: out += text[1];
  }
  text.remove_prefix(2);
}

void append_unquoted(std::string_view token, std::string& out) {
  const char quote = token.back();
  if (token.front() != quote) {
    out += token.substr(2, token.size() - 3);  // r'...'
    return;
  }
  for (std::string_view text = token.substr(1, token.size() - 2); !text.empty();) {
    if (text[0] == '\\') {
      take_escape(text, out);
    } else {
      out += text[0];
      text.remove_prefix(text[0] == quote ? 2 : 1);
    }
  }
}

struct Number {
  const Cursor& in;
  const Token& token;
  std::string digits;  // with the sign, the point and the exponent

  Error out_of_range(const DataType& type, std::string_view min, std::string_view max) const {
    return in.error(token, "INVALID_NUMERIC_LITERAL_RANGE",
                    fmt::format("Numeric literal {} is outside the valid range for {} with minimum value of {} and "
                                "maximum value of {}. Please adjust the value accordingly.",
                                digits, type.simple_string(), min, max));
  }

  template <class Integer>
  std::optional<int64_t> fit() const {
    Integer value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) return std::nullopt;
    return value;
  }

  template <class Integer>
  ast::ExprPtr integer(TypeId type) const {
    if (const auto value = fit<Integer>()) return ast::literal(type, {*value});
    using Limits = std::numeric_limits<Integer>;
    throw out_of_range(type, std::to_string(Limits::min()), std::to_string(Limits::max()));
  }

  ast::ExprPtr floating(TypeId type) const {
    const bool is_float = type == TypeId::Float;
    const double value = is_float ? *runtime::parse_float(digits) : *runtime::parse_double(digits);
    if (std::isfinite(value)) return ast::literal(type, {value});
    const std::string max = is_float ? "3.4028234663852886E+38" : "1.7976931348623157E+308";
    throw out_of_range(type, "-" + max, max);
  }

  ast::ExprPtr decimal() const {
    const runtime::ParsedDecimal number = *runtime::parse_decimal(digits);
    int64_t significant = 1;
    for (Int128 rest = number.digits; rest >= 10; rest /= 10) ++significant;
    const int64_t scale = std::max<int64_t>(number.scale + number.dropped, 0);
    const int64_t precision = std::max(significant - number.scale + scale, scale);
    const DataType type = DataType::decimal(static_cast<int>(std::min<int64_t>(precision, 1'000'000'000)),
                                            static_cast<int>(std::min<int64_t>(scale, 1'000'000'000)));
    return ast::literal(type, {*runtime::rescale(number, scale, runtime::Rounding::HalfUp)});
  }

  ast::ExprPtr without_suffix() const {
    if (digits.find_first_of("eE") != std::string::npos) return floating(TypeId::Double);
    if (digits.find('.') != std::string::npos) return decimal();
    if (const auto value = fit<int32_t>()) return ast::literal(TypeId::Int, {*value});
    if (const auto value = fit<int64_t>()) return ast::literal(TypeId::Long, {*value});
    return decimal();
  }
};

}  // namespace

std::string read_string(Cursor& in) {
  if (in.peek().kind != TokenKind::String) throw in.syntax_error();
  std::string text;
  while (in.peek().kind == TokenKind::String) append_unquoted(in.next().text, text);
  return text;
}

std::string read_string_token(Cursor& in) {
  if (in.peek().kind != TokenKind::String) throw in.syntax_error();
  std::string text;
  append_unquoted(in.next().text, text);
  return text;
}

ast::ExprPtr read_number(Cursor& in) {
  const std::string sign = in.accept("-") ? "-" : "";
  if (in.peek().kind != TokenKind::Number) throw in.syntax_error();
  const Token& token = in.next();
  const size_t size = token.text.find_last_of("0123456789.") + 1;
  const std::string suffix = ascii_upper(token.text.substr(size));
  const Number number{in, token, sign + std::string(token.text.substr(0, size))};
  if (suffix == "Y") return number.integer<int8_t>(TypeId::Byte);
  if (suffix == "S") return number.integer<int16_t>(TypeId::Short);
  if (suffix == "L") return number.integer<int64_t>(TypeId::Long);
  if (suffix == "F") return number.floating(TypeId::Float);
  if (suffix == "D") return number.floating(TypeId::Double);
  return suffix == "BD" ? number.decimal() : number.without_suffix();
}

ast::ExprPtr read_typed_literal(Cursor& in) {
  const Token& type = in.next();
  std::string text = read_string(in);
  if (type.is_one_of("DATE TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ")) {
    // Their values depend on the session's zone and clock, so they are read when functions are bound.
    return ast::call(ascii_lower(type.text) + " literal", {string_literal(std::move(text))});
  }
  if (type.is("X")) {
    Arena arena;
    const auto bytes = runtime::decode_hex(text.size() % 2 == 0 ? text : "0" + text, arena);
    if (!bytes) throw invalid_typed_literal(in, type, text);
    return ast::literal(TypeId::Binary, {std::string(*bytes)});
  }
  if (type.is("TIME")) throw unsupported("the type TIME");
  throw in.error(type, "UNSUPPORTED_TYPED_LITERAL",
                 fmt::format(R"(Literals of the type "{}" are not supported. Supported types are "DATE", )"
                             R"("TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP", "INTERVAL", "X", "TIME".)",
                             ascii_upper(type.text)));
}

ast::ExprPtr string_literal(std::string text) { return ast::literal(TypeId::String, {std::move(text)}); }

Error invalid_typed_literal(const Cursor& in, const Token& type, std::string_view value) {
  return in.error(
      type, "INVALID_TYPED_LITERAL",
      fmt::format(R"(The value of the typed literal "{}" is invalid: '{}'.)", ascii_upper(type.text), value));
}

}  // namespace firesteel::sql
