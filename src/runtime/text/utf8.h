#pragma once

// Unless a function says otherwise, its text must be valid UTF-8. Offsets count bytes, and indexes code points.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace firesteel::runtime {

inline constexpr char32_t max_code_point = 0x10FFFF;
inline constexpr char32_t replacement_character = 0xFFFD;
inline constexpr uint64_t high_bit_of_each_byte = 0x8080808080808080;

constexpr bool is_surrogate(char32_t c) { return c - 0xD800 < 0x800; }
constexpr bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }

template <class Word>
Word load_unaligned(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Takes any bytes.
inline bool is_ascii(std::string_view text) {
  const char* bytes = text.data();
  const size_t size = text.size();
  uint64_t seen = 0;
  if (size >= 8) {
    seen = load_unaligned<uint64_t>(bytes + size - 8);
#pragma clang loop vectorize(disable) unroll(disable)  // Most text is short.
    for (size_t at = 0; at + 8 < size; at += 8) seen |= load_unaligned<uint64_t>(bytes + at);
  } else if (size >= 4) {
    seen = load_unaligned<uint32_t>(bytes) | load_unaligned<uint32_t>(bytes + size - 4);
  } else if (size > 0) {
    seen = static_cast<uint8_t>(bytes[0] | bytes[size / 2] | bytes[size - 1]);
  }
  return (seen & high_bit_of_each_byte) == 0;
}

bool is_valid_utf8(std::string_view bytes);

// The start of some bytes, which need not be valid: one character, or the longest prefix of one (at least a byte).
struct Utf8Prefix {
  size_t size;
  bool valid;
};
Utf8Prefix first_utf8_sequence(std::string_view bytes);

// The size of the character that starts with `lead`.
constexpr size_t sequence_size(char lead) {
  const auto byte = static_cast<uint8_t>(lead);
  return byte < 0x80 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

// Reads the character at `offset`, and moves past it.
inline char32_t decode_next(std::string_view text, size_t& offset) {
  const auto lead = static_cast<uint8_t>(text[offset++]);
  if (lead < 0x80) [[likely]]
    return lead;
  const size_t size = sequence_size(static_cast<char>(lead));
  char32_t c = lead & (0x7F >> size);
  for (size_t i = 1; i < size; ++i) c = (c << 6) | (text[offset++] & 0x3F);
  return c;
}

// The offset of the character that ends at `offset`.
inline size_t previous_offset(std::string_view text, size_t offset) {
  do --offset;
  while (is_continuation_byte(text[offset]));
  return offset;
}

// Reads the character that ends at `offset`, and moves before it.
inline char32_t decode_previous(std::string_view text, size_t& offset) {
  size_t start = offset = previous_offset(text, offset);
  return decode_next(text, start);
}

// Writes up to four bytes, and returns how many.
inline size_t encode_utf8(char32_t c, char* out) {
  if (c < 0x80) {
    out[0] = static_cast<char>(c);
    return 1;
  }
  const size_t size = c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
  for (size_t i = size - 1; i > 0; --i, c >>= 6) out[i] = static_cast<char>(0x80 | (c & 0x3F));
  out[0] = static_cast<char>((0xFF00 >> size) | c);
  return size;
}

size_t count_continuation_bytes(std::string_view text);

inline size_t count_code_points(std::string_view text) {
  return is_ascii(text) ? text.size() : text.size() - count_continuation_bytes(text);
}

// The offset after the first `count` characters, or npos if there are fewer.
size_t skip_code_points(std::string_view text, size_t count);
// The offset before the last `count` characters, or npos if there are fewer.
size_t skip_code_points_back(std::string_view text, size_t count);

// The size of the first `count` characters, or of all if there are fewer.
inline size_t prefix_size(std::string_view text, size_t count) {
  if (count >= text.size()) return text.size();
  if (is_ascii(text.substr(0, count))) return count;
  const size_t offset = skip_code_points(text, count);
  return offset == std::string_view::npos ? text.size() : offset;
}

// The size of the last `count` characters, or of all if there are fewer.
inline size_t suffix_size(std::string_view text, size_t count) {
  if (count >= text.size()) return text.size();
  if (is_ascii({text.data() + text.size() - count, count})) return count;
  const size_t offset = skip_code_points_back(text, count);
  return offset == std::string_view::npos ? text.size() : text.size() - offset;
}

// For range-based loops: `for (char32_t c : CodePoints(text))`.
class CodePoints {
 public:
  explicit CodePoints(std::string_view text) : text_(text) {}

  struct Iterator {
    std::string_view text;
    size_t offset;

    char32_t operator*() const {
      size_t at = offset;
      return decode_next(text, at);
    }
    void operator++() { offset += sequence_size(text[offset]); }
    bool operator!=(const Iterator& end) const { return offset < end.offset; }
  };
  Iterator begin() const { return {text_, 0}; }
  Iterator end() const { return {text_, text_.size()}; }

 private:
  std::string_view text_;
};

}  // namespace firesteel::runtime
