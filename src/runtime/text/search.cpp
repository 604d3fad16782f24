#include "runtime/text/search.h"

#include <algorithm>

namespace firesteel::runtime {

size_t find_substring(std::string_view text, std::string_view needle, size_t from) {
  constexpr size_t none = std::string_view::npos;
  if (text.size() - from < needle.size()) return none;
  if (needle.size() > sizeof(ByteBlock)) {
    const void* found = memmem(text.data() + from, text.size() - from, needle.data(), needle.size());
    return found == nullptr ? none : static_cast<const char*>(found) - text.data();
  }
  // Only where the first and the last byte agree is the rest compared.
  const size_t last = needle.size() - 1;
  const size_t starts = text.size() - last;
  const auto is_at = [&](size_t at) { return std::memcmp(text.data() + at, needle.data(), last) == 0; };
  if (starts - from < sizeof(ByteBlock)) {
    for (size_t at = from; at < starts; ++at) {
      if (text[at] == needle[0] && text[at + last] == needle[last] && is_at(at)) return at;
    }
    return none;
  }
  for (size_t next = from; next < starts; next += sizeof(ByteBlock)) {
    const size_t block = std::min(next, starts - sizeof(ByteBlock));
    uint32_t candidates = bits_of((load_block(text.data() + block) == static_cast<uint8_t>(needle[0])) &
                                  (load_block(text.data() + block + last) == static_cast<uint8_t>(needle[last])));
    for (; candidates != 0; candidates &= candidates - 1) {
      if (const size_t at = block + std::countr_zero(candidates); is_at(at)) return at;
    }
  }
  return none;
}

}  // namespace firesteel::runtime
