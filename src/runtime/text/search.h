#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

namespace firesteel::runtime {

// As string_view::find, but linear in the worst case. A match in UTF-8 always lies on character boundaries.
inline size_t find_bytes(std::string_view text, std::string_view needle, size_t from = 0) {
  constexpr size_t short_needle = 16;
  if (needle.size() <= short_needle || from > text.size()) return text.find(needle, from);
  const void* found = memmem(text.data() + from, text.size() - from, needle.data(), needle.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

}  // namespace firesteel::runtime
