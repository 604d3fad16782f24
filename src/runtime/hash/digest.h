#pragma once

#include <cstdint>
#include <string_view>

#include "common/arena.h"

namespace firesteel::runtime {

enum class DigestKind : uint8_t { Md5, Sha1, Sha224, Sha256, Sha384, Sha512 };

// The digest's bytes. `encode_hex` makes the usual text of them.
std::string_view digest(DigestKind kind, std::string_view bytes, Arena& arena);

// RFC 2104.
std::string_view hmac(DigestKind kind, std::string_view key, std::string_view message, Arena& arena);

uint32_t crc32(std::string_view bytes, uint32_t seed = 0);
uint32_t adler32(std::string_view bytes, uint32_t seed = 1);

}  // namespace firesteel::runtime
