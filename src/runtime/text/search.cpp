#include "runtime/text/search.h"
#include "runtime/text/window.h"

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
  for (size_t block = from; block < starts; block += 64) {
    uint64_t candidates = Window<64>(after(text, block)).equal_to(needle[0]) &
                          Window<64>(after(text, block + last)).equal_to(needle[last]);
    for (; candidates != 0; candidates &= candidates - 1) {
      if (const size_t at = block + std::countr_zero(candidates); is_at(at)) return at;
    }
  }
  return none;
}

}  // namespace firesteel::runtime
