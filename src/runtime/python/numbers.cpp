#include "runtime/python/numbers.h"

#include <array>
#include <bit>
#include <cmath>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

using UInt128 = unsigned __int128;

uint64_t magnitude(int64_t value) { return value < 0 ? 0 - static_cast<uint64_t>(value) : value; }

template <class T>
Order order_of(T a, T b) {
  return a < b ? Order::Less : a > b ? Order::Greater : a == b ? Order::Equal : Order::Unordered;
}

Order order_of_int_and_float(int64_t a, double b) {
  constexpr double limit = 0x1p63;
  if (std::isnan(b) || b < -limit || b >= limit) return order_of(0.0, b);
  const double whole = std::trunc(b);
  return a != static_cast<int64_t>(whole) ? order_of(a, static_cast<int64_t>(whole)) : order_of(whole, b);
}

const Tuple* divmod_ints(Context& context, int64_t a, int64_t b) {
  if (b == 0) return context.raise(Raise::ZeroDivisionError, "integer division or modulo by zero");
  if (b == -1 && a == INT64_MIN) return context.exit();
  const bool adjust = a % b != 0 && (a ^ b) < 0;
  return Tuple::make(context,
                     std::array{Value::integer(a / b - (adjust ? 1 : 0)), Value::integer(a % b + (adjust ? b : 0))});
}

const Tuple* divmod_floats(Context& context, double a, double b) {
  if (b == 0) return context.raise(Raise::ZeroDivisionError, "float divmod()");
  return Tuple::make(context,
                     std::array{Value::floating(float_floor_divide(a, b)), Value::floating(float_modulo(a, b))});
}

int64_t modular_power(Context& context, int64_t base, int64_t exponent, int64_t modulus) {
  if (modulus == 0) return context.raise(Raise::ValueError, "pow() 3rd argument cannot be 0");
  if (exponent < 0) return context.exit();
  const uint64_t size = magnitude(modulus);
  auto factor = static_cast<UInt128>((Int128{base} % size + size) % size);
  UInt128 result = 1 % size;
  for (; exponent != 0; exponent >>= 1, factor = factor * factor % size) {
    if ((exponent & 1) != 0) result = result * factor % size;
  }
  return static_cast<int64_t>(modulus < 0 && result != 0 ? result - size : result);
}

int64_t bit_length(int64_t value) { return std::bit_width(magnitude(value)); }
int64_t bit_count(int64_t value) { return std::popcount(magnitude(value)); }
bool is_integer(OneOf<Kind::Float> value) {
  return std::isfinite(value.as_float()) && std::trunc(value.as_float()) == value.as_float();
}

template <char... Symbol>
Never unsupported_operands(Context& context, Value a, Value b) {
  static constexpr char symbol[] = {Symbol...};
  return raise_with(
      context, Raise::TypeError,
      {"unsupported operand type(s) for ", {symbol, sizeof symbol}, ": '", type_name(a), "' and '", type_name(b), "'"});
}

template <char... Symbol>
Never none_on_left(Context& context, None a, Among<(number_kinds | Kind::None).bits()> b) {
  return unsupported_operands<Symbol...>(context, a, b);
}

template <char... Symbol>
Never none_on_right(Context& context, Number a, None b) {
  return unsupported_operands<Symbol...>(context, a, b);
}

// The message names `+=` where the UDF wrote that.
template <char... Symbol>
void declare_none_errors(Table& table, std::string_view plain, std::string_view in_place) {
  table.function<none_on_left<Symbol...>>(plain).rejects_none();
  table.function<none_on_right<Symbol...>>(plain);
  table.function<none_on_left<Symbol..., '='>>(in_place);
  table.function<none_on_right<Symbol..., '='>>(in_place);
}

Never add_to_text(Context& context, Str /*text*/, Among<(number_kinds | Kind::None).bits()> other) {
  return raise_with(context, Raise::TypeError, {"can only concatenate str (not \"", type_name(other), "\") to str"});
}

}  // namespace

