#include "runtime/text/binary_text.h"

#include <algorithm>
#include <array>

#include "runtime/text/ascii.h"
#include "runtime/text/text_builder.h"

namespace firesteel::runtime {
namespace {

constexpr std::array<std::string_view, 2> base64_digits = {
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
};

constexpr auto base64_values = [] {
  std::array<std::array<int8_t, 256>, 2> values{};
  for (size_t alphabet = 0; alphabet < values.size(); ++alphabet) {
    values[alphabet].fill(-1);
    for (int8_t value = 0; value < 64; ++value) values[alphabet][base64_digits[alphabet][value]] = value;
  }
  return values;
}();

}  // namespace

std::string_view encode_hex(std::string_view bytes, Arena& arena, std::string_view digits) {
  TextBuilder out(arena, bytes.size() * 2);
  char* next = out.extend(bytes.size() * 2);
  // Four bytes at a time: each half byte is spread to a byte of its own, and those past nine are moved to the letters.
  constexpr uint64_t ones = 0x0101010101010101;
  const uint64_t to_letters = digits[10] - '0' - 10;
  for (; bytes.size() >= 4; bytes.remove_prefix(4), next += 8) {
    uint64_t word = load_unaligned<uint32_t>(bytes.begin());
    word = (word | word << 16) & 0x0000FFFF0000FFFF;
    word = (word | word << 8) & 0x00FF00FF00FF00FF;
    word = (word >> 4 | word << 8) & ones * 15;
    word += ones * '0' + ((word + ones * 6) >> 4 & ones) * to_letters;
    std::memcpy(next, &word, sizeof word);
  }
  for (const char byte : bytes) {
    *next++ = digits[static_cast<uint8_t>(byte) >> 4];
    *next++ = digits[byte & 15];
  }
  return out.view();
}

void append_spaced_hex(TextBuilder& out, std::string_view bytes) {
  out.append('[');
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i > 0) out.append(' ');
    out.append(encode_hex(bytes.substr(i, 1), out.arena(), upper_hex_digits));
  }
  out.append(']');
}

std::optional<std::string_view> decode_hex(std::string_view text, Arena& arena) {
  if (text.size() % 2 != 0) return std::nullopt;
  TextBuilder out(arena, text.size() / 2);
  for (size_t at = 0; at < text.size(); at += 2) {
    const int high = digit_value(text[at]);
    const int low = digit_value(text[at + 1]);
    if (high > 15 || low > 15) return std::nullopt;
    out.append(static_cast<char>(high * 16 + low));
  }
  return out.view();
}

std::string_view encode_base64(std::string_view bytes, Base64Alphabet alphabet, Arena& arena) {
  const std::string_view digits = base64_digits[static_cast<size_t>(alphabet)];
  TextBuilder out(arena, (bytes.size() + 2) / 3 * 4);
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t group = 0;
    for (size_t i = 0; i < 3; ++i) group = (group << 8) | (i < count ? static_cast<uint8_t>(bytes[at + i]) : 0);
    char* quad = out.extend(4);
    for (size_t i = 0; i < 4; ++i) quad[i] = i <= count ? digits[(group >> (18 - 6 * i)) & 63] : '=';
  }
  return out.view();
}

int base64_digit_value(char digit, Base64Alphabet alphabet) {
  return base64_values[static_cast<size_t>(alphabet)][static_cast<uint8_t>(digit)];
}

std::string_view decode_base64_digits(std::string_view text, Base64Alphabet alphabet, Arena& arena) {
  TextBuilder out(arena, text.size() / 4 * 3 + 2);
  uint32_t bits = 0;
  int bit_count = 0;
  for (const char digit : text) {
    const int value = base64_digit_value(digit, alphabet);
    if (value < 0) continue;
    bits = (bits << 6) | value;
    bit_count += 6;
    if (bit_count < 8) continue;
    bit_count -= 8;
    out.append(static_cast<char>(bits >> bit_count));
  }
  return out.view();
}

}  // namespace firesteel::runtime
