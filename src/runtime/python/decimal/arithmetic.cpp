// The operators and methods of Decimal, after the General Decimal Arithmetic specification.

#include <algorithm>
#include <cmath>

#include "runtime/python/decimal/decimal.h"
#include "runtime/python/table.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using Exact = OneOf<Kind::Decimal, Kind::Int, Kind::Bool>;
using Operation = Decimal (*)(Context&, const Decimal&, const Decimal&);

Decimal decimal_of(Value value) { return value.is(Kind::Decimal) ? value.as<Decimal>() : Decimal::of(value.as_int()); }

Failure invalid_operation(Context& context) { return context.raise(Raise::DecimalInvalidOperation); }

Int256 times_ten_to(Context& context, Int256 value, int64_t count) {
  if (count == 0) return value;
  if (count <= max_digits<int64_t> && value == static_cast<int64_t>(value))
    return Int128{static_cast<int64_t>(value)} * powers_of_ten<int64_t>[count];
  if (const std::optional<Int256> result = add_zeros(value, count)) return *result;
  return context.exit();
}

constexpr Int256 too_long = powers_of_ten<Int256>[Decimal::precision];

Decimal shortened(bool negative, Int256 coefficient, int64_t exponent) {
  const int excess = count_digits(coefficient) - Decimal::precision;
  coefficient = drop_digits(coefficient, excess, Rounding::HalfEven);
  return coefficient == too_long ? Decimal::of(negative, too_long / 10, exponent + excess + 1)
                                 : Decimal::of(negative, coefficient, exponent + excess);
}

[[gnu::always_inline]] inline Decimal rounded(bool negative, Int256 coefficient, int64_t exponent) {
  return coefficient < too_long ? Decimal::of(negative, coefficient, exponent)
                                : shortened(negative, coefficient, exponent);
}

// Moves trailing zeros into the exponent, until that is `highest`. The coefficient has under 32 digits, and is not
// zero.
Decimal without_zeros(bool negative, Int128 coefficient, int64_t exponent, int64_t highest) {
  for (int count = 16; count > 0; count /= 2) {
    if (exponent + count > highest || coefficient % powers_of_ten<int64_t>[count] != 0) continue;
    coefficient /= powers_of_ten<int64_t>[count];
    exponent += count;
  }
  return rounded(negative, coefficient, exponent);
}

// Both coefficients, at the smaller exponent.
struct Aligned {
  Aligned(Context& context, const Decimal& a, const Decimal& b)
      : exponent(std::min(a.exponent, b.exponent)),
        left(times_ten_to(context, a.coefficient(), a.exponent - exponent)),
        right(times_ten_to(context, b.coefficient(), b.exponent - exponent)) {}

  int64_t exponent;
  Int256 left;
  Int256 right;
};

Decimal add(Context& context, const Decimal& a, const Decimal& b) {
  const Aligned both(context, a, b);
  const Int256 sum = a.negative == b.negative ? both.left + both.right : both.left - both.right;
  return rounded(sum == 0 ? a.negative && b.negative : a.negative != (sum < 0), sum < 0 ? -sum : sum, both.exponent);
}

Decimal subtract(Context& context, const Decimal& a, const Decimal& b) {
  return add(context, a, {b.words, b.exponent, !b.negative});
}

Decimal multiply(Context& context, const Decimal& a, const Decimal& b) {
  if (a.is_small() && b.is_small())
    return rounded(a.negative != b.negative, UInt128{a.words[0]} * b.words[0], a.exponent + b.exponent);
  if (a.digits() + b.digits() > max_digits<Int256>) return context.exit();
  return rounded(a.negative != b.negative, a.coefficient() * b.coefficient(), a.exponent + b.exponent);
}

// Zero by zero raises InvalidOperation, which in CPython's C module is no ZeroDivisionError.
Failure division_by_zero(Context& context, const Decimal& dividend) {
  return dividend.is_zero() ? invalid_operation(context) : context.raise(Raise::DecimalDivisionByZero);
}

