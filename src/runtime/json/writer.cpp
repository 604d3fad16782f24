#include "runtime/json/writer.h"

#include "runtime/text/binary_text.h"
#include "runtime/text/window.h"

namespace firesteel::runtime {
namespace {

void append_unit(TextBuilder& out, char32_t unit, std::string_view digits) {
  out.append("\\u");
  for (int shift = 12; shift >= 0; shift -= 4) out.append(digits[(unit >> shift) & 15]);
}

void append_escape(TextBuilder& out, char32_t c, std::string_view digits) {
  switch (c) {
    case '"': return out.append("\\\"");
    case '\\': return out.append("\\\\");
    case '\b': return out.append("\\b");
    case '\f': return out.append("\\f");
    case '\n': return out.append("\\n");
    case '\r': return out.append("\\r");
    case '\t': return out.append("\\t");
    default: break;
  }
  if (c < 0x10000) return append_unit(out, c, digits);
  append_unit(out, 0xD800 + ((c - 0x10000) >> 10), digits);
  append_unit(out, 0xDC00 + (c & 0x3FF), digits);
}

}  // namespace

void append_json_string(TextBuilder& out, std::string_view text, JsonEscaping escaping) {
  const uint8_t last_plain = escaping.only_ascii ? '~' : 0xFF;
  out.append('"');
  for (size_t at = 0; at < text.size();) {
    const Window<copy_slack> window(after(text, at));
    const auto& bytes = window.bytes();
    const uint64_t special = window.where((bytes < ' ') | (bytes > last_plain) | (bytes == '"') | (bytes == '\\'));
    const size_t plain = std::countr_zero(special | ~window.all());
    std::memcpy(out.reserve(copy_slack), &bytes, copy_slack);
    out.commit(plain);
    at += plain;
    if (special != 0)
      append_escape(out, decode_next(text, at), escaping.upper_case ? upper_hex_digits : lower_hex_digits);
  }
  out.append('"');
}

}  // namespace firesteel::runtime
