#include "runtime/python/text/format_spec.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "runtime/number/float_text.h"
#include "runtime/number/integer_text.h"
#include "runtime/python/protocols.h"
#include "runtime/python/text/repr.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"
#include "runtime/text/case_mapping.h"

namespace firesteel::python {

using namespace runtime;

namespace {

void reject(Context& context) { context.exit("a format specification that does not suit its value"); }

bool is_among(char c, std::string_view set) { return std::ranges::find(set, c) != set.end(); }

char take_one_of(std::string_view& text, std::string_view set) {
  if (text.empty() || !is_among(text[0], set)) return 0;
  const char taken = text[0];
  text.remove_prefix(1);
  return taken;
}

// Leaves a number that is too large unread.
bool take_count(std::string_view& text, int32_t& count) {
  constexpr int32_t largest = 1 << 24;
  if (text.empty() || !is_ascii_digit(text[0])) return false;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || count > largest) return false;
  text.remove_prefix(end - text.begin());
  return true;
}

void append_fill(TextBuilder& out, char32_t fill, size_t count) {
  for (; count > 0; --count) out.append_code_point(fill);
}

size_t spare_width(const FormatSpec& spec, size_t length) { return std::max<size_t>(spec.width, length) - length; }

size_t fill_before(char align, size_t spare) { return align == '>' ? spare : align == '^' ? spare / 2 : 0; }

// It asks for no sign, prefix or separators.
bool is_bare(const FormatSpec& spec) {
  return spec.is_standard && spec.sign == 0 && !spec.unsigned_zero && !spec.alternate && spec.grouping == 0;
}

struct NumberParts {
  bool negative;
  std::string_view prefix;  // "0x"
  std::string_view whole;
  std::string_view rest;
  size_t group_size = 3;
};

void append_number(const NumberParts& number, const FormatSpec& spec, TextBuilder& out) {
  const char sign = number.negative ? '-' : spec.sign == '-' ? '\0' : spec.sign;
  const char align = spec.align != 0 ? spec.align : spec.zero_padded ? '=' : '>';
  const bool grouped = spec.grouping != 0 && !number.whole.empty();
  const size_t others = (sign != 0 ? 1 : 0) + number.prefix.size() + number.rest.size();
  const auto length_with = [&](size_t digits) {
    return others + digits + (grouped ? (digits - 1) / number.group_size : 0);
  };
  size_t digits = number.whole.size();
  if (grouped && align == '=' && spec.fill == '0') {  // These zeros are grouped too.
    while (spare_width(spec, length_with(digits)) > 0) ++digits;
  }
  const size_t spare = spare_width(spec, length_with(digits));

  append_fill(out, spec.fill, fill_before(align, spare));
  if (sign != 0) out.append(sign);
  out.append(number.prefix);
  if (align == '=') append_fill(out, spec.fill, spare);
  if (!grouped) out.append(number.whole);
  for (size_t left = grouped ? digits : 0; left > 0; --left) {
    out.append(left > number.whole.size() ? '0' : number.whole[number.whole.size() - left]);
    if (left > 1 && (left - 1) % number.group_size == 0) out.append(spec.grouping);
  }
  out.append(number.rest);
  if (align != '=') append_fill(out, spec.fill, spare - fill_before(align, spare));
}

// Writes the digits of the types 'g' and none, and returns the exponent that they lack, if any.
std::string_view append_general(TextBuilder& out, double size, const FormatSpec& spec) {
  const int precision = spec.precision < 0 ? 6 : std::max(spec.precision, 1);
  TextBuilder scientific(out.arena());
  append_scientific(scientific, size, precision - 1);
  const size_t mark = scientific.view().find('e');
  std::string_view exponent_text = scientific.view().substr(mark);
  int exponent = 0;
  std::from_chars(exponent_text.begin() + (exponent_text[1] == '+' ? 2 : 1), exponent_text.end(), exponent);
  if (exponent < -4 || exponent >= (spec.type == 0 ? precision - 1 : precision)) {
    out.append(scientific.view().substr(0, mark));
  } else {
    append_fixed(out, size, precision - 1 - exponent);
    exponent_text = "";
  }
  if (!spec.alternate && out.view().find('.') != not_found) {
    out.truncate(out.view().find_last_not_of('0') + 1);
    if (out.view().ends_with('.')) out.truncate(out.size() - 1);
  }
  if (spec.type == 0 && exponent_text.empty() && out.view().find('.') == not_found) out.append(".0");
  return exponent_text;
}

std::string_view float_digits(Arena& arena, double size, const FormatSpec& spec) {
  TextBuilder out(arena);
  const int precision = spec.precision < 0 ? 6 : spec.precision;
  const char type = to_ascii_lower(spec.type);
  std::string_view exponent;
  if (type == '%') size *= 100;
  if (!std::isfinite(size) || (type == 0 && spec.precision < 0)) {
    append_float_repr(out, size);
  } else if (type == 'f' || type == '%') {
    append_fixed(out, size, precision);
  } else if (type == 'e') {
    append_scientific(out, size, precision);
  } else {
    exponent = append_general(out, size, spec);
  }
  out.append(exponent);
  if (type == '%') out.append('%');
  std::string_view text = out.view();
  if (spec.alternate && std::isfinite(size) && text.find('.') == not_found) {
    const size_t whole = std::min(text.find_first_of("e%"), text.size());
    TextBuilder pointed(arena, text.size() + 1);
    for (const std::string_view part : {text.substr(0, whole), std::string_view("."), text.substr(whole)})
      pointed.append(part);
    text = pointed.view();
  }
  return type == spec.type ? text : to_ascii_upper(text, arena);
}

}  // namespace

