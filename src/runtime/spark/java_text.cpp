#include "runtime/spark/java_text.h"

#include <algorithm>

#include "runtime/text/text_builder.h"

namespace firesteel::runtime::spark {

std::u16string to_utf16(std::string_view text) {
  std::u16string units;
  for (const char32_t c : CodePoints(text)) {
    if (c > 0xFFFF) units += static_cast<char16_t>(0xD800 + ((c - 0x10000) >> 10));
    units += static_cast<char16_t>(c > 0xFFFF ? 0xDC00 + (c & 0x3FF) : c);
  }
  return units;
}

size_t utf16_size(std::string_view text) {
  return count_code_points(text) + std::ranges::count_if(text, [](char byte) { return sequence_size(byte) == 4; });
}

std::string first_utf16_units(std::string_view text, size_t count) {
  size_t size = 0;
  for (size_t units = 0; size < text.size() && units < count; size += sequence_size(text[size])) {
    units += sequence_size(text[size]) == 4 ? 2 : 1;
    if (units > count) return std::string(text.substr(0, size)) + '?';
  }
  return std::string(text.substr(0, size));
}

std::string_view with_replacement_characters(std::string_view bytes, Arena& arena) {
  TextBuilder out(arena, bytes.size());
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto [size, valid] = first_utf8_sequence(rest);
    valid ? out.append(rest.substr(0, size)) : out.append_code_point(replacement_character);
    rest.remove_prefix(size);
  }
  return out.view();
}

}  // namespace firesteel::runtime::spark
