// The fields of dates and times. Inlined, several fields of one value share their arithmetic.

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
}

}  // namespace firesteel::python
