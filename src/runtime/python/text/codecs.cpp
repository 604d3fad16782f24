// Between str and bytes: encodings, hexadecimal and Base64.

#include "runtime/python/text/codecs.h"

#include <algorithm>
#include <string>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"
#include "runtime/text/binary_text.h"
#include "runtime/text/text_builder.h"

namespace firesteel::python {

using namespace runtime;

namespace {

struct Encoding {
  char32_t highest;  // below the highest of all, each character is a byte

  static std::unique_ptr<Encoding> prepare(Context& context, std::string_view name) {
    std::string key(name);
    for (char& c : key) c = c == '_' ? '-' : to_ascii_lower(c);
    if (key == "utf-8" || key == "utf8") return std::make_unique<Encoding>(Encoding{max_code_point});
    if (key == "ascii" || key == "us-ascii") return std::make_unique<Encoding>(Encoding{0x7F});
    if (key == "latin-1" || key == "latin1" || key == "iso-8859-1" || key == "iso8859-1") {
      return std::make_unique<Encoding>(Encoding{0xFF});
    }
    return context.exit("an encoding other than UTF-8, ASCII and Latin-1");
  }
};

struct Errors {
  OnError action;

  static std::unique_ptr<Errors> prepare(Context& context, std::string_view name) {
    constexpr std::string_view names[] = {"strict", "ignore", "replace"};
    const auto* found = std::ranges::find(names, name);
    if (found == std::end(names)) return context.exit("an error handler other than strict, ignore and replace");
    return std::make_unique<Errors>(Errors{static_cast<OnError>(found - names)});
  }
};

Bytes encode(Context& context, Str text, Prepared<Encoding> encoding, Prepared<Errors> errors) {
  if (encoding->highest == max_code_point || classified(text).known_ascii) return {text.text};
  TextBuilder out(context.arena(), text.text.size());
  for (const char32_t c : CodePoints(text.text)) {
    if (c <= encoding->highest) {
      out.append(static_cast<char>(c));
    } else if (errors->action == OnError::Raise) {
      return context.raise(Raise::UnicodeEncodeError);
    } else if (errors->action == OnError::Replace) {
      out.append('?');
    }
  }
  return {out.view()};
}

Str decode(Context& context, Bytes bytes, Prepared<Encoding> encoding, Prepared<Errors> errors) {
  if (is_ascii(bytes.data)) return ascii_str(bytes.data);
  if (encoding->highest == max_code_point) return decode_utf8(context, bytes.data, errors->action);
  TextBuilder out(context.arena(), bytes.data.size() * 2);
  for (const uint8_t byte : bytes.data) {
    if (byte <= encoding->highest) {
      out.append_code_point(byte);
    } else if (errors->action == OnError::Raise) {
      return context.raise(Raise::UnicodeDecodeError);
    } else if (errors->action == OnError::Replace) {
      out.append_code_point(replacement_character);
    }
  }
  return {out.view()};
}

Bytes unchanged_bytes(Bytes bytes) { return bytes; }

Bytes bytes_of_ints(Context& context, Sequence sequence) {
  TextBuilder out(context.arena(), items_of(sequence).size());
  for (const Value item : items_of(sequence)) {
    if (!item.is(integer_kinds) || item.payload > 0xFF) return context.exit();
    out.append(static_cast<char>(item.payload));
  }
  return {out.view()};
}

Bytes int_to_bytes(Context& context, int64_t value, int64_t size, Str order, bool is_signed) {
  const bool big_endian = order.text == "big";
  if (size < 1 || (!big_endian && order.text != "little")) return context.exit();
  const int64_t rest = size > 8 ? value >> 63 : value >> (size * 8 - 1);
  if (is_signed ? rest != value >> 63 : value < 0 || rest > 1) return context.raise(Raise::OverflowError);
  char* bytes = context.allocate(size);
  for (int64_t i = 0; i < size; ++i, value >>= 8) bytes[big_endian ? size - 1 - i : i] = static_cast<char>(value);
  return {{bytes, static_cast<size_t>(size)}};
}

template <class Text>
Text to_hex(Context& context, Bytes bytes) {
  return make_text<Text>(encode_hex(bytes.data, context.arena()), true);
}

using StrOrBytes = OneOf<Kind::Str, Kind::Bytes>;

Bytes unhexlify(Context& context, StrOrBytes text) {
  const std::string_view digits = Str::from(text).text;
  if (const std::optional<std::string_view> bytes = decode_hex(digits, context.arena())) return {*bytes};
  return context.raise(text.is(Kind::Str) && !is_ascii(digits) ? Raise::ValueError : Raise::BinasciiError);
}

Bytes from_hex(Context& context, Str text) {
  if (const std::optional<std::string_view> bytes = decode_hex(text.text, context.arena())) return {*bytes};
  return std::ranges::any_of(text.text, is_ascii_space) ? context.exit() : context.raise(Raise::ValueError);
}

template <Base64Alphabet alphabet>
Bytes to_base64(Context& context, Bytes bytes) {
  return {encode_base64(bytes.data, alphabet, context.arena())};
}

template <Base64Alphabet alphabet>
Bytes from_base64(Context& context, StrOrBytes encoded) {
  const std::string_view text = Str::from(encoded).text;
  if (encoded.is(Kind::Str) && !is_ascii(text)) {
    return context.raise(Raise::ValueError, "string argument should contain only ASCII characters");
  }
  size_t digits = 0;
  size_t padding = 0;
  for (const char c : text) {
    const bool is_digit = base64_digit_value(c, alphabet) >= 0;
    // CPython's releases differ on digits after padding, and its URL-safe decoder takes both alphabets.
    if (is_digit ? padding > 0 : c == '+' || c == '/') return context.exit();
    digits += is_digit ? 1 : 0;
    padding += c == '=' ? 1 : 0;
  }
  if (digits % 4 == 1) return context.raise(Raise::BinasciiError);
  if (digits % 4 != 0 && digits % 4 + padding < 4) return context.raise(Raise::BinasciiError, "Incorrect padding");
  return {decode_base64_digits(text, alphabet, context.arena())};
}

}  // namespace

Str decode_utf8(Context& context, std::string_view bytes, OnError on_error) {
  if (is_valid_utf8(bytes)) return {bytes};
  if (on_error == OnError::Raise) return context.raise(Raise::UnicodeDecodeError);
  TextBuilder out(context.arena(), bytes.size());
  while (!bytes.empty()) {
    const Utf8Prefix next = first_utf8_sequence(bytes);
    if (next.valid) {
      out.append(bytes.substr(0, next.size));
    } else if (on_error == OnError::Replace) {
      out.append_code_point(replacement_character);
    }
    bytes.remove_prefix(next.size);
  }
  return {out.view()};
}

void declare_codecs(Table& table) {
  using enum Base64Alphabet;
  for (Entry* entry : {&table.method<encode>("str.encode(encoding='utf-8', errors='strict')"),
                       &table.method<decode>("bytes.decode(encoding='utf-8', errors='strict')"),
                       &table.function<encode>("bytes(source, encoding, errors='strict')"),
                       &table.function<decode>("str(object, encoding, errors='strict')")}) {
    entry->samples("encoding", "['utf-8', 'UTF8', 'ascii', 'latin_1']")
        .samples("errors", "['strict', 'ignore', 'replace']");
  }
  table.function<unchanged_bytes>("bytes(source=b'')");
  table.function<bytes_of_ints>("bytes(source)").samples("source", "[[], [0, 97, 255], (1, 256)]");
  table.method<int_to_bytes>("int.to_bytes(length=1, byteorder='big', *, signed=False)")
      .samples("length", "[1, 2, 4, 8, 9]")
      .samples("byteorder", "['big', 'little']");

  constexpr std::string_view hex_samples = "['', '00ff', 'C3a9', 'abc', 'zz', 'ab cd', 'éé']";
  table.method<to_hex<Str>>("bytes.hex()");
  table.function<from_hex>("bytes.fromhex(string, /)").rejects_none().samples("string", hex_samples);
  table.function<to_hex<Bytes>>("binascii.hexlify(data)").rejects_none();
  table.function<unhexlify>("binascii.unhexlify(hexstr, /)").rejects_none().samples("hexstr", hex_samples);

  table.function<to_base64<Standard>>("base64.b64encode(s)").rejects_none();
  table.function<to_base64<Standard>>("base64.standard_b64encode(s)").rejects_none();
  table.function<to_base64<UrlSafe>>("base64.urlsafe_b64encode(s)").rejects_none();
  for (Entry* entry : {&table.function<from_base64<Standard>>("base64.b64decode(s)"),
                       &table.function<from_base64<Standard>>("base64.standard_b64decode(s)"),
                       &table.function<from_base64<UrlSafe>>("base64.urlsafe_b64decode(s)")}) {
    entry->rejects_none().samples("s",
                                  R"(['', 'YQ==', b'YWI=', 'YW\nJj', 'YQ=', 'Y', 'YQ===', '-_+/', '-_-_', '=', 'é'])");
  }
}

}  // namespace firesteel::python
