#pragma once

// What every value can do, whatever its kind. Each of these may fail.

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "common/column.h"
#include "runtime/python/context.h"
#include "runtime/python/value.h"
#include "runtime/text/text_builder.h"
#include "runtime/text/utf8.h"
#include "runtime/text/window.h"

namespace firesteel::python {

enum class Order : int8_t { Less = -1, Equal = 0, Greater = 1, Unordered = 2 };

// Which of Spark's contracts converts a UDF's arguments and result.
enum class Contract : uint8_t { Pickle, Arrow, Pandas };

// How a kind behaves inside containers, text and columns. Where a hook that is needed is null, the row exits.
struct KindHooks {
  std::string_view name;        // the class as the snapshot names it: "int", "datetime.date"
  std::string_view error_name;  // the class as CPython's messages name it, if that differs: "_hashlib.HASH"
  std::optional<Kind> base;     // for isinstance
  std::string_view samples;     // a Python list of awkward values, for the fuzzer; modules need no import

  bool (*truth)(Value) = nullptr;  // null: always true
  void (*repr)(Context&, Value, runtime::TextBuilder& out) = nullptr;
  void (*str)(Context&, Value, runtime::TextBuilder& out) = nullptr;  // null: as repr
  void (*format)(Context&, Value, std::string_view spec, runtime::TextBuilder& out) = nullptr;
  // `other` is of any kind. If the two cannot be ordered: Unordered when `equality` is all that is asked, else raises.
  Order (*compare)(Context&, Value self, Value other, bool equality) = nullptr;
  // Any hash that equal values share. A number that equals an int or a float returns hash_of() that.
  uint64_t (*hash)(Context&, Value) = nullptr;
  // For the kinds that stand for a column type. A cell is the days, microseconds or unscaled decimal.
  Value (*from_cell)(Context&, const DataType&, Int128 cell) = nullptr;
  // Called only for a column type of this kind, or a DateTime in a date column. Returns nothing for null.
  std::optional<Int128> (*to_cell)(Context&, Value, const DataType&, Contract) = nullptr;
};

const KindHooks& hooks_of(Kind kind);

// As CPython's messages name the class of `value`.
std::string_view type_name(Value value);
bool is_true(Value value);
// Raises `type` with a message of the given parts.
Failure raise_with(Context& context, Raise type, std::initializer_list<std::string_view> parts);
// `a == b`.
bool equal(Context& context, Value a, Value b);
// As containers compare their items: identity counts as equality. Exits for two NaNs, whose identity is not kept.
bool same_or_equal(Context& context, Value a, Value b);
// For `<` and its relatives. `symbol` is the operator, for the TypeError.
Order compare(Context& context, Value a, Value b, std::string_view symbol);
// For dicts. Not Python's hash().
uint64_t hash_of(Context& context, Value value);

inline uint64_t mix_hashes(uint64_t a, uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a ^ 0xA0761D6478BD642F) * (b ^ 0xE7037ED1A0B428DB);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// All of up to 16 bytes, in two words that overlap. With the size, they tell the bytes from any others.
inline std::pair<uint64_t, uint64_t> short_words(const char* bytes, size_t size) {
  using runtime::load_unaligned;
  if (size >= 4) {
    const auto half = [&](size_t at) { return uint64_t{load_unaligned<uint32_t>(bytes + at)}; };
    const size_t inner = size >= 8 ? 4 : 0;
    return {half(0) << 32 | half(inner), half(size - 4) << 32 | half(size - 4 - inner)};
  }
  if (size == 0) return {};
  const auto byte = [&](size_t at) { return uint64_t{static_cast<uint8_t>(bytes[at])}; };
  return {byte(0) << 16 | byte(size / 2) << 8 | byte(size - 1), 0};
}

inline uint64_t hash_bytes(std::string_view bytes) {
  uint64_t hash = bytes.size();
  for (;; bytes.remove_prefix(16)) {
    const auto [first, second] = runtime::Window<16>(bytes).words();
    hash = mix_hashes(first, second ^ hash);
    if (bytes.size() <= 16) return hash;
  }
}

// Folds where one of them is a constant.
inline bool same_bytes(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  return a.size() > 16 ? a == b : short_words(a.data(), a.size()) == short_words(b.data(), b.size());
}

// Both go through the hooks. A container that is nested too deeply, or in itself, exits.
Str repr_of(Context& context, Value value);
Str str_of(Context& context, Value value);

}  // namespace firesteel::python
