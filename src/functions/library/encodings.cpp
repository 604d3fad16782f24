#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/names.h"
#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/number/integer_text.h"
#include "runtime/spark/java_text.h"
#include "runtime/text/ascii.h"
#include "runtime/text/binary_text.h"
#include "runtime/text/case_mapping.h"

namespace firesteel::functions {
namespace {

using runtime::Base64Alphabet;
using runtime::TextBuilder;
using Text = std::string_view;

Text unsigned_text(uint64_t value, int base, Arena& arena) {
  TextBuilder out(arena);
  runtime::append_unsigned(out, value, base);
  return runtime::to_ascii_upper(out.view(), arena);
}

ExprPtr bytes_of(const Call& call) { return call.type(0).is(TypeId::Binary) ? call[0] : call.as(0, TypeId::String); }

Text bin(int64_t value, Arena& arena) { return unsigned_text(value, 2, arena); }

ExprPtr hex(Call& call) {
  if (call.type(0).is_numeric())
    return call.rows([](int64_t value, Arena& arena) { return unsigned_text(value, 16, arena); });
  return call.rows({bytes_of(call)}, TypeId::String,
                   [](Text text, Arena& arena) { return runtime::encode_hex(text, arena, runtime::upper_hex_digits); });
}

std::optional<Bytes> unhex(Text text, Arena& arena) {
  const std::optional<Text> bytes =
      runtime::decode_hex(text.size() % 2 == 0 ? text : arena.copy("0" + std::string(text)), arena);
  return bytes ? std::optional(Bytes{*bytes}) : std::nullopt;
}

// Reads as many digits as there are. The number is unsigned, unless the new base is negative.
ExprPtr conv(Call& call) {
  return call.rows(
      [ansi = call.ansi()](Text text, int32_t from, int32_t to, Arena& arena) -> std::optional<Text> {
        const int64_t base = std::abs(int64_t{to});
        text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
        if (from < 2 || from > 36 || base < 2 || base > 36 || text.empty()) return std::nullopt;
        const bool negative = text.starts_with('-');
        uint64_t value = 0;
        if (std::from_chars(text.begin() + (negative ? 1 : 0), text.end(), value, from).ec ==
            std::errc::result_out_of_range) {
          if (ansi) throw_overflow();
          value = UINT64_MAX;
        }
        const bool is_huge = value > INT64_MAX;
        if (to > 0) return unsigned_text(!negative ? value : is_huge ? UINT64_MAX : -value, to, arena);
        const Text digits = unsigned_text(is_huge ? -value : value, static_cast<int>(base), arena);
        return negative || is_huge ? arena.copy("-" + std::string(digits)) : digits;
      },
      Nullable | (call.ansi() ? MayFail : 0));
}

Text base64(Bytes bytes, Arena& arena) {
  constexpr size_t line_size = 76;
  const Text digits = runtime::encode_base64(bytes, Base64Alphabet::Standard, arena);
  TextBuilder out(arena, digits.size());
  for (size_t at = 0; at < digits.size(); at += line_size) {
    if (at > 0) out.append("\r\n");
    out.append(digits.substr(at, line_size));
  }
  return out.view();
}

// As Java's MIME decoder, which passes over foreign characters but is strict about the end.
Bytes unbase64(Text text, Arena& arena) {
  const auto is_digit = [](char c) { return runtime::base64_digit_value(c, Base64Alphabet::Standard) >= 0; };
  const Text body = text.substr(0, text.find('='));
  const Text padding = text.substr(body.size());
  const auto left_over = std::ranges::count_if(body, is_digit) % 4;
  if (left_over == 1) throw Error(ErrorKind::IllegalArgument, "", "Last unit does not have enough valid bits");
  if (!padding.empty() &&
      (left_over == 0 || (left_over == 2 && !padding.starts_with("==")) || std::ranges::any_of(padding, is_digit))) {
    throw Error(ErrorKind::IllegalArgument, "", "Input byte array has wrong 4-byte ending unit");
  }
  return {runtime::decode_base64_digits(body, Base64Alphabet::Standard, arena)};
}

// Allows only white space between the digits, and padding that fits.
std::optional<Bytes> strict_unbase64(Text text, Arena& arena) {
  std::string digits(text);
  std::erase_if(digits, runtime::is_ascii_space);
  const size_t size = digits.find_last_not_of('=') + 1;
  const size_t padding = digits.size() - size;
  const auto is_digit = [](char c) { return runtime::base64_digit_value(c, Base64Alphabet::Standard) >= 0; };
  if (!std::ranges::all_of(Text(digits).substr(0, size), is_digit) || size % 4 == 1 ||
      (padding > 0 && padding != (4 - size % 4) % 4))
    return std::nullopt;
  return Bytes{runtime::decode_base64_digits(digits, Base64Alphabet::Standard, arena)};
}

Error malformed_coding(Text function, Text charset) {
  return {ErrorKind::Runtime, "MALFORMED_CHARACTER_CODING",
          fmt::format("Invalid value found when performing `{}` with {}", function, charset)};
}

// For a charset of one byte a character, the last that it has. Nothing for UTF-8.
std::optional<char32_t> last_character(Text function, Text charset) {
  const auto is = [charset](Text name) { return runtime::equals_ignoring_ascii_case(charset, name); };
  if (is("utf-8")) return std::nullopt;
  if (is("us-ascii") || is("iso-8859-1")) return is("us-ascii") ? 0x7F : 0xFF;
  if (is("utf-16") || is("utf-16be") || is("utf-16le") || is("utf-32"))
    throw unsupported(fmt::format("the charset {}", charset));
  throw Error(
      ErrorKind::IllegalArgument, "INVALID_PARAMETER_VALUE.CHARSET",
      fmt::format("The value of parameter(s) `charset` in `{}` is invalid: expects one of the iso-8859-1, us-ascii, "
                  "utf-16, utf-16be, utf-16le, utf-32, utf-8, but got {}.",
                  function, charset));
}

Bytes encode(Text text, Text charset, Arena& arena) {
  const std::optional<char32_t> last = last_character("encode", charset);
  if (!last) return {text};
  TextBuilder out(arena, text.size());
  for (const char32_t c : runtime::CodePoints(text)) {
    if (c > *last) throw malformed_coding("encode", charset);
    out.append(static_cast<char>(c));
  }
  return {out.view()};
}

Text decode_bytes(Bytes bytes, Text charset, Arena& arena) {
  const std::optional<char32_t> last = last_character("decode", charset);
  if (!last ? !runtime::is_valid_utf8(bytes) : *last < 0x80 && !runtime::is_ascii(bytes))
    throw malformed_coding("decode", charset);
  if (!last) return {bytes.data(), bytes.size()};
  TextBuilder out(arena, bytes.size());
  for (const char byte : bytes) out.append_code_point(static_cast<uint8_t>(byte));
  return out.view();
}

// With more than two arguments, this is a CASE whose comparisons take nulls for equal.
ExprPtr decode(Call& call) {
  if (call.size() == 2) return call.rows(as_lambda<decode_bytes>, Nullable | MayFail);
  Exprs branches;
  for (size_t i = 1; i < call.size(); ++i)
    branches.push_back(i % 2 == 1 && i + 1 < call.size() ? call.invoke("<=>", {call[0], call[i]}) : call[i]);
  return call.invoke("when", branches);
}

ExprPtr is_valid_utf8(Call& call) {
  return call.rows({bytes_of(call)}, TypeId::Boolean, as_lambda<runtime::is_valid_utf8>, Nullable);
}

ExprPtr to_binary(Call& call) {
  const Value given = call.size() == 2 ? call.constant(1, TypeId::String) : Value{std::string("hex")};
  const std::string format = given.is_null() ? "" : ascii_lower(given.text());
  const bool tries = call.name() == "try_to_binary";
  const bool is_known = format == "hex" || format == "base64" || format == "utf-8" || format == "utf8";
  if (!is_known && !tries && !given.is_null()) {
    throw call.mismatch(
        "INVALID_ARG_VALUE",
        fmt::format("The `fmt` value must be one of 'hex', 'utf-8', 'utf8' or 'base64', but got '{}'.", given.text()));
  }
  if (!is_known) return plan::literal(TypeId::Binary, {});
  return call.rows(
      [format, tries](Text text, Arena& arena) -> std::optional<Bytes> {
        if (format.starts_with("utf")) return Bytes{text};
        const std::optional<Bytes> bytes = format == "hex" ? unhex(text, arena) : strict_unbase64(text, arena);
        if (bytes || tries) return bytes;
        throw Error(ErrorKind::IllegalArgument, "CONVERSION_INVALID_INPUT",
                    fmt::format("The value '{}' ('{}') cannot be converted to \"BINARY\" because it is malformed. Use "
                                "`try_to_binary` to tolerate malformed input and return NULL instead.",
                                text, ascii_upper(format)));
      },
      (format != "base64" || tries ? Nullable : 0) | (tries ? 0 : MayFail));
}

Text quote(Text text, Arena& arena) {
  TextBuilder out(arena, text.size() + 2);
  out.append('\'');
  for (const char c : text) c == '\'' ? out.append("\\'") : out.append(c);
  out.append('\'');
  return out.view();
}

constexpr Text base32_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

Text to_base32(Bytes bytes, Arena& arena) {
  TextBuilder out(arena);
  for (size_t bit = 0; bit < 8 * bytes.size(); bit += 5) {
    const auto byte_at = [&](size_t index) { return index < bytes.size() ? static_cast<uint8_t>(bytes[index]) : 0; };
    out.append(base32_digits[((byte_at(bit / 8) << 8 | byte_at(bit / 8 + 1)) >> (11 - bit % 8)) & 31]);
  }
  out.append_repeated('=', -out.size() % 8);
  return out.view();
}

// Passes over foreign characters.
Bytes from_base32(Text text, Arena& arena) {
  TextBuilder out(arena);
  uint32_t pending = 0;
  size_t bits = 0;
  for (const char c : text.substr(0, text.find('='))) {
    const size_t value = base32_digits.find(runtime::to_ascii_upper(c));
    if (value == Text::npos) continue;
    pending = pending << 5 | value;
    bits += 5;
    if (bits % 8 < 5) out.append(static_cast<char>(pending >> (bits % 8)));
  }
  if (bits % 8 >= 5) throw unsupported("from_base32 of a text that ends in the middle of a byte");
  return {out.view()};
}

ExprPtr repair_utf8(Call& call) {
  return call.rows(
      {bytes_of(call)}, TypeId::String,
      [name = call.name()](Text bytes, Arena& arena) -> std::optional<Text> {
        if (runtime::is_valid_utf8(bytes)) return bytes;
        if (name == "make_valid_utf8") return runtime::spark::with_replacement_characters(bytes, arena);
        if (name == "try_validate_utf8") return std::nullopt;
        throw Error(
            ErrorKind::IllegalArgument, "INVALID_UTF8_STRING",
            fmt::format("Invalid UTF8 byte sequence found in string: X'{}'.", runtime::encode_hex(bytes, arena)));
      },
      Nullable | (call.name() == "validate_utf8" ? MayFail : 0));
}

constexpr Function functions[] = {
    row_function<bin>("bin"),
    {"hex", 1, 1, hex},
    row_function<unhex, Nullable>("unhex"),
    {"conv", 3, 3, conv},
    row_function<base64>("base64"),
    row_function<unbase64, MayFail>("unbase64"),
    row_function<encode, Nullable | MayFail>("encode"),
    {"decode", 2, any_number, decode},
    {"is_valid_utf8", 1, 1, is_valid_utf8},
    {"to_binary", 1, 2, to_binary},
    {"try_to_binary", 1, 2, to_binary},
    row_function<quote, Nullable>("quote"),
    row_function<to_base32>("to_base32"),
    row_function<from_base32, MayFail>("from_base32"),
    {"validate_utf8", 1, 1, repair_utf8},
    {"try_validate_utf8", 1, 1, repair_utf8},
    {"make_valid_utf8", 1, 1, repair_utf8},
};

}  // namespace

const Family encoding_family{"Encodings", functions};

}  // namespace firesteel::functions
