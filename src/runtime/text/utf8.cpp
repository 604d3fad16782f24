#include "runtime/text/utf8.h"

#include <unicode/utf8.h>

#include <algorithm>

namespace firesteel::runtime {

Utf8Prefix first_utf8_sequence(std::string_view bytes) {
  const auto available = static_cast<int32_t>(std::min<size_t>(bytes.size(), 4));
  int32_t size = 0;
  UChar32 c = 0;
  U8_NEXT(bytes.data(), size, available, c);  // NOLINT(bugprone-inc-dec-in-conditions)
  return {static_cast<size_t>(size), c >= 0};
}

bool is_valid_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view block = bytes.substr(0, 16);
    const Utf8Prefix next = is_ascii(block) ? Utf8Prefix{block.size(), true} : first_utf8_sequence(bytes);
    if (!next.valid) return false;
    bytes.remove_prefix(next.size);
  }
  return true;
}

size_t count_continuation_bytes(std::string_view text) {
  size_t count = 0;
  for (const char byte : text) count += is_continuation_byte(byte) ? 1 : 0;
  return count;
}

size_t skip_code_points(std::string_view text, size_t count) {
  size_t offset = 0;
  while (count > 0) {
    if (offset >= text.size()) return std::string_view::npos;
    if (count >= 8 && text.size() - offset >= 8 && is_ascii({text.data() + offset, 8})) {
      offset += 8;
      count -= 8;
    } else {
      offset += sequence_size(text[offset]);
      --count;
    }
  }
  return offset;
}

size_t skip_code_points_back(std::string_view text, size_t count) {
  size_t offset = text.size();
  for (; count > 0; --count) {
    if (offset == 0) return std::string_view::npos;
    offset = previous_offset(text, offset);
  }
  return offset;
}

}  // namespace firesteel::runtime
