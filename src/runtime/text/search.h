#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace firesteel::runtime {

// Sixteen bytes that are compared at once.
using ByteBlock = uint8_t __attribute__((vector_size(16)));

inline ByteBlock load_block(const char* bytes) {
  ByteBlock block;
  std::memcpy(&block, bytes, sizeof block);
  return block;
}

// One bit for each byte of which a comparison holds.
inline uint32_t bits_of(auto comparison) {
  using Bits = bool __attribute__((ext_vector_type(16)));
  const Bits bits = __builtin_convertvector(comparison, Bits);
  uint16_t mask = 0;
  std::memcpy(&mask, &bits, sizeof mask);
  return mask;
}

// For a needle of at least two bytes.
size_t find_substring(std::string_view text, std::string_view needle, size_t from);

// As string_view::find, but linear in the worst case. A match in UTF-8 always lies on character boundaries.
inline size_t find_bytes(std::string_view text, std::string_view needle, size_t from = 0) {
  if (needle.size() == 1) return text.find(needle[0], from);
  if (from > text.size()) return std::string_view::npos;
  return needle.empty() ? from : find_substring(text, needle, from);
}

}  // namespace firesteel::runtime
