#include "runtime/spark/hash.h"

#include <array>
#include <bit>

#include "runtime/text/utf8.h"

namespace firesteel::runtime::spark {
namespace {

template <class Word>
Word take_word(std::string_view& bytes) {
  const Word word = load_unaligned<Word>(&bytes.front());
  bytes.remove_prefix(sizeof word);
  return word;
}

uint32_t scramble(uint32_t word) { return std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593; }
uint32_t mix_word(uint32_t hash, uint32_t word) { return std::rotl(hash ^ scramble(word), 13) * 5 + 0xe6546b64; }

uint32_t finish_murmur3(uint32_t hash, size_t size) {
  hash ^= static_cast<uint32_t>(size);
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return hash ^ (hash >> 16);
}

constexpr uint64_t prime1 = 0x9E3779B185EBCA87;
constexpr uint64_t prime2 = 0xC2B2AE3D27D4EB4F;
constexpr uint64_t prime3 = 0x165667B19E3779F9;
constexpr uint64_t prime4 = 0x85EBCA77C2B2AE63;
constexpr uint64_t prime5 = 0x27D4EB2F165667C5;

uint64_t mix_lane(uint64_t lane, uint64_t word) { return std::rotl(lane + word * prime2, 31) * prime1; }

uint64_t take_stripes(std::string_view& bytes, uint64_t seed) {
  std::array<uint64_t, 4> lanes = {seed + prime1 + prime2, seed + prime2, seed, seed - prime1};
  while (bytes.size() >= sizeof lanes) {
    for (uint64_t& lane : lanes) lane = mix_lane(lane, take_word<uint64_t>(bytes));
  }
  uint64_t hash = std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) + std::rotl(lanes[3], 18);
  for (const uint64_t lane : lanes) hash = (hash ^ mix_lane(0, lane)) * prime1 + prime4;
  return hash;
}

}  // namespace

uint32_t standard_murmur3(std::string_view bytes, uint32_t seed) {
  const size_t size = bytes.size();
  while (bytes.size() >= 4) seed = mix_word(seed, take_word<uint32_t>(bytes));
  uint32_t tail = 0;
  for (size_t i = 0; i < bytes.size(); ++i) tail |= uint32_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  return finish_murmur3(seed ^ scramble(tail), size);
}

uint32_t murmur3(std::string_view bytes, uint32_t seed) {
  const size_t size = bytes.size();
  while (bytes.size() >= 4) seed = mix_word(seed, take_word<uint32_t>(bytes));
  for (const char byte : bytes) seed = mix_word(seed, static_cast<uint32_t>(static_cast<int8_t>(byte)));
  return finish_murmur3(seed, size);
}

uint64_t xxhash64(std::string_view bytes, uint64_t seed) {
  const size_t size = bytes.size();
  uint64_t hash = (size >= 32 ? take_stripes(bytes, seed) : seed + prime5) + size;
  while (bytes.size() >= 8) hash = std::rotl(hash ^ mix_lane(0, take_word<uint64_t>(bytes)), 27) * prime1 + prime4;
  if (bytes.size() >= 4) hash = std::rotl(hash ^ (take_word<uint32_t>(bytes) * prime1), 23) * prime2 + prime3;
  for (const char byte : bytes) hash = std::rotl(hash ^ (static_cast<uint8_t>(byte) * prime5), 11) * prime1;
  hash = (hash ^ (hash >> 33)) * prime2;
  hash = (hash ^ (hash >> 29)) * prime3;
  return hash ^ (hash >> 32);
}

}  // namespace firesteel::runtime::spark
