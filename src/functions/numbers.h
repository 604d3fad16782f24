#pragma once

// Ranges of numeric types, and the errors for leaving them.

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/error.h"
#include "runtime/decimal/wide_integer.h"

namespace firesteel::functions {

// What a bad value leads to.
enum class EvalMode {
  Legacy,  // integers wrap around, and the rest is null
  Ansi,    // an error
  Try,     // null
};

// Ends the message of an error that only ANSI mode raises.
inline constexpr std::string_view ansi_hint =
    R"( If necessary set "spark.sql.ansi.enabled" to "false" to bypass this error.)";

// `alternative` is the try_ function to suggest, if there is one.
[[noreturn]] void throw_overflow(std::string_view alternative = "");

inline int64_t add_exactly(int64_t a, int64_t b) {
  if (__builtin_add_overflow(a, b, &a)) throw_overflow();
  return a;
}

inline int64_t multiply_exactly(int64_t a, int64_t b) {
  if (__builtin_mul_overflow(a, b, &a)) throw_overflow();
  return a;
}

inline int32_t narrow_exactly(int64_t value) {
  if (value != static_cast<int32_t>(value)) throw_overflow();
  return static_cast<int32_t>(value);
}

// As Java's (long) does: NaN is zero, and what is out of range is the nearest limit.
int64_t saturate_to_long(double value);

// Of a type that is stored as an integer of up to 64 bits.
struct IntegerRange {
  explicit IntegerRange(const DataType& type) : max(INT64_MAX >> (64 - 8 * cell_size(storage_of(type)))) {}
  int64_t min() const { return -max - 1; }
  bool holds(int64_t value) const { return value >= min() && value <= max; }

  int64_t max;
};

// Makes values of one decimal type.
class DecimalTarget {
 public:
  DecimalTarget(const DataType& type, EvalMode mode)
      : precision_(type.precision()), scale_(type.scale()), mode_(mode) {}

  int scale() const { return scale_; }
  // Rounds half up. Null or an error where the value has too many digits.
  std::optional<Int128> fit(Int128 unscaled, int64_t scale) const;
  std::optional<Int128> fit_wide(const runtime::Int256& unscaled, int64_t scale) const;
  std::optional<Int128> fit_double(double value) const;
  std::optional<Int128> out_of_range(std::string_view value) const;

 private:
  int precision_;
  int scale_;
  EvalMode mode_;
};

}  // namespace firesteel::functions
