#pragma once

#include <algorithm>
#include <string_view>

namespace firesteel::runtime {

// Java compares UTF-16, in which the characters from U+E000 come after those beyond U+FFFF.
inline bool precedes_in_java(std::string_view a, std::string_view b) {
  const auto rank = [](unsigned char byte) { return byte == 0xEE || byte == 0xEF ? byte + 0x10 : byte; };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

}  // namespace firesteel::runtime
