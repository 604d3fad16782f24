#pragma once

// Finds bytes sixteen at a time, and never reads outside the text.

#include <algorithm>

#include "runtime/text/byte_block.h"

namespace firesteel::formats {

inline constexpr size_t block_size = sizeof(runtime::ByteBlock);

// One bit for each of the 16 bytes from `at`, which lies in the text, of which `test` holds.
[[gnu::always_inline]] inline uint32_t mask_at(std::string_view text, const char* at, const auto& test) {
  const char* end = text.data() + text.size();
  if (end - at >= ptrdiff_t{block_size}) [[likely]]
    return runtime::bits_of(test(runtime::load_block(at)));
  if (text.size() >= block_size)
    return runtime::bits_of(test(runtime::load_block(end - block_size))) >> (block_size - (end - at));
  runtime::ByteBlock block{};
  std::copy(at, end, reinterpret_cast<char*>(&block));
  return runtime::bits_of(test(block)) & ((1U << (end - at)) - 1);
}

// The same for 64 bytes.
[[gnu::always_inline]] inline uint64_t wide_mask_at(std::string_view text, const char* at, const auto& test) {
  if (text.size() < block_size) return mask_at(text, at, test);
  const size_t last = text.size() - block_size;
  const size_t offset = at - text.data();
  const size_t first = std::min(offset, last);
  uint64_t mask = 0;
  for (size_t i = 0; i < 4; ++i) {
    const size_t from = std::min(first + i * block_size, last);
    mask |= uint64_t{runtime::bits_of(test(runtime::load_block(text.data() + from)))} << (from - first);
  }
  return mask >> (offset - first);
}

// The first such byte from `at` on, or else the end of the text.
[[gnu::always_inline]] inline const char* find_byte(std::string_view text, const char* at, const auto& test) {
  for (size_t offset = at - text.data(); offset < text.size(); offset += block_size) {
    if (const uint32_t found = mask_at(text, text.data() + offset, test))
      return text.data() + offset + std::countr_zero(found);
  }
  return text.data() + text.size();
}

// A test for any of the bytes.
inline auto is_any(auto... bytes) {
  return [... filled = runtime::ByteBlock{} + static_cast<uint8_t>(bytes)](runtime::ByteBlock block) {
    return ((block == filled) | ...);
  };
}

}  // namespace firesteel::formats
