#pragma once

// The parts of Python's arithmetic that are too long to inline into kernels.

#include <cstdint>

#include "runtime/python/context.h"
#include "runtime/python/protocols.h"

namespace firesteel::python {

// Up to here every int is a float.
inline constexpr int64_t max_exact_in_float = int64_t{1} << 53;

inline bool is_exact_in_float(int64_t value) { return value >= -max_exact_in_float && value <= max_exact_in_float; }

// Exactly, with no rounding of an int.
Order order_of_numbers(Number a, Number b);
// `a / b`, rounded once. `b` is not zero.
double divide_large_ints(int64_t a, int64_t b);
// `b` is not zero.
double float_floor_divide(double a, double b);
double float_modulo(double a, double b);
double float_power(Context& context, double base, double exponent);
// `exponent` is not negative.
int64_t int_power(Context& context, int64_t base, int64_t exponent);
// round(x, digits), the slow way.
double round_by_digits(Context& context, double x, int64_t digits);
inline constexpr std::string_view digit_samples = "[0, 1, 2, 2, 3, 6, 17, 25, 400, -1, -2, -18, -30]";
// Raises or exits for a `value` that is not an int of 64 bits.
Failure float_is_no_int(Context& context, double value);

// int() of a float.
inline int64_t truncate_to_int(Context& context, double value) {
  constexpr double limit = 0x1p63;
  if (!(__builtin_fabs(value) < limit)) [[unlikely]] {
    float_is_no_int(context, value);
    if (!context.failed()) __builtin_unreachable();
    return 0;
  }
  return static_cast<int64_t>(value);
}

}  // namespace firesteel::python
