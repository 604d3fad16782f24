#pragma once

// What every value can do, whatever its kind. Each of these may fail.

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/column.h"
#include "runtime/python/context.h"
#include "runtime/python/value.h"
#include "runtime/text/text_builder.h"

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
// `a == b`.
bool equal(Context& context, Value a, Value b);
// As containers compare their items: identity counts as equality. Exits for two NaNs, whose identity is not kept.
bool same_or_equal(Context& context, Value a, Value b);
// For `<` and its relatives. `symbol` is the operator, for the TypeError.
Order compare(Context& context, Value a, Value b, std::string_view symbol);
// For dicts. Not Python's hash().
uint64_t hash_of(Context& context, Value value);

// Both go through the hooks. A container that is nested too deeply, or in itself, exits.
Str repr_of(Context& context, Value value);
Str str_of(Context& context, Value value);

}  // namespace firesteel::python
