#pragma once

// AES as Spark lays it out: the initialization vector, the cipher text, and for GCM the tag.

#include <optional>
#include <string_view>

#include "common/arena.h"

namespace firesteel::runtime::spark {

struct AesSettings {
  std::string_view key;
  std::string_view mode;
  std::string_view padding;
  std::string_view associated_data;
};

// Both throw Spark's errors. An empty `vector` asks for a random one.
std::string_view aes_encrypt(std::string_view bytes, const AesSettings& settings, std::string_view vector,
                             Arena& arena);
std::string_view aes_decrypt(std::string_view bytes, const AesSettings& settings, Arena& arena);

}  // namespace firesteel::runtime::spark
