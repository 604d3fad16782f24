#pragma once

#include <cstdint>

#include "runtime/text/text_builder.h"

namespace firesteel::runtime {

void append_integer(TextBuilder& out, int64_t value);
// With lower-case letters, in a base from 2 to 36.
void append_unsigned(TextBuilder& out, uint64_t value, int base = 10);
// At least `width` decimal digits, with zeros in front.
void append_zero_padded(TextBuilder& out, uint64_t value, size_t width);

// For both, `value` must be below 100.
inline void write_two_digits(char* digits, uint32_t value) {
  digits[0] = static_cast<char>('0' + value / 10);
  digits[1] = static_cast<char>('0' + value % 10);
}
inline void append_two_digits(TextBuilder& out, uint32_t value) { write_two_digits(out.extend(2), value); }

// Right for the smallest integer too.
constexpr uint64_t magnitude(int64_t value) { return value < 0 ? -static_cast<uint64_t>(value) : value; }

}  // namespace firesteel::runtime
