// Making, comparing and adding dates, times and durations.

#include "runtime/python/datetime/objects.h"

#include <cmath>

#include "runtime/decimal/wide_integer.h"
#include "runtime/python/containers.h"
#include "runtime/python/numbers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {

using namespace runtime;

namespace {

// CPython takes the fields as C ints, and raises OverflowError for others before it looks at any.
bool are_c_ints(auto... values) { return ((values == static_cast<int32_t>(values)) && ...); }

DateTime make_datetime(Context& context, int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute,
                       int64_t second, int64_t microsecond, std::optional<Offset> offset) {
  if (!are_c_ints(hour, minute, second, microsecond)) return context.exit();
  const Date date = make_date(context, year, month, day);
  return context.failed() ? DateTime{} : combine(date, make_time(context, hour, minute, second, microsecond), offset);
}

Time make_naive_time(Context& context, int64_t hour, int64_t minute, int64_t second, int64_t microsecond,
                     None /*zone*/) {
  return make_time(context, hour, minute, second, microsecond);
}

Offset make_offset(Context& context, TimeDelta delta) {
  if (delta.count % micros_per_second != 0 || delta.count <= -micros_per_day || delta.count >= micros_per_day) {
    return context.exit("an unusual offset from UTC");
  }
  return {delta.count / micros_per_second};
}

// The smallest 64-bit count is left out, so that any duration can be negated.
TimeDelta duration(Context& context, Int128 micros) {
  return micros > INT64_MIN && micros <= INT64_MAX ? TimeDelta{static_cast<int64_t>(micros)} : context.exit();
}

// Adds up whole microseconds exactly, and their fractions as floats, in CPython's order.
TimeDelta make_timedelta(Context& context, Number days, Number seconds, Number microseconds, Number milliseconds,
                         Number minutes, Number hours, Number weeks) {
  const std::pair<Value, int64_t> parts[] = {
      {microseconds, 1},        {milliseconds, 1000},   {seconds, micros_per_second}, {minutes, micros_per_minute},
      {hours, micros_per_hour}, {days, micros_per_day}, {weeks, 7 * micros_per_day}};
  Int128 total = 0;
  double leftover = 0;
  for (const auto& [amount, unit] : parts) {
    if (!amount.is(Kind::Float)) {
      total += Int128{amount.as_int()} * unit;
      continue;
    }
    if (!(std::fabs(amount.as_float()) < 0x1p62)) return context.exit();
    double whole = 0;
    double whole_micros = 0;
    leftover += std::modf(std::modf(amount.as_float(), &whole) * static_cast<double>(unit), &whole_micros);
    total += Int128{static_cast<int64_t>(whole)} * unit + static_cast<int64_t>(whole_micros);
  }
  if (leftover != 0) {
    const bool is_tie = std::fabs(leftover - std::trunc(leftover)) == 0.5;
    total += static_cast<int64_t>(is_tie ? std::floor(leftover) : std::round(leftover));
    if (is_tie) total += total & 1;
  }
  return duration(context, total);
}

template <int sign>
TimeDelta add_durations(Context& context, TimeDelta a, TimeDelta b) {
  return duration(context, Int128{a.count} + sign * b.count);
}

TimeDelta negated(TimeDelta delta) { return {-delta.count}; }
TimeDelta absolute(TimeDelta delta) { return {std::abs(delta.count)}; }

TimeDelta multiply(Context& context, TimeDelta delta, Number factor) {
  if (!factor.is(Kind::Float)) return duration(context, Int128{delta.count} * factor.as_int());
  const double size = std::fabs(factor.as_float());
  if (std::isnan(size) || size >= 0x1p52 || (size != 0 && size <= 0x1p-60)) return context.exit();
  int exponent = 0;
  const auto bits = static_cast<int64_t>(std::ldexp(std::frexp(factor.as_float(), &exponent), 53));
  return duration(context,
                  divide_rounding(Int128{delta.count} * bits, Int128{1} << (53 - exponent), Rounding::HalfEven));
}

TimeDelta multiply_reflected(Context& context, Number factor, TimeDelta delta) {
  return multiply(context, delta, factor);
}

int64_t quotient(Context& context, int64_t dividend, int64_t divisor, Rounding mode) {
  if (divisor == 0) return context.raise(Raise::ZeroDivisionError);
  return static_cast<int64_t>(divide_rounding<Int128>(dividend, divisor, mode));
}

template <Rounding mode>
TimeDelta divide(Context& context, TimeDelta delta, int64_t divisor) {
  return {quotient(context, delta.count, divisor, mode)};
}

int64_t times_contained(Context& context, TimeDelta a, TimeDelta b) {
  return quotient(context, a.count, b.count, Rounding::Floor);
}

TimeDelta left_over(Context& context, TimeDelta a, TimeDelta b) {
  return duration(context, a.count - Int128{times_contained(context, a, b)} * b.count);
}

Tuple* divide_with_rest(Context& context, TimeDelta a, TimeDelta b) {
  const Value parts[] = {Value::integer(times_contained(context, a, b)), left_over(context, a, b).boxed()};
  return Tuple::make(context, parts);
}

double ratio(Context& context, TimeDelta a, TimeDelta b) {
  return b.count == 0 ? context.raise(Raise::ZeroDivisionError) : exact_ratio(a.count, b.count);
}

Time time_part(DateTime time) { return {floor_mod(time.micros, micros_per_day)}; }
DateTime combined(AnyDate date, Time time, std::optional<Offset> offset) {
  return combine({days_of(date)}, time, offset);
}

std::optional<TimeDelta> utc_offset(DateTime time) {
  return time.offset ? std::optional(TimeDelta{time.offset->count * micros_per_second}) : std::nullopt;
}

int64_t to_ordinal(AnyDate date) { return days_of(date) - first_day + 1; }

Date from_ordinal(Context& context, int64_t ordinal) {
  return ordinal >= 1 && ordinal <= last_day - first_day + 1 ? Date{ordinal + first_day - 1} : context.exit();
}

DateTime midnight_of_ordinal(Context& context, int64_t ordinal) { return combine(from_ordinal(context, ordinal), {}); }

Tuple* iso_calendar(Context& context, AnyDate date) {
  static constexpr std::string_view fields[] = {"year", "week", "weekday"};
  static constexpr TupleShape shape{"datetime.IsoCalendarDate", fields};
  const IsoWeek week = iso_week_of(days_of(date));
  const Value items[] = {Value::integer(week.year), Value::integer(week.week),
                         Value::integer(weekday_of(days_of(date)) + 1)};
  return Tuple::make(context, items, &shape);
}

Order compare_counts(Context& context, Value a, Value b, bool equality) {
  const bool both_aware = a.is(Kind::DateTime) && a.extra() != 0 && b.is(Kind::DateTime) && b.extra() != 0;
  if ((a.meta != b.meta && !both_aware) || (a.is(Kind::TimeZone) && !equality)) {
    return equality ? Order::Unordered : context.raise(Raise::TypeError);
  }
  const int64_t left = both_aware ? DateTime::from(a).comparable() : a.as_int();
  const int64_t right = both_aware ? DateTime::from(b).comparable() : b.as_int();
  return left < right ? Order::Less : left > right ? Order::Greater : Order::Equal;
}

uint64_t hash_count(Context& context, Value value) {
  return hash_of(context,
                 Value::integer(value.is(Kind::DateTime) ? DateTime::from(value).comparable() : value.as_int()));
}

void declare_kind(Table& table, Kind kind, std::string_view name, std::string_view samples) {
  KindHooks& hooks = table.kind(kind);
  hooks.name = name;
  hooks.samples = samples;
  hooks.compare = compare_counts;
  hooks.hash = hash_count;
}

void declare_kinds(Table& table) {
  declare_kind(table, Kind::Date, "datetime.date",
               "[datetime.date(*d) for d in ((2024, 2, 29), (2021, 1, 3), (2024, 12, 30), (1969, 12, 31), (1, 1, 1), "
               "(1582, 10, 10), (9999, 12, 31))]");
  declare_kind(table, Kind::DateTime, "datetime.datetime",
               "[datetime.datetime.fromisoformat(t) for t in ('2024-02-29', '2023-01-01 12:05:09.000120', "
               "'1969-12-31 23:59:59.5', '0001-01-01', '9999-12-31 23:59:59.999999', '2024-03-10 02:30Z', "
               "'2024-03-09 23:00-03:30')]");
  declare_kind(table, Kind::Time, "datetime.time",
               "[datetime.time(), datetime.time(12, 5), datetime.time(23, 59, 59, 7)]");
  declare_kind(
      table, Kind::TimeDelta, "datetime.timedelta",
      "[datetime.timedelta(*d) for d in ((), (1,), (-1,), (0, 3600), (0, 0, -1), (45, 86399, 500001), (4000000,))]");
  declare_kind(table, Kind::TimeZone, "datetime.timezone",
               "[datetime.timezone(datetime.timedelta(seconds=s)) for s in (0, 19800, -28800, -61)]");
  table.kind(Kind::DateTime).base = Kind::Date;
  table.kind(Kind::TimeDelta).truth = [](Value delta) { return delta.payload != 0; };
}

void declare_constructors(Table& table) {
  constexpr std::string_view years = "[2024, 2023, 1900, 1, 9999, 0, 10000]";
  constexpr std::string_view small = "[1, 2, 12, 1, 2, 12, 0, 13, 23, 29, 31, 60]";
  for (Entry* entry :
       {&table.function<make_date>("datetime.date(year, month, day)"),
        &table.function<make_naive_time>("datetime.time(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)"),
        &table.function<make_datetime>(
            "datetime.datetime(year, month, day, hour=0, minute=0, second=0, microsecond=0, tzinfo=None)")}) {
    entry->rejects_none();
    for (const Parameter& each : entry->parameters) {
      if (each.name != "tzinfo") entry->samples(each.name, each.name == "year" ? years : small);
    }
  }
  table
      .function<make_timedelta>(
          "datetime.timedelta(days=0, seconds=0, microseconds=0, milliseconds=0, minutes=0, hours=0, weeks=0)")
      .rejects_none();
  table.function<from_iso_week>("datetime.date.fromisocalendar(year, week, day)")
      .samples("year", years)
      .samples("week", "[0, 1, 52, 53]")
      .samples("day", "[1, 7, 8]");
  table.function<make_offset>("datetime.timezone(offset)");
  table.function<combined>("datetime.datetime.combine(date, time, tzinfo=None)");
  table.function<from_ordinal>("datetime.date.fromordinal(ordinal, /)");
  table.function<midnight_of_ordinal>("datetime.datetime.fromordinal(ordinal, /)");
}

void declare_operators(Table& table) {
  table.function<add_durations<1>>("operator.add(a, b, /)");
  table.function<add_durations<-1>>("operator.sub(a, b, /)");
  table.function<multiply>("operator.mul(a, b, /)");
  table.function<multiply_reflected>("operator.mul(a, b, /)");
  table.function<divide<Rounding::HalfEven>>("operator.truediv(a, b, /)");
  table.function<ratio>("operator.truediv(a, b, /)");
  table.function<divide<Rounding::Floor>>("operator.floordiv(a, b, /)");
  table.function<times_contained>("operator.floordiv(a, b, /)");
  table.function<left_over>("operator.mod(a, b, /)");
  table.function<divide_with_rest>("divmod(x, y, /)");
  table.function<negated>("operator.neg(a, /)");
  table.function<absolute>("abs(x, /)");
}

}  // namespace

