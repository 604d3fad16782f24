#include "runtime/number/integer_text.h"

#include <bit>
#include <charconv>
#include <cstring>

#include "runtime/number/integer_digits.h"

namespace firesteel::runtime {
namespace {

constexpr uint64_t eight_digits = 100'000'000;

// At least `fewest` digits, from one to eight, of a `value` of at most eight. Spoils eight bytes, and returns the end.
// Halves, quarters and eighths are split off in the lanes of one word, so nothing branches on the number of digits.
char* write_digits(char* to, uint64_t value, size_t fewest) {
  const uint64_t halves = value / 10'000 | value % 10'000 << 32;
  const uint64_t hundreds = halves * 10'486 >> 20 & 0x7F0000007F;
  const uint64_t quarters = (halves - 100 * hundreds) << 16 | hundreds;
  const uint64_t tens = quarters * 103 >> 10 & 0x000F000F000F000F;
  const uint64_t digits = (quarters - 10 * tens) << 8 | tens;
  const int zeros = std::countr_zero(digits | uint64_t{1} << (64 - 8 * fewest)) / 8;
  const uint64_t text = (digits | 0x3030303030303030) >> (8 * zeros);
  std::memcpy(to, &text, sizeof text);
  return to + 8 - zeros;
}

}  // namespace

char* write_integer(char* to, int64_t value) {
  *to = '-';
  char* const digits = to + (value < 0 ? 1 : 0);
  const uint64_t size = magnitude(value);
  if (size < eight_digits) return write_digits(digits, size, 1);
  if (size >= eight_digits * eight_digits) return std::to_chars(to, to + max_decimal_size, value).ptr;
  return write_digits(write_digits(digits, size / eight_digits, 1), size % eight_digits, 8);
}

void append_integer(TextBuilder& out, int64_t value) {
  char* const start = out.reserve(max_decimal_size);
  out.commit(write_integer(start, value) - start);
}

void append_unsigned(TextBuilder& out, uint64_t value, int base) {
  char digits[64];
  out.append({digits, std::to_chars(digits, std::end(digits), value, base).ptr});
}

void append_zero_padded(TextBuilder& out, uint64_t value, size_t width) {
  if (value < eight_digits && width >= 1 && width <= 8) {
    char* const start = out.reserve(8);
    return out.commit(write_digits(start, value, width) - start);
  }
  char buffer[max_decimal_size];
  const std::string_view digits(buffer, std::to_chars(buffer, std::end(buffer), value).ptr);
  if (digits.size() < width) out.append_repeated('0', width - digits.size());
  out.append(digits);
}

}  // namespace firesteel::runtime
