#pragma once

// Bytes written as text.

#include <optional>
#include <string_view>

#include "common/arena.h"
#include "runtime/text/text_builder.h"

namespace firesteel::runtime {

inline constexpr std::string_view lower_hex_digits = "0123456789abcdef";
inline constexpr std::string_view upper_hex_digits = "0123456789ABCDEF";

std::string_view encode_hex(std::string_view bytes, Arena& arena, std::string_view digits = lower_hex_digits);
// "[61 62]"
void append_spaced_hex(TextBuilder& out, std::string_view bytes);
// Nothing unless `text` is pairs of hexadecimal digits.
std::optional<std::string_view> decode_hex(std::string_view text, Arena& arena);

enum class Base64Alphabet : uint8_t { Standard, UrlSafe };

// Padded, on one line.
std::string_view encode_base64(std::string_view bytes, Base64Alphabet alphabet, Arena& arena);
// 0 to 63, or -1 for a byte outside the alphabet.
int base64_digit_value(char digit, Base64Alphabet alphabet);
// Passes over bytes outside the alphabet, padding included, and drops bits that fill no byte. Dialects differ in what
// they reject, so that is the caller's to check.
std::string_view decode_base64_digits(std::string_view text, Base64Alphabet alphabet, Arena& arena);

}  // namespace firesteel::runtime