FormatSpec FormatSpec::parse(std::string_view text) {
  constexpr std::string_view alignments = "<>=^";
  FormatSpec spec{.text = text};
  size_t after_fill = text.empty() ? 0 : sequence_size(text[0]);
  const bool has_fill = after_fill < text.size() && is_among(text[after_fill], alignments);
  if (has_fill) {
    spec.fill = *CodePoints(text).begin();
    text.remove_prefix(after_fill);
  }
  spec.align = take_one_of(text, alignments);
  spec.sign = take_one_of(text, "+- ");
  spec.unsigned_zero = take_one_of(text, "z") != 0;
  spec.alternate = take_one_of(text, "#") != 0;
  spec.zero_padded = !has_fill && take_one_of(text, "0") != 0;
  if (spec.zero_padded) spec.fill = '0';
  take_count(text, spec.width);
  spec.grouping = take_one_of(text, ",_");
  if (take_one_of(text, ".") != 0) spec.is_standard = take_count(text, spec.precision);
  spec.type = take_one_of(text, "bdeEfFgGosxX%");
  spec.is_standard &= text.empty();
  return spec;
}

std::unique_ptr<FormatSpec> FormatSpec::prepare(Context& /*context*/, std::string_view text) {
  return std::make_unique<FormatSpec>(parse(text));
}

void append_decimal_number(bool negative, std::string_view number, const FormatSpec& spec, TextBuilder& out) {
  const size_t whole = std::ranges::find_if_not(number, is_ascii_digit) - number.begin();
  if (negative && spec.unsigned_zero && whole > 0)
    negative = number.find_first_of("123456789") < number.find_first_of("eE");
  append_number({negative, "", number.substr(0, whole), number.substr(whole)}, spec, out);
}

void append_formatted_str(Context& context, const Str& text, const FormatSpec& spec, TextBuilder& out) {
  if (!spec.is_standard || (spec.type != 0 && spec.type != 's') || spec.sign != 0 || spec.unsigned_zero ||
      spec.alternate || spec.grouping != 0 || spec.align == '=') {
    return reject(context);
  }
  const std::string_view shown =
      spec.precision < 0 ? text.text : text.text.substr(0, prefix_size(text.text, spec.precision));
  const size_t spare = spec.width == 0 ? 0 : spare_width(spec, count_code_points(shown));
  append_fill(out, spec.fill, fill_before(spec.align, spare));
  out.append(shown);
  append_fill(out, spec.fill, spare - fill_before(spec.align, spare));
}

void append_formatted_int(Context& context, int64_t value, const FormatSpec& spec, TextBuilder& out) {
  if (is_bare(spec) && (spec.type == 'd' || spec.type == 0) && spec.precision < 0) {
    if (spec.width == 0) return append_integer(out, value);
    if (value >= 0 && spec.fill == '0' && (spec.align == 0 || spec.align == '=' || spec.align == '>'))
      return append_zero_padded(out, value, spec.width);
  }
  if (is_among(spec.type, "eEfFgG%")) return append_formatted_float(context, static_cast<double>(value), spec, out);
  const int base = spec.type == 'b' ? 2 : spec.type == 'o' ? 8 : to_ascii_lower(spec.type) == 'x' ? 16 : 10;
  if (!spec.is_standard || spec.type == 's' || spec.precision >= 0 || spec.unsigned_zero ||
      (base != 10 && spec.grouping == ',')) {
    return reject(context);
  }
  char digits[64];
  char* end = std::to_chars(digits, std::end(digits), magnitude(value), base).ptr;
  if (spec.type == 'X') std::transform(digits, end, digits, [](char c) { return to_ascii_upper(c); });
  const char prefix[] = {'0', spec.type};
  append_number({.negative = value < 0,
                 .prefix = {prefix, spec.alternate && base != 10 ? sizeof prefix : 0},
                 .whole = {digits, end},
                 .group_size = base == 10 ? 3U : 4U},
                spec, out);
}

void append_formatted_float(Context& context, double value, const FormatSpec& spec, TextBuilder& out) {
  if (is_bare(spec) && spec.type == 'f' && spec.precision >= 0 && spec.width == 0 && std::isfinite(value))
    return append_fixed(out, value, spec.precision);
  if (!spec.is_standard || is_among(spec.type, "bdosxX")) return reject(context);
  append_decimal_number(std::signbit(value) && !std::isnan(value),
                        float_digits(context.arena(), std::fabs(value), spec), spec, out);
}

void append_formatted(Context& context, Value value, const FormatSpec& spec, TextBuilder& out) {
  if (spec.text.empty()) return append_str(context, value, out);
  if (value.is(Kind::Float)) return append_formatted_float(context, value.as_float(), spec, out);
  if (value.is(integer_kinds)) return append_formatted_int(context, value.as_int(), spec, out);
  if (value.is(Kind::Str)) return append_formatted_str(context, Str::from(value), spec, out);
  if (value.is(Kind::None)) {
    context.raise(Raise::TypeError, "unsupported format string passed to NoneType.__format__");
    return;
  }
  const auto hook = hooks_of(value.kind()).format;
  hook != nullptr ? hook(context, value, spec.text, out) : reject(context);
}

}  // namespace firesteel::python