Order order_of_numbers(Number a, Number b) {
  if (a.is(Kind::Float) && b.is(Kind::Float)) return order_of(a.as_float(), b.as_float());
  if (b.is(Kind::Float)) return order_of_int_and_float(a.as_int(), b.as_float());
  if (!a.is(Kind::Float)) return order_of(a.as_int(), b.as_int());
  const Order reversed = order_of_int_and_float(b.as_int(), a.as_float());
  return reversed == Order::Unordered ? reversed : static_cast<Order>(-static_cast<int>(reversed));
}

double divide_large_ints(int64_t a, int64_t b) {
  const bool negative = (a < 0) != (b < 0);
  if (a == 0) return negative ? -0.0 : 0.0;
  // The quotient has at least 64 bits, and its lowest remembers a remainder, so converting it rounds once.
  const int shift = 64 + std::countl_zero(magnitude(a));
  const UInt128 dividend = UInt128{magnitude(a)} << shift;
  const UInt128 quotient = dividend / magnitude(b) | (dividend % magnitude(b) != 0 ? 1 : 0);
  const double result = std::ldexp(static_cast<double>(quotient), -shift);
  return negative ? -result : result;
}

double float_modulo(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (b < 0) != (rest < 0) ? rest + b : rest;
}

double float_floor_divide(double a, double b) {
  const double rest = std::fmod(a, b);
  double quotient = (a - rest) / b;
  if (rest != 0 && (b < 0) != (rest < 0)) quotient -= 1;
  if (quotient == 0) return std::copysign(0.0, a / b);
  const double whole = std::floor(quotient);
  return quotient - whole > 0.5 ? whole + 1 : whole;
}

double float_power(Context& context, double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (std::isfinite(result) || !std::isfinite(base) || !std::isfinite(exponent)) [[likely]]
    return result;
  if (base == 0) return context.raise(Raise::ZeroDivisionError, "0.0 cannot be raised to a negative power");
  if (std::isnan(result)) return context.exit("a complex number");
  return context.raise(Raise::OverflowError, "(34, 'Numerical result out of range')");
}

int64_t int_power(Context& context, int64_t base, int64_t exponent) {
  int64_t result = 1;
  while (true) {
    if ((exponent & 1) != 0 && __builtin_mul_overflow(result, base, &result)) break;
    exponent >>= 1;
    if (exponent == 0) return result;
    if (__builtin_mul_overflow(base, base, &base)) break;
  }
  return context.exit("an int of more than 64 bits");
}

Failure float_is_no_int(Context& context, double value) {
  if (std::isnan(value)) return context.raise(Raise::ValueError, "cannot convert float NaN to integer");
  if (std::isinf(value)) return context.raise(Raise::OverflowError, "cannot convert float infinity to integer");
  return context.exit("an int of more than 64 bits");
}

void declare_numbers(Table& table) {
  table.function<float_power>("operator.pow(a, b, /)").rejects_none();
  table.function<divmod_ints>("divmod(x, y, /)").rejects_none();
  table.function<divmod_floats>("divmod(x, y, /)");
  table.function<modular_power>("pow(base, exp, mod)");
  table.method<bit_length>("int.bit_length()");
  table.method<bit_count>("int.bit_count()");
  table.method<is_integer>("float.is_integer()");
  declare_none_errors<'+'>(table, "operator.add(a, b, /)", "operator.iadd(a, b, /)");
  declare_none_errors<'-'>(table, "operator.sub(a, b, /)", "operator.isub(a, b, /)");
  declare_none_errors<'*'>(table, "operator.mul(a, b, /)", "operator.imul(a, b, /)");
  declare_none_errors<'/'>(table, "operator.truediv(a, b, /)", "operator.itruediv(a, b, /)");
  declare_none_errors<'/', '/'>(table, "operator.floordiv(a, b, /)", "operator.ifloordiv(a, b, /)");
  declare_none_errors<'%'>(table, "operator.mod(a, b, /)", "operator.imod(a, b, /)");
  table.function<add_to_text>("operator.add(a, b, /)");
}

}  // namespace firesteel::python