Decimal divide(Context& context, const Decimal& a, const Decimal& b) {
  if (b.is_zero()) return division_by_zero(context, a);
  const bool negative = a.negative != b.negative;
  const int64_t ideal = a.exponent - b.exponent;
  if (a.is_zero()) return Decimal::of(negative, 0, ideal);
  const int shift = b.digits() - a.digits() + Decimal::precision + 1;
  const Int256 dividend = times_ten_to(context, a.coefficient(), std::max(shift, 0));
  const Int256 divisor = times_ten_to(context, b.coefficient(), std::max(-shift, 0));
  if (context.failed()) return {};
  const Int256 quotient = divide_rounding(dividend, divisor, Rounding::Down);
  if (quotient * divisor == dividend)
    return without_zeros(negative, static_cast<Int128>(quotient), ideal - shift, ideal);
  return rounded(negative, quotient * 10 + 1, ideal - shift - 1);  // The last digit keeps it from being a tie.
}

template <bool wants_remainder>
Decimal divide_whole(Context& context, const Decimal& a, const Decimal& b) {
  if (b.is_zero()) return wants_remainder ? invalid_operation(context) : division_by_zero(context, a);
  const Aligned both(context, a, b);
  if (context.failed()) return {};
  const Int256 quotient = divide_rounding(both.left, both.right, Rounding::Down);
  if (count_digits(quotient) > Decimal::precision) return invalid_operation(context);
  return wants_remainder ? rounded(a.negative, both.left - quotient * both.right, both.exponent)
                         : Decimal::of(a.negative != b.negative, quotient, 0);
}

template <Operation operation, class Left, class Right>
const Decimal* apply(Context& context, Left a, Right b) {
  // Made in its place, as copying one that was just written stalls the processor.
  const Decimal* result =
      new (context.allocate_array<Decimal>(1)) Decimal(operation(context, decimal_of(a), decimal_of(b)));
  return context.failed() || std::abs(result->exponent) <= Decimal::max_exponent ? result : context.exit();
}

template <class Left, class Right>
Never mixed_with_float(Context& context, Left /*a*/, Right /*b*/) {
  return context.raise(Raise::TypeError);
}

template <Operation operation>
void declare_operator(Table& table, std::string_view signature) {
  using Own = OneOf<Kind::Decimal>;
  using Float = OneOf<Kind::Float>;
  table.function<apply<operation, Own, Exact>>(signature);
  table.function<apply<operation, Among<integer_kinds.bits()>, Own>>(signature);
  table.function<mixed_with_float<Own, Float>>(signature);
  table.function<mixed_with_float<Float, Own>>(signature);
}

// Only where the result is exact: CPython does not always round the others correctly.
const Decimal* power(Context& context, const Decimal& base, int64_t exponent) {
  constexpr int64_t largest = 100;
  if (exponent < 0 && exponent > -largest && base.signed_coefficient() == 10) {
    return kept(context, Decimal::of(1, (base.exponent + 1) * exponent));
  }
  if (exponent < 1 || exponent > largest || base.is_zero() || base.digits() > Decimal::precision) return context.exit();
  Int256 result = 1;
  for (int64_t i = 0; i < exponent; ++i) {
    result *= base.coefficient();
    if (count_digits(result) > Decimal::precision) return context.exit();
  }
  return kept(context, Decimal::of(base.negative && exponent % 2 == 1, result, base.exponent * exponent));
}

const Decimal* with_sign(Context& context, const Decimal& x, bool negative) {
  return kept(context, rounded(negative && !x.is_zero(), x.coefficient(), x.exponent));
}
const Decimal* plus(Context& context, const Decimal& x) { return with_sign(context, x, x.negative); }
const Decimal* minus(Context& context, const Decimal& x) { return with_sign(context, x, !x.negative); }
const Decimal* absolute(Context& context, const Decimal& x) { return with_sign(context, x, false); }
const Decimal* copy_abs(Context& context, const Decimal& x) { return kept(context, {x.words, x.exponent, false}); }

const Decimal* normalized(Context& context, const Decimal& x) {
  if (x.is_zero()) return kept(context, Decimal::of(x.negative, 0, 0));
  const Decimal shorter = rounded(x.negative, x.coefficient(), x.exponent);
  return kept(context,
              without_zeros(x.negative, static_cast<Int128>(shorter.coefficient()), shorter.exponent, INT32_MAX));
}

