#include "runtime/hash/digest.h"

// OpenSSL 3 would have us use EVP, which allocates for each digest: that costs more than hashing a short value.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <zlib.h>
#include <array>

#include "runtime/text/text_builder.h"
#include "runtime/text/window.h"

namespace firesteel::runtime {
namespace {

template <class State, auto start, auto update, auto finish, size_t size>
std::string_view run(std::string_view bytes, Arena& arena) {
  char* out = arena.allocate(size);
  State state;
  start(&state);
  update(&state, bytes.data(), bytes.size());
  finish(reinterpret_cast<unsigned char*>(out), &state);
  return {out, size};
}

// A message that fits one block with its padding needs none of the buffering. The digest is the state's first words.
template <class State, auto start, auto transform, size_t size, bool is_big_endian>
std::string_view run_once(std::string_view bytes, Arena& arena) {
  std::array<char, 64 + copy_slack> block;
  std::memset(copy_over(block.data(), bytes), 0, copy_slack);
  if (bytes.size() < copy_slack) std::memset(block.data() + copy_slack, 0, 64 - copy_slack);
  block[bytes.size()] = '\x80';
  const uint64_t bits = is_big_endian ? __builtin_bswap64(bytes.size() * 8) : bytes.size() * 8;
  std::memcpy(block.data() + 56, &bits, sizeof bits);
  State state;
  start(&state);
  transform(&state, reinterpret_cast<const unsigned char*>(block.data()));
  char* out = arena.allocate(size);
  for (size_t at = 0; at < size; at += 4) {
    const auto word = load_unaligned<uint32_t>(reinterpret_cast<const char*>(&state) + at);
    const uint32_t ordered = is_big_endian ? __builtin_bswap32(word) : word;
    std::memcpy(out + at, &ordered, sizeof ordered);
  }
  return {out, size};
}

// zlib takes a null pointer as a request for the initial value.
const Bytef* zlib_bytes(std::string_view bytes) {
  return reinterpret_cast<const Bytef*>(bytes.empty() ? "" : bytes.data());
}

}  // namespace

std::string_view digest(DigestKind kind, std::string_view bytes, Arena& arena) {
  if (bytes.size() < 56) {
    if (kind == DigestKind::Md5) return run_once<MD5_CTX, MD5_Init, MD5_Transform, 16, false>(bytes, arena);
    if (kind == DigestKind::Sha1) return run_once<SHA_CTX, SHA1_Init, SHA1_Transform, 20, true>(bytes, arena);
    if (kind == DigestKind::Sha256) return run_once<SHA256_CTX, SHA256_Init, SHA256_Transform, 32, true>(bytes, arena);
  }
  switch (kind) {
    case DigestKind::Md5: return run<MD5_CTX, MD5_Init, MD5_Update, MD5_Final, 16>(bytes, arena);
    case DigestKind::Sha1: return run<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final, 20>(bytes, arena);
    case DigestKind::Sha224: return run<SHA256_CTX, SHA224_Init, SHA224_Update, SHA224_Final, 28>(bytes, arena);
    case DigestKind::Sha256: return run<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final, 32>(bytes, arena);
    case DigestKind::Sha384: return run<SHA512_CTX, SHA384_Init, SHA384_Update, SHA384_Final, 48>(bytes, arena);
    case DigestKind::Sha512: return run<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final, 64>(bytes, arena);
  }
  __builtin_unreachable();
}

std::string_view hmac(DigestKind kind, std::string_view key, std::string_view message, Arena& arena) {
  const size_t block_size = kind >= DigestKind::Sha384 ? 128 : 64;
  const std::string_view secret = key.size() > block_size ? digest(kind, key, arena) : key;
  for (const char padding : {'\x36', '\x5c'}) {
    TextBuilder input(arena, block_size + message.size());
    for (const char byte : secret) input.append(static_cast<char>(byte ^ padding));
    input.append_repeated(padding, block_size - secret.size());
    input.append(message);
    message = digest(kind, input.view(), arena);
  }
  return message;
}

uint32_t crc32(std::string_view bytes, uint32_t seed) { return crc32_z(seed, zlib_bytes(bytes), bytes.size()); }
uint32_t adler32(std::string_view bytes, uint32_t seed) { return adler32_z(seed, zlib_bytes(bytes), bytes.size()); }

}  // namespace firesteel::runtime
