#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "runtime/text/window.h"

namespace firesteel::runtime {

// As string_view::find, but linear in the worst case. A match in UTF-8 always lies on character boundaries.
// Inline, so that a kernel gets a search for its own needle.
inline size_t find_bytes(std::string_view text, std::string_view needle, size_t from = 0) {
  constexpr size_t none = std::string_view::npos;
  constexpr size_t longest_compared = 16;
  if (from > text.size() || text.size() - from < needle.size()) return none;
  if (needle.empty()) return from;
  if (needle.size() == 1) return text.find(needle[0], from);
  if (needle.size() > longest_compared) {
    const void* found = memmem(text.data() + from, text.size() - from, needle.data(), needle.size());
    return found == nullptr ? none : static_cast<const char*>(found) - text.data();
  }
  // Only where the first and the last byte agree is the rest compared.
  const size_t last = needle.size() - 1;
  for (size_t block = from; block < text.size() - last; block += 64) {
    uint64_t candidates = Window<64>(after(text, block)).equal_to(needle[0]) &
                          Window<64>(after(text, block + last)).equal_to(needle[last]);
    for (; candidates != 0; candidates &= candidates - 1) {
      const size_t at = block + std::countr_zero(candidates);
      if (std::memcmp(text.data() + at, needle.data(), last) == 0) return at;
    }
  }
  return none;
}

}  // namespace firesteel::runtime
