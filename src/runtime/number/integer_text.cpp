#include "runtime/number/integer_text.h"

#include <charconv>

namespace firesteel::runtime {
namespace {

constexpr size_t max_decimal_size = 20;

}  // namespace

void append_integer(TextBuilder& out, int64_t value) {
  char* start = out.reserve(max_decimal_size);
  out.commit(std::to_chars(start, start + max_decimal_size, value).ptr - start);
}

void append_unsigned(TextBuilder& out, uint64_t value, int base) {
  char digits[64];
  out.append({digits, std::to_chars(digits, std::end(digits), value, base).ptr});
}

void append_zero_padded(TextBuilder& out, uint64_t value, size_t width) {
  char buffer[max_decimal_size];
  const std::string_view digits(buffer, std::to_chars(buffer, std::end(buffer), value).ptr);
  if (digits.size() < width) out.append_repeated('0', width - digits.size());
  out.append(digits);
}

}  // namespace firesteel::runtime
