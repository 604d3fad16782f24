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

}  // namespace firesteel::runtime
