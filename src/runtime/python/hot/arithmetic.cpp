// Operators on ints and floats. An int that leaves 64 bits exits.

#include <cmath>
#include <limits>

#include "runtime/python/numbers.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace hot {

using Bool = OneOf<Kind::Bool>;
using Float = OneOf<Kind::Float>;

constexpr int64_t smallest = std::numeric_limits<int64_t>::min();

int64_t add_ints(Context& context, int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) [[unlikely]]
    return context.exit();
  return sum;
}

int64_t subtract_ints(Context& context, int64_t a, int64_t b) {
  int64_t difference = 0;
  if (__builtin_sub_overflow(a, b, &difference)) [[unlikely]]
    return context.exit();
  return difference;
}

int64_t multiply_ints(Context& context, int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) [[unlikely]]
    return context.exit();
  return product;
}

double divide_ints(Context& context, int64_t a, int64_t b) {
  if (b == 0) [[unlikely]]
    return context.raise(Raise::ZeroDivisionError, "division by zero");
  if (!is_exact_in_float(a) || !is_exact_in_float(b)) [[unlikely]]
    return divide_large_ints(a, b);
  return static_cast<double>(a) / static_cast<double>(b);
}

int64_t floor_divide_ints(Context& context, int64_t a, int64_t b) {
  if (b == 0) [[unlikely]]
    return context.raise(Raise::ZeroDivisionError, "integer division or modulo by zero");
  if (b == -1) return subtract_ints(context, 0, a);
  return a / b - static_cast<int64_t>(a % b != 0 && (a ^ b) < 0);
}

int64_t modulo_ints(Context& context, int64_t a, int64_t b) {
  if (b == 0) [[unlikely]]
    return context.raise(Raise::ZeroDivisionError, "integer modulo by zero");
  if (b == -1) return 0;
  const int64_t rest = a % b;
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

OneOf<Kind::Int, Kind::Float> raise_ints(Context& context, int64_t base, int64_t exponent) {
  if (exponent == 2) return Value::integer(multiply_ints(context, base, base));
  if (exponent >= 0) return Value::integer(int_power(context, base, exponent));
  return Value::floating(float_power(context, static_cast<double>(base), static_cast<double>(exponent)));
}

int64_t shift_left(Context& context, int64_t a, int64_t by) {
  if (by < 0) [[unlikely]]
    return context.raise(Raise::ValueError, "negative shift count");
  if (by > 63 || (a << by) >> by != a) [[unlikely]]
    return context.exit();
  return a << by;
}

int64_t shift_right(Context& context, int64_t a, int64_t by) {
  if (by < 0) [[unlikely]]
    return context.raise(Raise::ValueError, "negative shift count");
  return a >> (by > 63 ? 63 : by);
}

bool and_bools(Bool a, Bool b) { return (a.payload & b.payload) != 0; }
bool or_bools(Bool a, Bool b) { return (a.payload | b.payload) != 0; }
bool xor_bools(Bool a, Bool b) { return (a.payload ^ b.payload) != 0; }
int64_t and_ints(int64_t a, int64_t b) { return a & b; }
int64_t or_ints(int64_t a, int64_t b) { return a | b; }
int64_t xor_ints(int64_t a, int64_t b) { return a ^ b; }
int64_t invert_int(int64_t a) { return ~a; }
int64_t same_int(int64_t a) { return a; }
int64_t negate_int(Context& context, int64_t a) { return subtract_ints(context, 0, a); }
int64_t abs_int(Context& context, int64_t a) {
  if (a == smallest) [[unlikely]]
    return context.exit();
  return a < 0 ? -a : a;
}

double add_floats(double a, double b) { return a + b; }
double subtract_floats(double a, double b) { return a - b; }
double multiply_floats(double a, double b) { return a * b; }
double same_float(double a) { return a; }
double negate_float(double a) { return -a; }
double abs_float(double a) { return std::fabs(a); }

double divide_floats(Context& context, double a, double b) {
  if (b == 0) [[unlikely]]
    return context.raise(Raise::ZeroDivisionError, "float division by zero");
  return a / b;
}

double floor_divide_floats(Context& context, double a, double b) {
  if (b == 0) [[unlikely]]
    return context.raise(Raise::ZeroDivisionError, "float floor division by zero");
  return float_floor_divide(a, b);
}

double modulo_floats(Context& context, double a, double b) {
  if (b == 0) [[unlikely]]
    return context.raise(Raise::ZeroDivisionError,
                         context.python_minor() < 13 ? "float modulo" : "float modulo by zero");
  return float_modulo(a, b);
}

// In this range pow() is within 0.52 of a unit in the last place. So it agrees with x * x unless that was close to a
// tie.
double square_float(Context& context, Float a) {
  constexpr double margin = 0.5 / 0.48;
  const double x = a.as_float();
  const double square = x * x;
  if (x == 0 || (square > 1e-40 && square < 1e40 && square + __builtin_fma(x, x, -square) * margin == square))
    return square;
  return float_power(context, x, 2);
}

int64_t int_of_float(Context& context, Float a) { return truncate_to_int(context, a.as_float()); }
int64_t round_float(Context& context, Float a) { return truncate_to_int(context, std::nearbyint(a.as_float())); }

}  // namespace hot

void declare_arithmetic(Table& table) {
  using namespace hot;
  table.function<add_ints>("operator.add(a, b, /)");
  table.function<add_floats>("operator.add(a, b, /)");
  table.function<subtract_ints>("operator.sub(a, b, /)");
  table.function<subtract_floats>("operator.sub(a, b, /)");
  table.function<multiply_ints>("operator.mul(a, b, /)");
  table.function<multiply_floats>("operator.mul(a, b, /)");
  table.function<divide_ints>("operator.truediv(a, b, /)");
  table.function<divide_floats>("operator.truediv(a, b, /)");
  table.function<floor_divide_ints>("operator.floordiv(a, b, /)");
  table.function<floor_divide_floats>("operator.floordiv(a, b, /)");
  table.function<modulo_ints>("operator.mod(a, b, /)");
  table.function<modulo_floats>("operator.mod(a, b, /)");
  table.function<raise_ints>("operator.pow(a, b, /)").samples("b", "[-2, -1, 0, 1, 2, 3, 19, 63, 64]");
  table.function<square_float>("native.square(a)");
  table.function<shift_left>("operator.lshift(a, b, /)").samples("b", "[-1, 0, 1, 31, 62, 63, 64]");
  table.function<shift_right>("operator.rshift(a, b, /)");
  table.function<and_bools>("operator.and_(a, b, /)");
  table.function<and_ints>("operator.and_(a, b, /)");
  table.function<or_bools>("operator.or_(a, b, /)");
  table.function<or_ints>("operator.or_(a, b, /)");
  table.function<xor_bools>("operator.xor(a, b, /)");
  table.function<xor_ints>("operator.xor(a, b, /)");
  table.function<invert_int>("operator.invert(a, /)");
  table.function<same_int>("operator.pos(a, /)");
  table.function<same_float>("operator.pos(a, /)");
  table.function<negate_int>("operator.neg(a, /)");
  table.function<negate_float>("operator.neg(a, /)");
  table.function<abs_int>("abs(x, /)").rejects_none();
  table.function<abs_float>("abs(x, /)");
  table.function<same_int>("int(x=0, /)");
  table.function<int_of_float>("int(x, /)");
  table.function<same_float>("float(x=0.0, /)");
  table.function<same_int>("round(number)").rejects_none();
  table.function<round_float>("round(number)");
}

}  // namespace firesteel::python