Rounding rounding_named(Context& context, std::optional<Str> name) {
  // In the order of Rounding.
  constexpr std::string_view names[] = {"ROUND_HALF_UP", "ROUND_HALF_EVEN", "ROUND_HALF_DOWN", "ROUND_DOWN",
                                        "ROUND_UP",      "ROUND_CEILING",   "ROUND_FLOOR"};
  if (!name) return Rounding::HalfEven;
  const auto* found = std::ranges::find_if(names, [&](auto each) { return same_bytes(each, name->text); });
  return found != std::end(names) ? static_cast<Rounding>(found - names) : context.exit("an unusual rounding mode");
}

const Decimal* quantized(Context& context, const Decimal& x, int64_t exponent, Rounding mode) {
  const Decimal result = with_exponent(context, x, exponent, mode);
  if (context.failed()) return nullptr;
  return result.has_more_digits_than(Decimal::precision) ? invalid_operation(context) : kept(context, result);
}

const Decimal* quantize(Context& context, const Decimal& x, Exact like, std::optional<Str> rounding) {
  return quantized(context, x, decimal_of(like).exponent, rounding_named(context, rounding));
}

const Decimal* round_to(Context& context, const Decimal& x, int64_t digits) {
  if (digits < -Decimal::max_exponent || digits > Decimal::max_exponent) return context.exit();
  return quantized(context, x, -digits, Rounding::HalfEven);
}

const Decimal* to_integral(Context& context, const Decimal& x, std::optional<Str> rounding) {
  return kept(context, with_exponent(context, x, std::max<int64_t>(x.exponent, 0), rounding_named(context, rounding)));
}

template <Rounding mode>
int64_t to_int(Context& context, const Decimal& x) {
  const Int256 whole = with_exponent(context, x, 0, mode).signed_coefficient();
  return whole == static_cast<int64_t>(whole) ? static_cast<int64_t>(whole) : context.exit();
}

const Decimal* shift_point(Context& context, const Decimal& x, int64_t by) {
  if (by < -Decimal::max_exponent || by > Decimal::max_exponent) return context.exit();
  return kept(context, rounded(x.negative, x.coefficient(), x.exponent + by));
}

template <bool answer>
bool always(const Decimal& /*x*/) {
  return answer;
}
bool is_zero(const Decimal& x) { return x.is_zero(); }
bool is_signed(const Decimal& x) { return x.negative; }
int64_t adjusted(const Decimal& x) { return x.exponent + x.digits() - 1; }

template <class Number>
Order order_of(Number a, Number b) {
  return a < b ? Order::Less : a > b ? Order::Greater : Order::Equal;
}

Order compare_decimals(Context& context, const Decimal& a, const Decimal& b) {
  const auto sign = [](const Decimal& x) { return x.is_zero() ? 0 : x.negative ? -1 : 1; };
  if (sign(a) != sign(b) || sign(a) == 0) return order_of(sign(a), sign(b));
  const bool are_near = a.is_small() && b.is_small() && std::abs(a.exponent - b.exponent) <= max_digits<int64_t>;
  if (!are_near && adjusted(a) != adjusted(b)) return order_of(sign(a) * adjusted(a), sign(a) * adjusted(b));
  const Aligned both(context, a, b);
  return a.negative ? order_of(both.right, both.left) : order_of(both.left, both.right);
}

Order compare_decimal(Context& context, Value self, Value other, bool equality) {
  const Decimal& x = self.as<Decimal>();
  if (other.is(Exact::kinds)) return compare_decimals(context, x, decimal_of(other));
  if (other.is(Kind::BigInt)) return context.exit();
  if (!other.is(Kind::Float)) return equality ? Order::Unordered : context.raise(Raise::TypeError);
  if (std::isnan(other.as_float())) return equality ? Order::Unordered : invalid_operation(context);
  const Order roughly = order_of(to_float(context, x), other.as_float());
  return roughly != Order::Equal ? roughly
                                 : compare_decimals(context, x, decimal_from_float(context, other.as_float()));
}

