// The module math, statistics.mean, round() to some digits, and the methods of numbers. CPython calls the same C
// library.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "runtime/decimal/wide_integer.h"
#include "runtime/number/float_text.h"
#include "runtime/number/integer_text.h"
#include "runtime/python/containers.h"
#include "runtime/python/decimal/decimal.h"
#include "runtime/python/numbers.h"
#include "runtime/python/table.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using Float = OneOf<Kind::Float>;
using Function = double (*)(double);
using Real = Among<(number_kinds | Kind::Decimal).bits()>;

double float_of(Context& context, Real x) {
  return x.is(Kind::Decimal) ? to_float(context, x.as<Decimal>()) : x.to_float();
}

Failure domain_error(Context& context) { return context.raise(Raise::ValueError, "math domain error"); }
Failure range_error(Context& context) { return context.raise(Raise::OverflowError, "math range error"); }

// An infinite result for a finite argument is an overflow in some functions, and a pole in the others.
template <Function function, bool overflows = false>
double checked(Context& context, Real argument) {
  const double x = float_of(context, argument);
  const double result = function(x);
  if (std::isfinite(result)) [[likely]]
    return result;
  if (std::isnan(result) ? std::isnan(x) : !std::isfinite(x)) return result;
  return overflows && std::isinf(result) ? range_error(context) : domain_error(context);
}

double log_in_base(Context& context, Real x, Real base) {
  const double numerator = checked<std::log>(context, x);
  const double denominator = checked<std::log>(context, base);
  if (context.failed()) return {};
  return denominator == 0 ? context.raise(Raise::ZeroDivisionError, "float division by zero") : numerator / denominator;
}

double power(Context& context, Real base, Real exponent) {
  const double x = float_of(context, base);
  const double y = float_of(context, exponent);
  const double result = std::pow(x, y);
  if (std::isfinite(result) || !std::isfinite(x) || !std::isfinite(y)) return result;
  return std::isnan(result) || x == 0 ? domain_error(context) : range_error(context);
}

double arc_tangent(Context& context, Real y, Real x) { return std::atan2(float_of(context, y), float_of(context, x)); }
double decimal_root(Context& context, OneOf<Kind::Decimal> x) { return checked<std::sqrt>(context, Value(x)); }
double decimal_radians(Context& context, const Decimal& x) { return to_float(context, x) * (std::numbers::pi / 180); }
double with_sign_of(double x, double y) { return std::copysign(x, y); }

double c_modulo(Context& context, double x, double y) {
  const double result = std::fmod(x, y);
  return std::isnan(result) && !std::isnan(x) && !std::isnan(y) ? domain_error(context) : result;
}

Tuple* fraction_and_whole(Context& context, double x) {
  double whole = 0;
  const double fraction = std::modf(x, &whole);
  const Value parts[] = {Value::floating(fraction), Value::floating(whole)};
  return Tuple::make(context, parts);
}

bool is_close(Context& context, double a, double b, double relative, double absolute) {
  if (relative < 0 || absolute < 0) return context.raise(Raise::ValueError, "tolerances must be non-negative");
  if (a == b || std::isinf(a) || std::isinf(b)) return a == b;
  const double distance = std::fabs(b - a);
  return distance <= std::fabs(relative * b) || distance <= std::fabs(relative * a) || distance <= absolute;
}

// A sum, and what rounding took from it.
struct ExactSum {
  double high;
  double low;
};

