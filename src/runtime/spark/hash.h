#pragma once

// The hash functions behind hash() and xxhash64(). A number is hashed as its little-endian bytes.

#include <cstdint>
#include <string_view>

namespace firesteel::runtime::spark {

// MurmurHash3 for x86, as Scala's library has it.
uint32_t standard_murmur3(std::string_view bytes, uint32_t seed);
// Spark's variant, which mixes each byte after the last whole word as a signed word of its own.
uint32_t murmur3(std::string_view bytes, uint32_t seed);
uint64_t xxhash64(std::string_view bytes, uint64_t seed);

}  // namespace firesteel::runtime::spark
