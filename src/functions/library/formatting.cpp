#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/names.h"
#include "functions/prepared.h"
#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/spark/java_text.h"
#include "runtime/spark/number_format.h"
#include "runtime/spark/number_text.h"
#include "runtime/text/ascii.h"
#include "runtime/text/case_mapping.h"

namespace firesteel::functions {
namespace {

using runtime::ParsedDecimal;
using runtime::Rounding;
using runtime::TextBuilder;
using Text = std::string_view;

// Without the sign, and with exactly `places` digits after the point.
std::string fixed_digits(ParsedDecimal number, int64_t places, Rounding mode, Arena& arena) {
  const int64_t kept = std::min(places, number.scale);
  TextBuilder out(arena);
  runtime::append_plain_decimal(out, runtime::drop_digits(number.digits, number.scale - kept, mode), kept);
  if (places > 0 && kept <= 0) out.append('.');
  out.append_repeated('0', places - std::max<int64_t>(kept, 0));
  return std::string(out.view());
}

std::string with_commas(std::string digits) {
  for (size_t at = std::min(digits.find('.'), digits.size()); at > 3;) digits.insert(at -= 3, 1, ',');
  return digits;
}

ParsedDecimal exact_number(Int128 unscaled, int scale) {
  return {.negative = unscaled < 0, .digits = unscaled < 0 ? -unscaled : unscaled, .scale = scale};
}

// Java's DecimalFormat rounds the exact value, but never shows more digits than the number prints with.
std::string grouped_double(double value, int32_t places, Arena& arena) {
  if (!std::isfinite(value)) return "∞";
  const ParsedDecimal printed = runtime::spark::printed_decimal(value);
  if (printed.scale <= places) return with_commas(fixed_digits(printed, places, Rounding::HalfEven, arena));
  TextBuilder out(arena);
  runtime::append_fixed(out, std::abs(value), places);
  return with_commas(std::string(out.view()));
}

ExprPtr format_number(Call& call) {
  if (call.type(1).is(TypeId::String)) throw unsupported("format_number with a pattern");
  const Exprs arguments = {call.number(0), call.as(1, TypeId::Int)};
  if (arguments[0]->type.is_floating()) {
    return call.rows(
        arguments, TypeId::String,
        [](double value, int32_t places, Arena& arena) -> std::optional<Text> {
          if (places < 0) return std::nullopt;
          return std::isnan(value)
                     ? "NaN"
                     : arena.copy((std::signbit(value) ? "-" : "") + grouped_double(value, places, arena));
        },
        Nullable);
  }
  return call.rows(
      arguments, TypeId::String,
      [scale = decimal_for(arguments[0]->type).scale()](Int128 value, int32_t places,
                                                        Arena& arena) -> std::optional<Text> {
        if (places < 0) return std::nullopt;
        return arena.copy((value < 0 ? "-" : "") +
                          with_commas(fixed_digits(exact_number(value, scale), places, Rounding::HalfEven, arena)));
      },
      Nullable);
}

// A piece of a format for java.util.Formatter: some text, and then perhaps %[index$][flags][width][.precision]kind.
struct Conversion {
  std::string text_before;
  char kind = 0;
  size_t argument = 0;  // from 1
  std::string flags;
  size_t width = 0;
  std::optional<size_t> precision;