ExactSum add_exactly(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

// The double nearest to `high + low`. Exits if an error of `margin` could change which that is.
double round_if_certain(Context& context, ExactSum sum, double margin) {
  const double result = sum.high + (sum.low + margin);
  return std::isfinite(result) && result == sum.high + (sum.low - margin) ? result : context.exit();
}

// CPython's result is the nearest double unless the exact one lies very near a tie, and then we exit.
double norm(Context& context, size_t count, auto coordinate) {
  ExactSum squares{};
  for (size_t i = 0; i < count; ++i) {
    const double x = std::fabs(coordinate(i));
    if (std::isnan(x) || x >= 1e120 || (x != 0 && x <= 1e-120)) return context.exit();
    const ExactSum sum = add_exactly(squares.high, x * x);
    squares = {sum.high, squares.low + sum.low + std::fma(x, x, -(x * x))};
  }
  if (squares.high == 0) return 0;
  const double root = std::sqrt(squares.high);
  const double correction = (std::fma(-root, root, squares.high) + squares.low) / (2 * root);
  return round_if_certain(context, {root, correction}, root * 0x1p-72 * static_cast<double>(count));
}

double number_in(Context& context, Value value) { return value.is(number_kinds) ? value.to_float() : context.exit(); }

double hypotenuse(Context& context, const Tuple& sides) {
  return norm(context, sides.size, [&](size_t i) { return number_in(context, sides.items[i]); });
}

double distance(Context& context, Sequence from, Sequence to) {
  const std::span<const Value> p = items_of(from);
  const std::span<const Value> q = items_of(to);
  if (p.size() != q.size()) return context.exit();
  return norm(context, p.size(), [&](size_t i) { return number_in(context, p[i]) - number_in(context, q[i]); });
}

// Adds a bound on its error to `lost`.
ExactSum sum_of(Context& context, std::span<const Value> items, double& lost) {
  ExactSum total{};
  for (const Value item : items) {
    const ExactSum high = add_exactly(total.high, number_in(context, item));
    const ExactSum low = add_exactly(total.low, high.low);
    total = {high.high, low.high};
    lost += std::fabs(low.low);
  }
  return total;
}

double accurate_sum(Context& context, Iterable iterable) {
  double lost = 0;
  const ExactSum total = sum_of(context, elements_of(context, iterable), lost);
  return round_if_certain(context, total, lost == 0 ? 0 : 2 * lost + std::fabs(total.low) * 0x1p-51);
}

// statistics.mean works in fractions, and rounds once.
OneOf<Kind::Int, Kind::Float> exact_mean(Context& context, Iterable iterable) {
  const std::span<const Value> items = elements_of(context, iterable);
  const auto is_plain = [](Value item) {
    return item.is(Kind::Int) ? is_exact_in_float(item.as_int()) : item.is(Kind::Float);
  };
  if (items.empty() || !std::ranges::all_of(items, is_plain)) return context.exit();
  double lost = 0;
  const ExactSum total = sum_of(context, items, lost);
  const auto count = static_cast<double>(items.size());
  const double quotient = total.high / count;
  const ExactSum rest = add_exactly(std::fma(-quotient, count, total.high), total.low);
  const double correction = rest.high / count;
  if (total.high != 0 && std::fabs(quotient) < 1e-200) return context.exit();
  const bool is_exact = lost == 0 && rest.low == 0 && std::fma(correction, count, -rest.high) == 0;
  const double mean =
      round_if_certain(context, {quotient, correction}, is_exact ? 0 : 2 * lost + std::fabs(correction) * 0x1p-50);
  if (std::ranges::any_of(items, [](Value item) { return item.is(Kind::Float); })) return Value::floating(mean);
  if (std::fabs(total.high) >= 0x1p53) return context.exit();
  return rest.high == 0 && mean == std::trunc(mean) ? Value::integer(static_cast<int64_t>(mean))
                                                    : Value::floating(mean);
}

int64_t narrowed(Context& context, UInt128 value) {
  return value <= INT64_MAX ? static_cast<int64_t>(value) : context.exit();
}

template <bool is_multiple>
int64_t common(Context& context, const Tuple& integers) {
  int64_t result = is_multiple ? 1 : 0;
  for (const Value item : integers.view()) {
    if (!item.is(integer_kinds)) return context.exit();
    const uint64_t size = magnitude(item.as_int());
    const uint64_t divisor = std::gcd(static_cast<uint64_t>(result), size);
    result = narrowed(context, is_multiple && divisor != 0 ? UInt128{result / divisor} * size : divisor);
  }
  return result;
}

template <bool ordered>
int64_t choices(Context& context, int64_t n, int64_t k) {
  if (n < 0 || k < 0) return context.raise(Raise::ValueError);
  if (k > n) return 0;
  int64_t result = 1;
  for (int64_t i = 0; i < (ordered ? k : std::min(k, n - k)) && !context.failed(); ++i) {
    result = narrowed(context, static_cast<UInt128>(result) * (n - i) / (ordered ? 1 : i + 1));
  }
  return result;
}

int64_t factorial(Context& context, int64_t n) { return choices<true>(context, n, n); }

int64_t integer_root(Context& context, int64_t n) {
  if (n < 0) return context.raise(Raise::ValueError, "isqrt() argument must be nonnegative");
  auto root = static_cast<uint64_t>(std::sqrt(static_cast<double>(n))) + 1;
  while (root * root > static_cast<uint64_t>(n)) --root;
  return static_cast<int64_t>(root);
}

int64_t round_int(Context& context, int64_t value, std::optional<int64_t> digits) {
  if (!digits || *digits >= 0) return value;
  if (*digits < -max_digits<int64_t>) return context.exit();
  const Int128 rounded = drop_digits<Int128>(value, -*digits, Rounding::HalfEven) * powers_of_ten<int64_t>[-*digits];
  return rounded == static_cast<int64_t>(rounded) ? static_cast<int64_t>(rounded) : context.exit();
}

int64_t round_float_whole(Context& context, Float x, None /*digits*/) {
  return truncate_to_int(context, std::nearbyint(x.as_float()));
}

bool float_is_integer(Float x) { return std::isfinite(x.as_float()) && std::trunc(x.as_float()) == x.as_float(); }
int64_t bit_length(int64_t x) { return std::bit_width(magnitude(x)); }
int64_t bit_count(int64_t x) { return std::popcount(magnitude(x)); }

}  // namespace

