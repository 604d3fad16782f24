#include "runtime/python/big_int.h"

#include <algorithm>
#include <bit>

#include "runtime/decimal/wide_integer.h"
#include "runtime/number/integer_text.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using Words = std::span<uint64_t>;

Words zeroed_words(Context& context, size_t count) {
  const Words words(context.allocate_array<uint64_t>(count), count);
  std::ranges::fill(words, 0);
  return words;
}

AnyInt int_from_words(Context& context, Words words) {
  while (words.size() > 1 && words.back() == 0) words = words.first(words.size() - 1);
  if (words.size() == 1 && words[0] <= INT64_MAX) return Value::integer(static_cast<int64_t>(words[0]));
  return Value::object(context.make<BigInt>(words));
}

void multiply_add(Words words, uint64_t factor, uint64_t addend) {
  for (uint64_t& word : words) {
    const UInt128 product = UInt128{word} * factor + addend;
    word = static_cast<uint64_t>(product);
    addend = static_cast<uint64_t>(product >> 64);
  }
}

int64_t modulo(Context& context, const BigInt& number, int64_t divisor) {
  if (divisor <= 0 || number.words.empty()) return context.exit();
  UInt128 rest = 0;
  for (size_t i = number.words.size(); i-- > 0;) rest = (rest << 64 | number.words[i]) % static_cast<uint64_t>(divisor);
  return static_cast<int64_t>(rest);
}

int64_t masked(Context& context, const BigInt& number, int64_t mask) {
  if (mask < 0 || number.words.empty()) return context.exit();
  return static_cast<int64_t>(number.words[0] & mask);
}

AnyInt shift_right(Context& context, const BigInt& number, int64_t by) {
  if (by < 0 || number.words.empty()) return context.exit();
  const auto word_at = [&](uint64_t index) { return index < number.words.size() ? number.words[index] : 0; };
  const Words words = zeroed_words(context, number.words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const uint64_t from = i + by / 64;
    words[i] = static_cast<uint64_t>((UInt128{word_at(from + 1)} << 64 | word_at(from)) >> (by % 64));
  }
  return int_from_words(context, words);
}

AnyInt absolute(Context& context, const BigInt& number) { return shift_right(context, number, 0); }

AnyInt int_from_bytes(Context& context, Bytes bytes, Str order, bool is_signed) {
  const std::string_view data = bytes.data;
  const bool big_endian = order.text == "big";
  constexpr size_t max_size = 256;
  if ((!big_endian && order.text != "little") || data.size() > (is_signed ? 8 : max_size)) return context.exit();
  const Words words = zeroed_words(context, data.size() / 8 + 1);
  for (size_t i = 0; i < data.size(); ++i) {
    words[i / 8] |= uint64_t{static_cast<uint8_t>(data[big_endian ? data.size() - 1 - i : i])} << (i % 8 * 8);
  }
  if (!is_signed || data.empty()) return int_from_words(context, words);
  const size_t unused_bits = 64 - data.size() * 8;
  return Value::integer(static_cast<int64_t>(words[0] << unused_bits) >> unused_bits);
}

// Divides the words in place.
void append_words(Words words, TextBuilder& out) {
  constexpr uint64_t chunk = powers_of_ten<int64_t>[18];
  UInt128 rest = 0;
  for (size_t i = words.size(); i-- > 0; rest %= chunk) {
    rest = rest << 64 | words[i];
    words[i] = static_cast<uint64_t>(rest / chunk);
  }
  const bool has_more = std::ranges::any_of(words, [](uint64_t word) { return word != 0; });
  if (has_more) append_words(words, out);
  append_zero_padded(out, static_cast<uint64_t>(rest), has_more ? 18 : 1);
}

void append_big_int(Context& context, Value value, TextBuilder& out) {
  const Words words = zeroed_words(context, value.as<BigInt>().words.size());
  if (words.empty()) context.exit();
  std::ranges::copy(value.as<BigInt>().words, words.begin());
  append_words(words, out);
}

}  // namespace

AnyInt big_int_from_digits(Context& context, std::string_view digits, int64_t base) {
  const Words words = zeroed_words(context, digits.size() * std::bit_width(static_cast<uint64_t>(base - 1)) / 64 + 1);
  uint64_t factor = 1;
  uint64_t chunk = 0;
  for (const char digit : digits) {
    if (digit == '_') continue;
    factor *= base;
    chunk = chunk * base + digit_value(digit);
    if (factor > UINT64_MAX / 36) multiply_add(words, std::exchange(factor, 1), std::exchange(chunk, 0));
  }
  multiply_add(words, factor, chunk);
  return int_from_words(context, words);
}

void declare_big_ints(Table& table) {
  table.kind(Kind::BigInt) = {.name = "int",
                              .base = Kind::Int,
                              .samples = "[int('8' + '0' * 15, 16), int('fedcba9876543210' * 4, 16)]",
                              .repr = append_big_int};
  table.function<modulo>("operator.mod(a, b, /)");
  table.function<masked>("operator.and_(a, b, /)");
  table.function<shift_right>("operator.rshift(a, b, /)");
  table.function<absolute>("abs(x, /)");
  table.function<int_from_bytes>("int.from_bytes(bytes, byteorder='big', *, signed=False)")
      .samples("byteorder", "['big', 'little']");
}

}  // namespace firesteel::python