Date make_date(Context& context, int64_t year, int64_t month, int64_t day) {
  if (!are_c_ints(year, month, day)) return context.exit();
  if (year < 1 || year > 9999) {
    return raise_with(context, Raise::ValueError, {"year ", integer_text(context, year), " is out of range"});
  }
  if (month < 1 || month > 12) return context.raise(Raise::ValueError, "month must be in 1..12");
  if (!is_valid_date(year, month, day)) return context.raise(Raise::ValueError, "day is out of range for month");
  return {days_from_civil({static_cast<int32_t>(year), static_cast<int32_t>(month), static_cast<int32_t>(day)})};
}

Time make_time(Context& context, int64_t hour, int64_t minute, int64_t second, int64_t microsecond) {
  if (!are_c_ints(hour, minute, second, microsecond)) return context.exit();
  if (hour < 0 || hour > 23) return context.raise(Raise::ValueError, "hour must be in 0..23");
  if (minute < 0 || minute > 59) return context.raise(Raise::ValueError, "minute must be in 0..59");
  if (second < 0 || second > 59) return context.raise(Raise::ValueError, "second must be in 0..59");
  if (microsecond < 0 || microsecond > 999'999)
    return context.raise(Raise::ValueError, "microsecond must be in 0..999999");
  return {hour * micros_per_hour + minute * micros_per_minute + second * micros_per_second + microsecond};
}

Date from_iso_week(Context& context, int64_t year, int64_t week, int64_t weekday) {
  if (year < 2 || year > 9998 || week < 1 || week > 53 || weekday < 1 || weekday > 7) return context.exit();
  const int64_t in_first_week = days_from_civil({static_cast<int32_t>(year), 1, 4});
  const int64_t days = in_first_week - weekday_of(in_first_week) + (week - 1) * 7 + weekday - 1;
  return iso_week_of(days).year == year ? Date{days} : context.exit();
}

void declare_datetime_objects(Table& table) {
  declare_kinds(table);
  declare_constructors(table);
  declare_operators(table);
  table.method<time_part>("datetime.datetime.time()");
  table.method<utc_offset>("datetime.datetime.utcoffset()");
  table.method<to_ordinal>("datetime.date.toordinal()");
  table.method<iso_calendar>("datetime.date.isocalendar()");
}

}  // namespace firesteel::python
