#pragma once

#include <string_view>

#include "runtime/text/window.h"

namespace firesteel::runtime {

// For text of only ASCII and the letters of Latin-1, whose cases differ in one bit. Returns whether it was such.
// Spoils `copy_slack` bytes past the end of `out`.
template <bool to_upper>
[[gnu::always_inline]] inline bool map_western(std::string_view text, char* out) {
  using Block = Window<copy_slack>;
  constexpr uint8_t first_ascii = to_upper ? 'a' : 'A';
  constexpr uint8_t first_latin = to_upper ? 0xA0 : 0x80;  // the second byte of à or À
  constexpr uint8_t sign = to_upper ? 0xB7 : 0x97;         // and of ÷ or ×, which lie among the letters
  uint64_t others = 0;
  for (size_t at = 0; at < text.size(); at += copy_slack) {
    const Block block(after(text, at));
    const Block::Bytes& bytes = block.bytes();
    const auto flips = (bytes - first_ascii < 26) | ((bytes - first_latin < 31) & (bytes != sign));
    const Block::Bytes mapped = bytes ^ (__builtin_convertvector(flips, Block::Bytes) & 0x20);
    std::memcpy(out + at, &mapped, sizeof mapped);
    others |= block.where(((bytes >= 0xC0) & (bytes != 0xC3)) | ((bytes | 0x20) == 0xBF));  // The last are ß and ÿ.
  }
  return others == 0;
}

}  // namespace firesteel::runtime
