// The operators on dates, timestamps and intervals.

#include <fmt/core.h>

#include <cmath>

#include "functions/library/arithmetic.h"
#include "functions/library/calendar.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

using enum Operator;
using runtime::Int256;
using runtime::micros_per_day;

// Moves the time at argument `side` by the interval at the other.
ExprPtr shift_time(Call& call, size_t side, int64_t sign) {
  const ExprPtr& time = call[side];
  const ExprPtr interval =
      call.type(1 - side).is(TypeId::Null) ? call.as(1 - side, TypeId::DayTimeInterval) : call[1 - side];
  const bool is_date = time->type.is(TypeId::Date);
  call.set_text(fmt::format("{} {} {}", call.text(side), sign > 0 ? '+' : '-', call.text(1 - side)));
  const runtime::TimeZone zone = zone_for(call, time->type);
  if (interval->type.is(TypeId::YearMonthInterval)) {
    if (time->type.is(TypeId::String)) throw call.different_types(call.type(0), call.type(1));
    if (is_date)
      return call.rows(
          {time, interval}, TypeId::Date,
          [sign](int32_t days, int64_t months) { return plus_months(days, sign * months); }, MayFail);
    return call.rows(
        {time, interval}, time->type,
        [sign, zone](int64_t instant, int64_t months) { return plus_on_calendar(instant, sign * months, 0, zone); },
        MayFail);
  }
  if (is_date && interval->type.last_unit() == IntervalUnit::Day) {
    const std::string days = fmt::format("extractansiintervaldays({})", call.text(1 - side));
    call.set_text(fmt::format("date_add({}, {})", call.text(side), sign > 0 ? days : fmt::format("(- {})", days)));
    return call.rows({time, interval}, TypeId::Date,
                     [sign](int64_t day, int64_t micros) { return day + sign * (micros / micros_per_day); });
  }
  const ExprPtr start = time->type.is(TypeId::TimestampNtz) ? time : call.cast(time, TypeId::Timestamp);
  const ExprPtr moved = call.rows(
      {start, interval}, start->type,
      [sign, zone](int64_t instant, int64_t micros) {
        return plus_day_time(instant, multiply_exactly(micros, sign), zone);
      },
      MayFail);
  return is_date ? moved : call.cast(moved, time->type);
}

ExprPtr shift_date(Call& call, size_t side, std::string_view function) {
  call.set_text(fmt::format("{}({}, {})", function, call.text(side), call.text(1 - side)));
  return call.invoke(function, {call[side], call[1 - side]});
}

ExprPtr time_between(Call& call) {
  if (call.type(1).is(TypeId::String) && !call.ansi()) throw call.wrong_type(1, quoted_type(call.type(0)));
  const std::optional<DataType> common = operator_type(call.type(0), call.type(1), call.ansi());
  if (!common) throw call.different_types(call.type(0), call.type(1));
  if (common->is(TypeId::Date)) {
    return call.rows(
        call.all_as(*common), DataType::interval(IntervalUnit::Day, IntervalUnit::Day),
        [](int64_t end, int64_t start) { return multiply_exactly(end - start, micros_per_day); }, MayFail);
  }
  return call.rows(
      call.all_as(*common), TypeId::DayTimeInterval,
      [zone = zone_for(call, *common)](int64_t end, int64_t start) {
        return add_exactly(zone.to_local(end), multiply_exactly(zone.to_local(start), -1));
      },
      MayFail);
}

// Multiplies or divides the interval at argument `side`, and rounds half up.
ExprPtr scale_interval(Call& call, size_t side, bool divides) {
  call.set_text(fmt::format("({} {} {})", call.text(side), divides ? '/' : '*', call.text(1 - side)));
  const Exprs arguments = {call[side], call.number(1 - side)};
  const DataType type = call.type(side).id();
  const IntegerRange range(type);
  if (arguments[1]->type.is_floating()) {
    return call.rows(
        arguments, type,
        [divides, range](int64_t amount, double factor) {
          if (divides && factor == 0) throw_interval_divided_by_zero();
          const double result =
              std::round(divides ? static_cast<double>(amount) / factor : static_cast<double>(amount) * factor);
          if (!(std::abs(result) < 0x1p63) || !range.holds(static_cast<int64_t>(result))) throw_overflow();
          return static_cast<int64_t>(result);
        },
        MayFail);
  }
  const Int128 one = runtime::powers_of_ten<Int128>[decimal_for(arguments[1]->type).scale()];
  return call.rows(
      arguments, type,
      [divides, range, one](int64_t amount, Int128 factor) {
        if (divides && factor == 0) throw_interval_divided_by_zero();
        const auto result = runtime::divide_rounding<Int256>(Int256{amount} * (divides ? one : factor),
                                                             divides ? factor : one, runtime::Rounding::HalfUp);
        if (result < range.min() || result > range.max) throw_overflow();
        return static_cast<int64_t>(result);
      },
      MayFail);
}

}  // namespace

void throw_interval_divided_by_zero() {
  throw Error(ErrorKind::Arithmetic, "INTERVAL_DIVIDED_BY_ZERO",
              "Division by zero. Use `try_divide` to tolerate divisor being 0 and return NULL instead.");
}

ExprPtr time_arithmetic(Call& call, Operator op) {
  const DataType& left = call.type(0);
  const DataType& right = call.type(1);
  const auto is_time = [](const DataType& type) { return is_datetime(type) || type.is(TypeId::String); };
  if (op == Add || op == Subtract) {
    if (is_time(left) && is_interval(right)) return shift_time(call, 0, op == Add ? 1 : -1);
    if (op == Add && is_interval(left) && is_time(right)) return shift_time(call, 1, 1);
    if (op == Add && is_datetime(left) && right.is(TypeId::Null)) return shift_time(call, 0, 1);
    if (op == Add && left.is(TypeId::Null) && is_datetime(right)) return shift_time(call, 1, 1);
    const auto may_be_time = [&](const DataType& type) { return is_time(type) || type.is(TypeId::Null); };
    if (op == Subtract && may_be_time(left) && may_be_time(right) && (is_datetime(left) || is_datetime(right)))
      return time_between(call);
    if (left.is(TypeId::Date)) return shift_date(call, 0, op == Add ? "date_add" : "date_sub");
    if (op == Add && right.is(TypeId::Date)) return shift_date(call, 1, "date_add");
  } else if (op == Multiply || op == Divide) {
    if (is_interval(left)) return scale_interval(call, 0, op == Divide);
    if (op == Multiply && is_interval(right)) return scale_interval(call, 1, false);
  }
  return nullptr;
}

}  // namespace firesteel::functions
