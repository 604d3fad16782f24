#include "runtime/python/text/characters.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "runtime/text/unicode.h"

namespace firesteel::python {

using namespace runtime;

namespace {

constexpr UnicodeVersion oldest_version = 140;  // CPython 3.11

// Older characters whose case, category or numeric value a later version changed.
constexpr auto revised =
    std::to_array<char32_t>({0x019B, 0x0264, 0x0295, 0x10FC, 0x4E24, 0x4EAC, 0x4FE9, 0x5006, 0x62D0, 0x6D1E, 0x7695,
                             0x79ED, 0x920E, 0x94A9, 0xA7D3, 0xA7D5, 0xA7F2, 0xA7F3, 0xA7F4, 0xAB69, 0x1171E});

bool look_up_settled(char32_t c) {
  const std::optional<UnicodeVersion> age = unicode_age(c);
  return age && *age <= oldest_version && !std::ranges::binary_search(revised, c);
}

}  // namespace

bool is_settled(char32_t c) {
  if (c < revised.front()) return true;
  static const auto basic_plane = [] {
    std::bitset<0x10000> settled;
    for (char32_t each = 0; each < settled.size(); ++each) settled[each] = look_up_settled(each);
    return settled;
  }();
  return c < basic_plane.size() ? basic_plane[c] : look_up_settled(c);
}

bool are_all_settled(std::string_view text) {
  static_assert(first_doubtful_lead == (0xC0 | revised.front() >> 6));
  for (const char32_t c : CodePoints(text)) {
    if (!is_settled(c)) return false;
  }
  return true;
}

bool is_alpha(char32_t c) { return c < 0x80 ? is_ascii_letter(c) : is_letter(category_of(c)); }
bool is_alnum(char32_t c) { return is_alpha(c) || is_numeric(c); }
bool is_decimal(char32_t c) { return c < 0x80 ? is_ascii_digit(c) : numeric_type_of(c) == NumericType::Decimal; }
bool is_digit(char32_t c) { return is_decimal(c) || (c >= 0x80 && numeric_type_of(c) == NumericType::Digit); }
bool is_numeric(char32_t c) { return c < 0x80 ? is_ascii_digit(c) : numeric_type_of(c) != NumericType::None; }

bool is_printable(char32_t c) {
  const Category category = category_of(c);
  return c == U' ' || (category != Category::Cn && (category < Category::Zs || category > Category::Cs));
}

}  // namespace firesteel::python
