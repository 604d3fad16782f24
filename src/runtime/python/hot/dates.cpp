// The fields of dates and times, and their sums. Inlined, several fields of one value share their arithmetic.

#include "runtime/python/datetime/objects.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace hot {

using namespace runtime;

template <int32_t CivilDate::* field>
int64_t date_field(AnyDate date) {
  return civil_from_days(days_of(date)).*field;
}

template <int32_t TimeOfDay::* field>
int64_t time_field(AnyTime time) {
  return time_of_day(time.as_int()).*field;
}

template <int monday>
int64_t day_in_week(AnyDate date) {
  return weekday_of(days_of(date)) + monday;
}

std::optional<Offset> zone_of(DateTime time) { return time.offset; }

int64_t whole_days(TimeDelta delta) { return day_of_micros(delta.count); }
int64_t further_seconds(TimeDelta delta) { return floor_mod(delta.count, micros_per_day) / micros_per_second; }
int64_t further_microseconds(TimeDelta delta) { return floor_mod(delta.count, micros_per_second); }

Date date_part(DateTime time) { return {day_of_micros(time.micros)}; }

Date date_in_range(Context& context, int64_t days) {
  return days >= first_day && days <= last_day ? Date{days}
                                               : context.raise(Raise::OverflowError, "date value out of range");
}

template <int sign>
Date shift_date(Context& context, Date date, TimeDelta delta) {
  return date_in_range(context, date.count + sign * day_of_micros(delta.count));
}

template <int sign>
DateTime shift_datetime(Context& context, DateTime time, TimeDelta delta) {
  int64_t micros = 0;
  if (__builtin_add_overflow(time.micros, sign * delta.count, &micros)) return context.exit();
  date_in_range(context, day_of_micros(micros));
  return {micros, time.offset};
}

template <auto function, class Left, class Right>
std::invoke_result_t<decltype(function), Context&, Right, Left> reflected(Context& context, Left a, Right b) {
  return function(context, b, a);
}

TimeDelta between_dates(Date a, Date b) { return {(a.count - b.count) * micros_per_day}; }

TimeDelta between_datetimes(Context& context, DateTime a, DateTime b) {
  if (a.offset.has_value() == b.offset.has_value()) return {a.comparable() - b.comparable()};
  return context.raise(Raise::TypeError, "can't subtract offset-naive and offset-aware datetimes");
}

// Of parts that are all ints.
TimeDelta whole_duration(Context& context, int64_t days, int64_t seconds, int64_t microseconds, int64_t milliseconds,
                         int64_t minutes, int64_t hours, int64_t weeks) {
  int64_t total = microseconds;
  bool overflows = false;
  const auto add = [&](int64_t amount, int64_t unit) {
    overflows |= __builtin_mul_overflow(amount, unit, &amount);
    overflows |= __builtin_add_overflow(total, amount, &total);
  };
  add(milliseconds, 1000), add(seconds, micros_per_second), add(minutes, micros_per_minute);
  add(hours, micros_per_hour), add(days, micros_per_day), add(weeks, 7 * micros_per_day);
  if (overflows || total == INT64_MIN) [[unlikely]]
    return context.exit();
  return {total};
}

}  // namespace hot

void declare_date_fields(Table& table) {
  using namespace hot;
  table.attribute<date_field<&CivilDate::year>>("datetime.date.year");
  table.attribute<date_field<&CivilDate::month>>("datetime.date.month");
  table.attribute<date_field<&CivilDate::day>>("datetime.date.day");
  table.method<day_in_week<0>>("datetime.date.weekday()");
  table.method<day_in_week<1>>("datetime.date.isoweekday()");
  table.function<day_in_week<0>>("datetime.datetime.weekday(self, /)");
  table.attribute<time_field<&TimeOfDay::hour>>("datetime.datetime.hour");
  table.attribute<time_field<&TimeOfDay::minute>>("datetime.datetime.minute");
  table.attribute<time_field<&TimeOfDay::second>>("datetime.datetime.second");
  table.attribute<time_field<&TimeOfDay::microsecond>>("datetime.datetime.microsecond");
  table.attribute<zone_of>("datetime.datetime.tzinfo");
  table.attribute<whole_days>("datetime.timedelta.days");
  table.attribute<further_seconds>("datetime.timedelta.seconds");
  table.attribute<further_microseconds>("datetime.timedelta.microseconds");
  table.function<shift_date<1>>("operator.add(a, b, /)");
  table.function<shift_datetime<1>>("operator.add(a, b, /)");
  table.function<reflected<shift_date<1>, TimeDelta, Date>>("operator.add(a, b, /)");
  table.function<reflected<shift_datetime<1>, TimeDelta, DateTime>>("operator.add(a, b, /)");
  table.function<shift_date<-1>>("operator.sub(a, b, /)");
  table.function<shift_datetime<-1>>("operator.sub(a, b, /)");
  table.function<between_dates>("operator.sub(a, b, /)");
  table.function<between_datetimes>("operator.sub(a, b, /)");
  table.method<date_part>("datetime.datetime.date()");
  table.method<total_seconds>("datetime.timedelta.total_seconds()");
  table.function<whole_duration>(
      "datetime.timedelta(days=0, seconds=0, microseconds=0, milliseconds=0, minutes=0, hours=0, weeks=0)");
}

}  // namespace firesteel::python
