#include "functions/numbers.h"

#include <fmt/core.h>

#include <cmath>
#include <string>

#include "runtime/spark/number_text.h"

namespace firesteel::functions {
namespace {

using runtime::Int256;
using runtime::Rounding;

template <class Integer>
std::optional<Int128> rescaled(Integer value, int64_t more_scale, int precision) {
  const std::optional<Integer> result = more_scale >= 0 ? runtime::add_zeros(value, more_scale)
                                                        : runtime::drop_digits(value, -more_scale, Rounding::HalfUp);
  const Int128 limit = runtime::powers_of_ten<Int128>[precision];
  if (!result || *result >= limit || *result <= -limit) return std::nullopt;
  return static_cast<Int128>(*result);
}

std::string decimal_text(Int256 unscaled, int64_t scale) {
  for (; runtime::count_digits(unscaled) > runtime::max_digits<Int128>; --scale) unscaled /= 10;
  Arena arena;
  runtime::TextBuilder out(arena);
  (scale < -100 ? runtime::append_decimal : runtime::append_plain_decimal)(out, static_cast<Int128>(unscaled), scale);
  return std::string(out.view());
}

}  // namespace

void throw_overflow(std::string_view alternative) {
  const std::string advice =
      alternative.empty() ? "" : fmt::format(" Use '{}' to tolerate overflow and return NULL instead.", alternative);
  throw Error(ErrorKind::Arithmetic, "ARITHMETIC_OVERFLOW", fmt::format("overflow.{}{}", advice, ansi_hint));
}

int64_t saturate_to_long(double value) {
  if (std::isnan(value)) return 0;
  return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : static_cast<int64_t>(value);
}

std::optional<Int128> DecimalTarget::fit(Int128 unscaled, int64_t scale) const {
  const std::optional<Int128> result = rescaled(unscaled, scale_ - scale, precision_);
  return result || mode_ != EvalMode::Ansi ? result : out_of_range(decimal_text(unscaled, scale));
}

std::optional<Int128> DecimalTarget::fit_wide(const Int256& unscaled, int64_t scale) const {
  const std::optional<Int128> result = rescaled(unscaled, scale_ - scale, precision_);
  return result || mode_ != EvalMode::Ansi ? result : out_of_range(decimal_text(unscaled, scale));
}

std::optional<Int128> DecimalTarget::fit_double(double value) const {
  if (!std::isfinite(value)) return std::nullopt;
  const runtime::ParsedDecimal number = runtime::spark::printed_decimal(value);
  return fit(number.negative ? -number.digits : number.digits, number.scale);
}

std::optional<Int128> DecimalTarget::out_of_range(std::string_view value) const {
  if (mode_ != EvalMode::Ansi) return std::nullopt;
  throw Error(ErrorKind::Arithmetic, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
              fmt::format(R"( {} cannot be represented as Decimal({}, {}). If necessary set "spark.sql.ansi.enabled" )"
                          R"(to "false" to bypass this error, and return NULL instead.)",
                          value, precision_, scale_));
}

}  // namespace firesteel::functions