double round_by_digits(Context& context, double x, int64_t digits) {
  constexpr int64_t most_digits = 323;
  if (!std::isfinite(x) || digits > most_digits) return x;
  if (digits >= 0) {
    TextBuilder text(context.arena());
    append_fixed(text, x, static_cast<int>(digits));
    return *parse_double(text.view());
  }
  if (std::fabs(x) >= 0x1p52 || digits < -max_digits<int64_t>) return context.exit();
  // Twice the value, made odd by any fraction, lies on the same side of each tie.
  const auto doubled = static_cast<int64_t>(std::floor(std::fabs(x)) + std::ceil(std::fabs(x)));
  const int64_t unit = powers_of_ten<int64_t>[-digits];
  return std::copysign(static_cast<double>(divide_rounding(doubled, 2 * unit, Rounding::HalfEven) * unit), x);
}

void declare_math(Table& table) {
  for (Entry* entry : {
           &table.function<checked<std::sin>>("math.sin(x, /)"),
           &table.function<checked<std::cos>>("math.cos(x, /)"),
           &table.function<checked<std::tan>>("math.tan(x, /)"),
           &table.function<checked<std::asin>>("math.asin(x, /)"),
           &table.function<checked<std::acos>>("math.acos(x, /)"),
           &table.function<checked<std::atan>>("math.atan(x, /)"),
           &table.function<checked<std::sinh, true>>("math.sinh(x, /)"),
           &table.function<checked<std::cosh, true>>("math.cosh(x, /)"),
           &table.function<checked<std::tanh>>("math.tanh(x, /)"),
           &table.function<checked<std::asinh>>("math.asinh(x, /)"),
           &table.function<checked<std::acosh>>("math.acosh(x, /)"),
           &table.function<checked<std::atanh>>("math.atanh(x, /)"),
           &table.function<checked<std::exp, true>>("math.exp(x, /)"),
           &table.function<checked<std::exp2, true>>("math.exp2(x, /)"),
           &table.function<checked<std::expm1, true>>("math.expm1(x, /)"),
           &table.function<checked<std::log>>("math.log(x, /)"),
           &table.function<checked<std::log2>>("math.log2(x, /)"),
           &table.function<checked<std::log10>>("math.log10(x, /)"),
           &table.function<checked<std::log1p>>("math.log1p(x, /)"),
           &table.function<checked<std::cbrt>>("math.cbrt(x, /)"),
           &table.function<checked<std::erf>>("math.erf(x, /)"),
           &table.function<checked<std::erfc>>("math.erfc(x, /)"),
           &table.function<power>("math.pow(x, y, /)"),
           &table.function<arc_tangent>("math.atan2(y, x, /)"),
           &table.function<with_sign_of>("math.copysign(x, y, /)"),
           &table.function<c_modulo>("math.fmod(x, y, /)"),
           &table.function<fraction_and_whole>("math.modf(x, /)"),
           &table.function<is_close>("math.isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0)"),
       }) {
    entry->rejects_none();
  }
  constexpr std::string_view points = "[[], [3, 4.0], (0.1, -2.5), [1e16, 1.0, -1e16], [0.1, 0.2, 0.3]]";
  constexpr std::string_view small = "[-1, 0, 1, 2, 5, 20, 21, 66]";
  table.function<decimal_root>("math.sqrt(x, /)");
  table.function<decimal_radians>("math.radians(x, /)");
  table.function<log_in_base>("math.log(x, base, /)");
  table.function<hypotenuse>("math.hypot(*coordinates)");
  table.function<distance>("math.dist(p, q, /)").samples("p", points).samples("q", points);
  table.function<accurate_sum>("math.fsum(seq, /)").samples("seq", points);
  table.function<exact_mean>("statistics.mean(data)").samples("data", points);
  table.function<common<false>>("math.gcd(*integers)");
  table.function<common<true>>("math.lcm(*integers)");
  table.function<choices<false>>("math.comb(n, k, /)").samples("n", small).samples("k", small);
  table.function<choices<true>>("math.perm(n, k, /)").samples("n", small).samples("k", small);
  table.function<factorial>("math.factorial(n, /)").samples("n", small);
  table.function<integer_root>("math.isqrt(n, /)");

  table.function<round_int>("round(number, ndigits)").rejects_none().samples("ndigits", digit_samples);
  table.function<round_float_whole>("round(number, ndigits)");
  table.method<float_is_integer>("float.is_integer()");
  table.method<bit_length>("int.bit_length()");
  table.method<bit_count>("int.bit_count()");
}

}  // namespace firesteel::python
