#include "functions/library/calendar_intervals.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "functions/library/calendar.h"
#include "functions/registry.h"
#include "runtime/spark/interval_text.h"

namespace firesteel::functions {
namespace {

using runtime::micros_per_day;
using runtime::micros_per_hour;
using runtime::micros_per_minute;
using runtime::spark::CalendarInterval;
using MaybeBits = std::optional<Int128>;

constexpr TypeId calendar_type = TypeId::CalendarInterval;

int may_fail(bool strict) { return strict ? MayFail : 0; }

ExprPtr make_interval(Call& call) {
  const DataType seconds = DataType::decimal(18, 6);
  Exprs parts;
  for (size_t i = 0; i < 7; ++i) {
    call.set_default(i, i < 6 ? integer_literal(0) : plan::literal(seconds, {Int128{0}}));
    parts.push_back(call.as(i, i < 6 ? TypeId::Int : seconds));
  }
  const bool strict = call.ansi() && call.name() == "make_interval";
  return call.rows(
      parts, calendar_type,
      [strict](int64_t years, int64_t months, int64_t weeks, int64_t days, int64_t hours, int64_t minutes,
               int64_t micros) -> MaybeBits {
        const auto interval = CalendarInterval::checked(years * 12 + months, weeks * 7 + days,
                                                        Int128{hours * 60 + minutes} * micros_per_minute + micros);
        if (interval && CalendarInterval::checked(years * 12, weeks * 7, 0)) return interval->bits();
        if (strict) throw_overflow();
        return std::nullopt;
      },
      strict ? MayFail : Nullable);
}

// Outside ANSI mode each part wraps around.
Int128 sum(CalendarInterval a, CalendarInterval b, Int128 sign, bool strict) {
  const Int128 months = a.months + sign * b.months;
  const Int128 days = a.days + sign * b.days;
  const Int128 micros = a.micros + sign * b.micros;
  if (strict && !CalendarInterval::checked(months, days, micros)) throw_overflow();
  return CalendarInterval{static_cast<int32_t>(months), static_cast<int32_t>(days), static_cast<int64_t>(micros)}
      .bits();
}

ExprPtr add_intervals(Call& call, int sign) {
  const bool strict = call.ansi();
  return call.rows(
      call.all_as(calendar_type), calendar_type,
      [sign, strict](Int128 a, Int128 b) {
        return sum(CalendarInterval::of(a), CalendarInterval::of(b), sign, strict);
      },
      may_fail(strict));
}

// A fraction of a day becomes microseconds, and a fraction of a month is dropped.
Int128 from_fractions(double months, double days, double micros, bool strict) {
  const auto whole = [strict](double amount) {
    const int64_t truncated = saturate_to_long(amount);
    return narrow_exactly(strict ? truncated : std::clamp<int64_t>(truncated, INT32_MIN, INT32_MAX));
  };
  const double time = micros + static_cast<double>(micros_per_day) * (days - whole(days));
  const double rounded = std::floor(time) + (time - std::floor(time) >= 0.5 ? 1 : 0);
  return CalendarInterval{whole(months), whole(days), saturate_to_long(rounded)}.bits();
}

ExprPtr scale(Call& call, size_t side, bool divides) {
  const bool strict = call.ansi();
  call.set_text(
      fmt::format("{}_interval({}, {})", divides ? "divide" : "multiply", call.text(side), call.text(1 - side)));
  return call.rows(
      {call[side], call.as(1 - side, TypeId::Double)}, calendar_type,
      [divides, strict](Int128 bits, double factor) -> MaybeBits {
        if (divides && factor == 0) {
          if (strict) throw_interval_divided_by_zero();
          return std::nullopt;
        }
        const auto scaled = [=](double part) { return divides ? part / factor : part * factor; };
        const auto [months, days, micros] = CalendarInterval::of(bits);
        return from_fractions(scaled(months), scaled(days), scaled(static_cast<double>(micros)), strict);
      },
      Nullable | may_fail(strict));
}

int64_t moved(int64_t instant, CalendarInterval by, int64_t sign, const runtime::TimeZone& zone) {
  const int64_t in_month = plus_on_calendar(instant, sign * by.months, 0, zone);
  return add_exactly(plus_on_calendar(in_month, 0, sign * by.days, zone), multiply_exactly(by.micros, sign));
}

ExprPtr shift_date(Call& call, const ExprPtr& date, const ExprPtr& interval, int64_t sign) {
  return call.rows(
      {date, interval}, TypeId::Date,
      [sign, strict = call.ansi(), zone = call.zone()](int64_t day, Int128 bits) {
        const auto by = CalendarInterval::of(bits);
        if (by.micros == 0) return narrow_exactly(plus_months(day, sign * by.months) + sign * by.days);
        if (strict) {
          throw Error(
              ErrorKind::IllegalArgument, "INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
              fmt::format("Cannot add an interval to a date because its microseconds part is not 0.{}", ansi_hint));
        }
        const int64_t midnight = zone.to_utc(multiply_exactly(day, micros_per_day));
        return narrow_exactly(runtime::day_of_micros(zone.to_local(moved(midnight, by, sign, zone))));
      },
      MayFail);
}

// Moves the time at argument `side` by the interval at the other.
ExprPtr shift(Call& call, size_t side, int64_t sign) {
  const ExprPtr& time = call[side];
  const ExprPtr& interval = call[1 - side];
  call.set_text(fmt::format("{} {} {}", call.text(side), sign > 0 ? '+' : '-', call.text(1 - side)));
  if (time->type.is(TypeId::Date)) return shift_date(call, time, interval, sign);
  const ExprPtr start = timestamp_argument(call, side);
  const ExprPtr result = call.rows(
      {start, interval}, start->type,
      [sign, zone = zone_for(call, start->type)](int64_t instant, Int128 bits) {
        return moved(instant, CalendarInterval::of(bits), sign, zone);
      },
      MayFail);
  return call.cast(result, time->type);
}

int64_t field_of(CalendarInterval interval, IntervalUnit unit) {
  switch (unit) {
    case IntervalUnit::Year: return interval.months / 12;
    case IntervalUnit::Month: return interval.months % 12;
    case IntervalUnit::Day: return narrow_exactly(interval.days + interval.micros / micros_per_day);
    case IntervalUnit::Hour: return interval.micros % micros_per_day / micros_per_hour;
    case IntervalUnit::Minute: return interval.micros % micros_per_hour / micros_per_minute;
    case IntervalUnit::Second: break;
  }
  return interval.micros % micros_per_minute;
}

constexpr Function functions[] = {
    {"make_interval", 0, 7, make_interval},
    {"try_make_interval", 0, 7, make_interval},
};

}  // namespace

ExprPtr calendar_interval_arithmetic(Call& call, Operator op) {
  const size_t side = call.type(0).is(calendar_type) ? 0 : 1;
  if (!call.type(side).is(calendar_type)) return nullptr;
  const DataType& other = call.type(1 - side);
  if (op == Operator::Multiply || (op == Operator::Divide && side == 0)) {
    return scale(call, side, op == Operator::Divide);
  }
  if (op != Operator::Add && op != Operator::Subtract) return nullptr;
  const int sign = op == Operator::Add ? 1 : -1;
  if (other.is(calendar_type) || other.is(TypeId::Null)) return add_intervals(call, sign);
  const bool is_time = is_datetime(other) || other.is(TypeId::String);
  return is_time && (op == Operator::Add || side == 1) ? shift(call, 1 - side, sign) : nullptr;
}

ExprPtr negate_calendar_interval(Call& call) {
  const bool strict = call.ansi();
  return call.rows(
      {call[0]}, calendar_type, [strict](Int128 bits) { return sum({}, CalendarInterval::of(bits), -1, strict); },
      may_fail(strict));
}

ExprPtr calendar_interval_field(Call& call, IntervalUnit unit) {
  return call.rows(
      {call[1]}, interval_field_type(unit), [unit](Int128 bits) { return field_of(CalendarInterval::of(bits), unit); },
      may_fail(unit == IntervalUnit::Day));
}

const Family calendar_interval_family{"Calendar intervals", functions};

}  // namespace firesteel::functions
