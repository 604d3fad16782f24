#pragma once

// The values of the module datetime. A time zone is a fixed offset without a name, and `fold` is always zero.

#include <cstdint>
#include <optional>

#include "runtime/python/context.h"
#include "runtime/python/numbers.h"
#include "runtime/time/civil.h"

namespace firesteel::python {

// A value that is one number.
template <Kind Which>
struct Count {
  static constexpr Kind kind = Which;

  int64_t count;

  static Count from(Value value) { return {value.as_int()}; }
  Value boxed() const { return Value::of(kind, count); }
};

using Date = Count<Kind::Date>;            // days since 1970
using Time = Count<Kind::Time>;            // microseconds since midnight, with no time zone
using TimeDelta = Count<Kind::TimeDelta>;  // microseconds
using Offset = Count<Kind::TimeZone>;      // seconds east of UTC

struct DateTime {
  static constexpr Kind kind = Kind::DateTime;

  int64_t micros;  // on its own wall clock, since 1970
  std::optional<Offset> offset;

  static DateTime from(Value value) {
    const auto biased = static_cast<int64_t>(value.extra());
    return {value.as_int(), biased == 0 ? std::nullopt : std::optional(Offset{biased - runtime::seconds_per_day})};
  }
  Value boxed() const { return Value::of(kind, micros, offset ? offset->count + runtime::seconds_per_day : 0); }

  // In UTC if it has an offset.
  int64_t comparable() const { return micros - (offset ? offset->count * runtime::micros_per_second : 0); }
};

using AnyDate = OneOf<Kind::Date, Kind::DateTime>;
using AnyTime = OneOf<Kind::Time, Kind::DateTime>;

inline int64_t days_of(AnyDate date) {
  return date.is(Kind::Date) ? date.as_int() : runtime::day_of_micros(date.as_int());
}

inline constexpr int64_t first_day = runtime::days_from_civil({1, 1, 1});
inline constexpr int64_t last_day = runtime::days_from_civil({9999, 12, 31});

// Far enough from the first and the last day to be moved to any zone.
inline bool is_well_in_range(auto micros) {
  return micros > (first_day + 3) * runtime::micros_per_day && micros < (last_day - 3) * runtime::micros_per_day;
}

// These check their arguments as the constructors do.
Date make_date(Context& context, int64_t year, int64_t month, int64_t day);
Time make_time(Context& context, int64_t hour, int64_t minute, int64_t second, int64_t microsecond);

// Exits for a week that the year does not have.
Date from_iso_week(Context& context, int64_t year, int64_t week, int64_t weekday);

inline DateTime combine(Date date, Time time, std::optional<Offset> offset = std::nullopt) {
  return {date.count * runtime::micros_per_day + time.count, offset};
}

inline double exact_ratio(int64_t a, int64_t b) {
  return is_exact_in_float(a) && is_exact_in_float(b) ? static_cast<double>(a) / static_cast<double>(b)
                                                      : divide_large_ints(a, b);
}

inline double total_seconds(TimeDelta delta) { return exact_ratio(delta.count, runtime::micros_per_second); }

}  // namespace firesteel::python
