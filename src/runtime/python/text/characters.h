#pragma once

// Characters as Python classifies them.

#include <string_view>

#include "runtime/text/ascii.h"
#include "runtime/text/utf8.h"
#include "runtime/text/window.h"

namespace firesteel::python {

// CPython, ICU and PCRE2 each carry their own version of Unicode. A character is settled if all versions from 14 on
// agree about it; a row that depends on the properties of any other must go to the interpreter.
bool is_settled(char32_t c);
bool are_all_settled(std::string_view text);

// The letters of western Europe have lower leads, and need no decoding.
inline constexpr uint8_t first_doubtful_lead = 0xC6;

inline bool is_settled(std::string_view text) {
  return runtime::are_all_below(text, first_doubtful_lead) || are_all_settled(text);
}

// Whether chr() makes of it something that a Str can hold.
constexpr bool is_character(int64_t code) {
  return code >= 0 && code <= runtime::max_code_point && !runtime::is_surrogate(code);
}

constexpr bool is_space(char32_t c) {
  if (c < 0x80) return c <= U' ' && (c >= 0x1C || runtime::is_ascii_space(c));
  return c == 0x85 || c == 0xA0 || c == 0x1680 || c - 0x2000 <= 0xA || c == 0x2028 || c == 0x2029 || c == 0x202F ||
         c == 0x205F || c == 0x3000;
}

constexpr bool is_line_break(char32_t c) {
  return c - U'\n' < 4 || c - 0x1C < 3 || c == 0x85 || c == 0x2028 || c == 0x2029;
}

bool is_alpha(char32_t c);
bool is_alnum(char32_t c);
bool is_decimal(char32_t c);
bool is_digit(char32_t c);
bool is_numeric(char32_t c);
bool is_printable(char32_t c);

}  // namespace firesteel::python
