#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/names.h"
#include "functions/registry.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/strict_math.h"

namespace firesteel::functions {
namespace {

using runtime::Rounding;
using runtime::spark::strict_log;
using MaybeDouble = std::optional<double>;

// Spark shows most of these in capitals.
void show_name(Call& call) {
  static constexpr std::string_view as_written[] = {"ln", "pow", "rint", "sign", "ceiling"};
  if (std::ranges::count(as_written, call.name()) == 0) call.show_as(ascii_upper(call.name()));
}

// The result is null unless the argument is above `limit`.
ExprPtr apply_unary(Call& call, double (*function)(double), double limit) {
  show_name(call);
  return call.rows([function, limit](double x) { return x <= limit ? std::nullopt : MaybeDouble(function(x)); },
                   Nullable);
}

template <double (*function)(double)>
ExprPtr unary(Call& call) {
  return apply_unary(call, function, NAN);
}

template <double (*function)(double), int limit = 0>
ExprPtr logarithm(Call& call) {
  return apply_unary(call, function, limit);
}

template <double (*function)(double, double)>
ExprPtr binary(Call& call) {
  show_name(call);
  return call.rows(as_lambda<function>);
}

double cotangent(double x) { return 1 / std::tan(x); }
double secant(double x) { return 1 / std::cos(x); }
double cosecant(double x) { return 1 / std::sin(x); }
double degrees(double x) { return x * (180 / std::numbers::pi); }
double radians(double x) { return x * (std::numbers::pi / 180); }
double signum(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
double binary_log(double x) { return strict_log(x) / std::numbers::ln2; }
double angle(double y, double x) { return std::atan2(y + 0.0, x + 0.0); }
double power(double x, double y) {
  return std::abs(x) == 1 && !std::isfinite(y) ? NAN : y == 2 ? x * x : std::pow(x, y);
}

ExprPtr log(Call& call) {
  if (call.size() == 1) {
    ExprPtr result = logarithm<strict_log>(call);
    call.set_text(fmt::format("LOG(E(), {})", call.text(0)));
    return result;
  }
  show_name(call);
  return call.rows(
      [](double base, double x) {
        return base <= 0 || x <= 0 ? std::nullopt : MaybeDouble(strict_log(x) / strict_log(base));
      },
      Nullable);
}

ExprPtr constant(Call& call) {
  show_name(call);
  return plan::literal(TypeId::Double, {call.name() == "e" ? std::numbers::e : std::numbers::pi});
}

std::optional<int64_t> factorial(int32_t n) {
  if (n < 0 || n > 20) return std::nullopt;
  int64_t product = 1;
  for (int32_t factor = 2; factor <= n; ++factor) product *= factor;
  return product;
}

// Rounds the decimal that `x` prints as, so that 1.005 goes up although it is stored as a little less.
double round_double(double x, int64_t scale, Rounding mode) {
  if (!std::isfinite(x)) return x;
  if (scale >= 0 && scale <= runtime::max_digits<int64_t>) {
    const auto unit = static_cast<double>(runtime::powers_of_ten<int64_t>[scale]);
    const double nearest = std::rint(x * unit);
    const bool is_clear_of_half = std::abs(nearest) < 1e12 && std::abs(x * unit - nearest) < 0.499;
    if (is_clear_of_half) return nearest / unit + 0.0;
  }
  const runtime::ParsedDecimal number = runtime::spark::printed_decimal(x);
  return scale >= number.scale ? x + 0.0 : runtime::decimal_to_double(*runtime::rescale(number, scale, mode), scale);
}

ExprPtr round_decimal(Call& call, const ExprPtr& value, int64_t scale, Rounding mode) {
  const int old_scale = value->type.scale();
  const int64_t whole_digits = value->type.precision() - old_scale + 1;
  const int new_scale = static_cast<int>(std::clamp<int64_t>(scale, 0, old_scale));
  const int64_t precision = scale < 0 ? std::max(whole_digits, 1 - scale) : whole_digits + new_scale;
  const DataType type = bounded_decimal(static_cast<int>(std::min<int64_t>(precision, INT32_MAX)), new_scale);
  const int64_t kept = std::min<int64_t>(scale, old_scale);
  return call.rows(
      {value}, type,
      [kept, old_scale, mode, target = DecimalTarget(type, EvalMode::Ansi)](Int128 x) {
        return target.fit(runtime::drop_digits(x, old_scale - kept, mode), kept);
      },
      Nullable | (scale < 0 && precision > type.precision() ? MayFail : 0));
}

ExprPtr round_integer(Call& call, const ExprPtr& value, int64_t scale, Rounding mode) {
  if (scale >= 0) return retype(value, value->type, true);
  const int64_t zeros = std::min<int64_t>(-scale, 20);
  return call.rows(
      {value}, value->type,
      [zeros, mode, ansi = call.ansi(), range = IntegerRange(value->type)](Int128 x) {
        const Int128 result = runtime::drop_digits(x, zeros, mode) * runtime::powers_of_ten<Int128>[zeros];
        if (ansi && (result < range.min() || result > range.max)) throw_overflow();
        return result;
      },
      Nullable | (call.ansi() ? MayFail : 0));
}

ExprPtr round(Call& call) {
  call.set_default(1, integer_literal(0));
  const ExprPtr value = call.number(0);
  const Value digits = call.constant(1, TypeId::Int);
  if (digits.is_null()) return plan::literal(value->type, {});
  const int64_t scale = digits.integer();
  const Rounding mode = call.name() == "round" ? Rounding::HalfUp : Rounding::HalfEven;
  if (value->type.is(TypeId::Decimal)) return round_decimal(call, value, scale, mode);
  if (value->type.is_integral()) return round_integer(call, value, scale, mode);
  return call.rows({value}, value->type, [scale, mode](double x) { return round_double(x, scale, mode); }, Nullable);
}

ExprPtr floor_or_ceiling(Call& call) {
  const Rounding mode = call.name() == "floor" ? Rounding::Floor : Rounding::Ceiling;
  const ExprPtr value = call.number(0);
  if (call.size() == 2) {
    const Value scale = call.constant(1, TypeId::Int);
    if (scale.is_null() || !call.type(1).is(TypeId::Int)) throw call.wrong_type(1, R"("INT")");
    return round_decimal(call, call.cast(value, decimal_for(value->type)), scale.integer(), mode);
  }
  show_name(call);
  if (value->type.is(TypeId::Decimal))
    return value->type.scale() == 0 ? retype(value, value->type, true) : round_decimal(call, value, 0, mode);
  if (value->type.is_integral()) return retype(call.cast(value, TypeId::Long), TypeId::Long, true);
  return call.rows(
      [mode, ansi = call.ansi()](double x) {
        if (ansi && (x >= 0x1p63 || x < -0x1p63)) throw_overflow();
        return saturate_to_long(mode == Rounding::Floor ? std::floor(x) : std::ceil(x));
      },
      Nullable | (call.ansi() ? MayFail : 0));
}

std::optional<int64_t> width_bucket(double value, double min, double max, int64_t buckets) {
  if (buckets <= 0 || buckets == INT64_MAX || std::isnan(value) || min == max || !std::isfinite(min) ||
      !std::isfinite(max))
    return std::nullopt;
  if (min < max ? value < min : value > min) return 0;
  if (min < max ? value >= max : value <= max) return buckets + 1;
  return saturate_to_long(static_cast<double>(buckets) * std::abs(value - min) / std::abs(max - min)) + 1;
}

constexpr Function functions[] = {
    {"sqrt", 1, 1, unary<std::sqrt>},
    {"cbrt", 1, 1, unary<std::cbrt>},
    {"exp", 1, 1, unary<runtime::spark::strict_exp>},
    {"expm1", 1, 1, unary<std::expm1>},
    {"ln", 1, 1, logarithm<strict_log>},
    {"log", 1, 2, log},
    {"log10", 1, 1, logarithm<runtime::spark::strict_log10>},
    {"log2", 1, 1, logarithm<binary_log>},
    {"log1p", 1, 1, logarithm<std::log1p, -1>},
    {"power, pow", 2, 2, binary<power>},
    {"hypot", 2, 2, binary<std::hypot>},
    {"sin", 1, 1, unary<std::sin>},
    {"cos", 1, 1, unary<std::cos>},
    {"tan", 1, 1, unary<std::tan>},
    {"cot", 1, 1, unary<cotangent>},
    {"sec", 1, 1, unary<secant>},
    {"csc", 1, 1, unary<cosecant>},
    {"asin", 1, 1, unary<std::asin>},
    {"acos", 1, 1, unary<std::acos>},
    {"atan", 1, 1, unary<std::atan>},
    {"atan2", 2, 2, binary<angle>},
    {"sinh", 1, 1, unary<std::sinh>},
    {"cosh", 1, 1, unary<runtime::spark::strict_cosh>},
    {"tanh", 1, 1, unary<std::tanh>},
    {"asinh", 1, 1, unary<std::asinh>},
    {"acosh", 1, 1, unary<std::acosh>},
    {"atanh", 1, 1, unary<std::atanh>},
    {"degrees", 1, 1, unary<degrees>},
    {"radians", 1, 1, unary<radians>},
    {"signum, sign", 1, 1, unary<signum>},
    {"rint", 1, 1, unary<std::rint>},
    {"e", 0, 0, constant},
    {"pi", 0, 0, constant},
    {"round", 1, 2, round},
    {"bround", 1, 2, round},
    {"floor", 1, 2, floor_or_ceiling},
    {"ceil, ceiling", 1, 2, floor_or_ceiling},
    row_function<factorial, Nullable>("factorial"),
    row_function<width_bucket, Nullable>("width_bucket"),
};

}  // namespace

const Family math_family{"Mathematics", functions};

}  // namespace firesteel::functions