uint64_t hash_decimal(Context& context, Value self) {
  const Decimal& x = self.as<Decimal>();
  const double nearest = to_float(context, x);
  if (std::fabs(nearest) < 0x1p53 || std::fabs(nearest) > 0x1p63) return hash_of(context, Value::floating(nearest));
  return hash_of(context, Value::integer(to_int<Rounding::Down>(context, x)));  // It may equal an int that is no float.
}

}  // namespace

Decimal with_exponent(Context& context, const Decimal& number, int64_t exponent, Rounding mode) {
  if (exponent <= number.exponent) {
    return Decimal::of(number.negative, times_ten_to(context, number.coefficient(), number.exponent - exponent),
                       exponent);
  }
  if (number.is_small()) {
    const int64_t shorter = drop_digits(number.signed_small(), exponent - number.exponent, mode);
    return Decimal::of(number.negative, std::abs(shorter), exponent);
  }
  const Int256 shorter = drop_digits(number.signed_coefficient(), exponent - number.exponent, mode);
  return Decimal::of(number.negative, number.negative ? -shorter : shorter, exponent);
}

void declare_decimal_arithmetic(Table& table) {
  KindHooks& hooks = table.kind(Kind::Decimal);
  hooks.truth = [](Value self) { return !self.as<Decimal>().is_zero(); };
  hooks.compare = compare_decimal;
  hooks.hash = hash_decimal;

  declare_operator<add>(table, "operator.add(a, b, /)");
  declare_operator<subtract>(table, "operator.sub(a, b, /)");
  declare_operator<multiply>(table, "operator.mul(a, b, /)");
  declare_operator<divide>(table, "operator.truediv(a, b, /)");
  declare_operator<divide_whole<false>>(table, "operator.floordiv(a, b, /)");
  declare_operator<divide_whole<true>>(table, "operator.mod(a, b, /)");
  table.function<power>("operator.pow(a, b, /)").samples("b", "[-2, 0, 1, 2, 3, 12]");
  table.function<plus>("operator.pos(a, /)");
  table.function<minus>("operator.neg(a, /)");
  table.function<absolute>("abs(x, /)");

  constexpr std::string_view digits = "[-2, 0, 1, 2, 30]";
  constexpr std::string_view modes =
      "[None, 'ROUND_HALF_UP', 'ROUND_HALF_DOWN', 'ROUND_DOWN', 'ROUND_UP', 'ROUND_CEILING', 'ROUND_FLOOR']";
  table.function<to_int<Rounding::Down>>("int(x, /)");
  table.function<to_int<Rounding::Down>>("math.trunc(x, /)");
  table.function<to_int<Rounding::Floor>>("math.floor(x, /)");
  table.function<to_int<Rounding::Ceiling>>("math.ceil(x, /)");
  table.function<to_int<Rounding::HalfEven>>("round(number)");
  table.function<round_to>("round(number, ndigits)").samples("ndigits", digits);
  table.method<quantize>("decimal.Decimal.quantize(exp, rounding=None)").samples("rounding", modes);
  table.method<to_integral>("decimal.Decimal.to_integral_value(rounding=None)").samples("rounding", modes);
  table.method<to_integral>("decimal.Decimal.to_integral(rounding=None)").samples("rounding", modes);
  table.method<normalized>("decimal.Decimal.normalize()");
  table.method<shift_point>("decimal.Decimal.scaleb(other)").samples("other", digits);
  table.method<copy_abs>("decimal.Decimal.copy_abs()");
  table.method<adjusted>("decimal.Decimal.adjusted()");
  table.method<is_zero>("decimal.Decimal.is_zero()");
  table.method<is_signed>("decimal.Decimal.is_signed()");
  table.method<always<false>>("decimal.Decimal.is_nan()");
  table.method<always<false>>("decimal.Decimal.is_infinite()");
  table.method<always<true>>("decimal.Decimal.is_finite()");
  table.function<always<false>>("math.isnan(x, /)");
}

}  // namespace firesteel::python