  bool has(char flag) const { return flags.find(flag) != std::string::npos; }
};

Error bad_format(Text message) { return {ErrorKind::IllegalArgument, "", message}; }

size_t take_number(Text& text) {
  size_t number = 0;
  for (; !text.empty() && runtime::is_ascii_digit(text[0]); text.remove_prefix(1))
    number = std::min<size_t>(number * 10 + (text[0] - '0'), INT32_MAX);
  return number;
}

void take_specifier(Text& format, Conversion& conversion) {
  Text ahead = format;
  if (const size_t index = take_number(ahead); index > 0 && ahead.starts_with('$')) {
    conversion.argument = index;
    format = ahead.substr(1);
  }
  conversion.flags = format.substr(0, format.find_first_not_of("-+ 0,(#<"));
  format.remove_prefix(conversion.flags.size());
  conversion.width = take_number(format);
  if (format.starts_with('.')) conversion.precision = take_number(format = format.substr(1));
  if (format.empty()) throw bad_format("Conversion = '%'");
  conversion.kind = format[0];
  format.remove_prefix(1);
  if (Text("cCgGaAhHtT").find(conversion.kind) != Text::npos || conversion.has('#') || conversion.has('<')) {
    throw unsupported(fmt::format("%{}{} in format_string", conversion.flags, conversion.kind));
  }
  if (Text("sSbBdxXofeEn%").find(conversion.kind) == Text::npos) throw bad_format("Unknown conversion in the format.");
  const bool is_textual = Text("sSbBn%").find(conversion.kind) != Text::npos;
  if (((conversion.has('-') || conversion.has('0')) && conversion.width == 0) ||
      (conversion.has('-') && conversion.has('0')) ||
      (is_textual && conversion.flags.find_first_not_of('-') != Text::npos) ||
      (conversion.precision && Text("dxXo").find(conversion.kind) != Text::npos)) {
    throw bad_format(fmt::format("Flags, width or precision do not fit the conversion '{}'.", conversion.kind));
  }
}

std::vector<Conversion> split_format(Text format) {
  std::vector<Conversion> conversions;
  for (size_t next_argument = 1; !format.empty();) {
    Conversion& conversion = conversions.emplace_back(Conversion{std::string(format.substr(0, format.find('%')))});
    format.remove_prefix(conversion.text_before.size());
    if (format.empty()) break;
    take_specifier(format = format.substr(1), conversion);
    if (conversion.argument == 0 && conversion.kind != '%' && conversion.kind != 'n')
      conversion.argument = next_argument++;
  }
  return conversions;
}

std::string with_sign(const Conversion& conversion, bool negative, std::string digits, bool takes_zeros = true) {
  const bool in_brackets = negative && conversion.has('(');
  const std::string sign = in_brackets           ? "("
                           : negative            ? "-"
                           : conversion.has('+') ? "+"
                           : conversion.has(' ') ? " "
                                                 : "";
  if (in_brackets) digits += ')';
  const size_t size = sign.size() + digits.size();
  return sign +
         std::string(takes_zeros && conversion.has('0') && conversion.width > size ? conversion.width - size : 0, '0') +
         digits;
}

std::string format_floating(const Conversion& conversion, double value, Arena& arena) {
  if (!std::isfinite(value)) return std::isnan(value) ? "NaN" : with_sign(conversion, value < 0, "Infinity", false);
  const auto places = static_cast<int64_t>(conversion.precision.value_or(6));
  ParsedDecimal number = runtime::spark::printed_decimal(value);
  if (conversion.kind == 'f') {
    const std::string digits = fixed_digits(number, places, Rounding::HalfUp, arena);
    return with_sign(conversion, std::signbit(value), conversion.has(',') ? with_commas(digits) : digits);
  }
  int64_t exponent = runtime::count_digits(number.digits) - 1 - number.scale;
  number.scale += exponent;
  if (fixed_digits(number, places, Rounding::HalfUp, arena).starts_with("10")) {
    ++number.scale;
    ++exponent;
  }
  return with_sign(conversion, std::signbit(value),
                   fmt::format("{}e{:+03}", fixed_digits(number, places, Rounding::HalfUp, arena), exponent));
}

std::string format_integer(const Conversion& conversion, int64_t value, size_t bytes, Arena& arena) {
  if (conversion.kind == 'd') {
    const std::string digits = fixed_digits(exact_number(value, 0), 0, Rounding::Down, arena);
    return with_sign(conversion, value < 0, conversion.has(',') ? with_commas(digits) : digits);
  }
  const uint64_t bits = static_cast<uint64_t>(value) & (UINT64_MAX >> (64 - 8 * bytes));
  return with_sign(conversion, false, conversion.kind == 'o' ? fmt::format("{:o}", bits) : fmt::format("{:x}", bits));
}

std::string format_value(const Conversion& conversion, const DataType& type, Ref value, Arena& arena) {
  const char kind = runtime::to_ascii_lower(conversion.kind);
  if (kind == 's' || kind == 'b' || value.is_null()) {
    TextBuilder text(arena);
    if (kind == 'b') {
      text.append(!value.is_null() && (!type.is(TypeId::Boolean) || value.as<bool>()) ? "true" : "false");
    } else {
      append_value(text, type, value, {.plain_decimals = false});
    }
    return runtime::spark::first_utf16_units(text.view(), conversion.precision.value_or(SIZE_MAX));
  }
  if (kind == 'f' || kind == 'e' ? !type.is_floating() : !type.is_integral())
    throw bad_format(fmt::format("{} != {}", kind, type.sql()));
  if (type.is_floating()) return format_floating(conversion, value.floating(type), arena);
  return format_integer(conversion, static_cast<int64_t>(value.integer(type)), cell_size(storage_of(type)), arena);
}

void append_conversion(TextBuilder& out, const Conversion& conversion, const std::vector<DataType>& types,
                       const Row& row) {
  out.append(conversion.text_before);
  if (conversion.kind == 0) return;
  if (conversion.argument >= row.size()) throw bad_format(fmt::format("Format specifier '%{}'", conversion.kind));
  const std::string value = conversion.kind == '%'   ? "%"
                            : conversion.kind == 'n' ? "\n"
                                                     : format_value(conversion, types[conversion.argument],
                                                                    row[conversion.argument], row.arena);
  const size_t padding = conversion.width - std::min(conversion.width, runtime::spark::utf16_size(value));
  if (!conversion.has('-')) out.append_repeated(' ', padding);
  out.append(runtime::is_ascii_upper(conversion.kind) ? runtime::to_upper(value, row.arena) : value);
  if (conversion.has('-')) out.append_repeated(' ', padding);
}

ExprPtr format_string(Call& call) {
  Exprs arguments = call.arguments();
  arguments[0] = call.as(0, TypeId::String);
  std::vector<DataType> types;
  for (const ExprPtr& argument : arguments) {
    const DataType& type = argument->type;
    if (type.is_nested() || type.is(TypeId::Binary))
      throw unsupported(fmt::format("{} of {}", call.name(), quoted_type(type)));
    // Spark hands Java the number behind a date or a time.
    types.push_back(type.id() < TypeId::Date ? type : storage_of(type) == Storage::Int32 ? TypeId::Int : TypeId::Long);
  }
  return call.dynamic(
      arguments, TypeId::String,
      [types, format = Prepared<std::vector<Conversion>>(arguments[0], split_format)](const Row& row) {
        if (row[0].is_null()) return row.result.set_null();
        TextBuilder out(row.arena);
        for (const Conversion& conversion : format(row[0].text())) append_conversion(out, conversion, types, row);
        row.result.set_text(out.view());
      },
      SeesNulls | MayFail | (arguments[0]->nullable ? Nullable : NeverNull));
}

std::optional<runtime::spark::NumberFormat> number_format(const Call& call) {
  const Value format = call.constant(1, TypeId::String);
  return format.is_null() ? std::nullopt : std::optional(runtime::spark::NumberFormat(format.text()));
}

ExprPtr binary_to_char(Call& call) {
  const Value given = call.constant(1, TypeId::String);
  const std::string format = given.is_null() ? "" : ascii_lower(given.text());
  if (format != "hex" && format != "base64" && format != "utf-8") {
    throw analysis_error("INVALID_PARAMETER_VALUE.BINARY_FORMAT",
                         fmt::format("The value of parameter(s) `format` in `{}` is invalid: expects one of 'base64', "
                                     "'hex', 'utf-8', but got '{}'.",
                                     call.name(), call.text(1)));
  }
  if (format != "utf-8") {
    call.show_as(format, 1);
    return call.invoke(format, {call[0]});
  }
  call.set_text(fmt::format("decode({}, utf-8)", call.text(0)));
  return call.invoke("decode", {call[0], text_literal(format)});
}

ExprPtr to_char(Call& call) {
  if (call.type(0).is(TypeId::Binary)) return binary_to_char(call);
  call.show_as(is_datetime(call.type(0)) ? "date_format" : "to_char");
  if (is_datetime(call.type(0))) return call.invoke("date_format", call.arguments());
  const ExprPtr number = call.as(0, decimal_for(call.type(0)));
  const auto format = number_format(call);
  if (!format) return plan::literal(TypeId::String, {});
  return call.rows({number}, TypeId::String, [format, scale = number->type.scale()](Int128 unscaled, Arena& arena) {
    return arena.copy(format->print(unscaled, scale));
  });
}

ExprPtr to_number(Call& call) {
  const auto format = number_format(call);
  if (!format) return plan::literal(TypeId::Decimal, {});
  const bool tries = call.name().starts_with("try_");
  return call.rows(
      {call.as(0, TypeId::String)}, DataType::decimal(format->precision(), format->scale()),
      [format, tries, shown = call.text(1)](Text text) {
        const std::optional<Int128> number = format->read(text);
        if (number || tries) return number;
        throw Error(
            ErrorKind::IllegalArgument, "INVALID_FORMAT.MISMATCH_INPUT",
            fmt::format("The format is invalid: {}. The input \"STRING\" {} does not match the format.", shown, text));
      },
      tries ? Nullable : MayFail);
}

constexpr Function functions[] = {
    {"format_number", 2, 2, format_number}, {"format_string, printf", 1, any_number, format_string},
    {"to_char, to_varchar", 2, 2, to_char}, {"to_number", 2, 2, to_number},
    {"try_to_number", 2, 2, to_number},
};

}  // namespace

const Family formatting_family{"Formatting", functions};

}  // namespace firesteel::functions
