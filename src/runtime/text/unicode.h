#pragma once

// Properties of characters, from ICU's tables.

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/arena.h"

namespace firesteel::runtime {

// General categories, in ICU's order.
enum class Category : uint8_t {
  Cn,
  Lu,
  Ll,
  Lt,
  Lm,
  Lo,
  Mn,
  Me,
  Mc,
  Nd,
  Nl,
  No,
  Zs,
  Zl,
  Zp,
  Cc,
  Cf,
  Co,
  Cs,
  Pd,
  Ps,
  Pe,
  Pc,
  Po,
  Sm,
  Sc,
  Sk,
  So,
  Pi,
  Pf,
};

Category category_of(char32_t c);
std::string_view category_name(Category category);
constexpr bool is_letter(Category category) { return category >= Category::Lu && category <= Category::Lo; }

enum class NumericType : uint8_t { None, Decimal, Digit, Numeric };

NumericType numeric_type_of(char32_t c);
// 0 to 9 for a decimal digit of any script, and -1 for anything else.
int decimal_digit_value(char32_t c);

bool is_lowercase(char32_t c);
bool is_uppercase(char32_t c);
bool is_cased(char32_t c);
bool is_case_ignorable(char32_t c);
bool is_identifier_start(char32_t c);     // XID_Start
bool is_identifier_continue(char32_t c);  // XID_Continue
int combining_class(char32_t c);

// A version of Unicode as major * 10 + minor: 151 is 15.1.
using UnicodeVersion = int;
// The version that added a character; nothing if it is unassigned.
std::optional<UnicodeVersion> unicode_age(char32_t c);

enum class NormalForm : uint8_t { Nfc, Nfd, Nfkc, Nfkd };

// May return `text` itself.
std::string_view normalize(std::string_view text, NormalForm form, Arena& arena);

}  // namespace firesteel::runtime
