#pragma once

// Unlike <cctype>, these ignore the locale and take any char or code point.

#include <cstdint>
#include <string_view>

namespace firesteel::runtime {

constexpr bool is_ascii_digit(char32_t c) { return c - U'0' < 10; }
constexpr bool is_ascii_lower(char32_t c) { return c - U'a' < 26; }
constexpr bool is_ascii_upper(char32_t c) { return c - U'A' < 26; }
constexpr bool is_ascii_letter(char32_t c) { return is_ascii_lower(c | 0x20); }
constexpr bool is_ascii_alnum(char32_t c) { return is_ascii_letter(c) || is_ascii_digit(c); }
// Space, \t, \n, \v, \f and \r.
constexpr bool is_ascii_space(char32_t c) { return c == U' ' || c - U'\t' < 5; }

constexpr char to_ascii_lower(char c) { return is_ascii_upper(c) ? static_cast<char>(c | 0x20) : c; }
constexpr char to_ascii_upper(char c) { return is_ascii_lower(c) ? static_cast<char>(c & ~0x20) : c; }

// 0 to 35 for a digit or a letter, and 36 for anything else.
constexpr int digit_value(char32_t c) {
  if (is_ascii_digit(c)) return static_cast<int>(c - U'0');
  return is_ascii_letter(c) ? static_cast<int>((c | 0x20) - U'a') + 10 : 36;
}

constexpr bool equals_ignoring_ascii_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (to_ascii_lower(a[i]) != to_ascii_lower(b[i])) return false;
  }
  return true;
}

}  // namespace firesteel::runtime
