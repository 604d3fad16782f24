#include "functions/library/calendar.h"

#include <algorithm>

#include "runtime/spark/time_text.h"

namespace firesteel::functions {

using runtime::floor_div;
using runtime::floor_mod;
using runtime::micros_per_day;
using runtime::micros_per_second;

ExprPtr timestamp_argument(const Call& call, size_t index) {
  return call.type(index).is(TypeId::TimestampNtz) ? call[index] : call.as(index, TypeId::Timestamp);
}

runtime::TimeZone zone_for(const Call& call, const DataType& type) {
  return type.is(TypeId::TimestampNtz) ? runtime::TimeZone() : call.zone();
}

DataType interval_field_type(IntervalUnit unit) {
  if (unit == IntervalUnit::Second) return DataType::decimal(8, 6);
  return unit == IntervalUnit::Year || unit == IntervalUnit::Day ? TypeId::Int : TypeId::Byte;
}

int32_t plus_months(int64_t days, int64_t months) {
  const runtime::CivilDate date = runtime::civil_from_days(days);
  const int64_t total = int64_t{date.year} * 12 + date.month - 1 + months;
  const int64_t year = floor_div(total, 12);
  const int64_t month = floor_mod(total, 12) + 1;
  const std::optional<int32_t> result =
      runtime::spark::checked_days(year, month, std::min(date.day, runtime::days_in_month(year, month)));
  if (!result) throw_overflow();
  return *result;
}

int64_t to_utc_near(int64_t local, int64_t origin, const runtime::TimeZone& zone) {
  const runtime::LocalOffsets offsets = zone.offsets_at_local(floor_div(local, micros_per_second));
  const bool keeps_later =
      offsets.before > offsets.after && zone.offset_at(floor_div(origin, micros_per_second)) == offsets.after;
  return add_exactly(local, -(keeps_later ? offsets.after : offsets.before) * micros_per_second);
}

int64_t plus_on_calendar(int64_t instant, int64_t months, int64_t days, const runtime::TimeZone& zone) {
  const int64_t local = zone.to_local(instant);
  const int64_t day = runtime::day_of_micros(local);
  const int64_t moved = (months != 0 ? plus_months(day, months) - day : 0) + days;
  return to_utc_near(add_exactly(local, multiply_exactly(moved, micros_per_day)), instant, zone);
}

int64_t plus_day_time(int64_t instant, int64_t micros, const runtime::TimeZone& zone) {
  return add_exactly(plus_on_calendar(instant, 0, micros / micros_per_day, zone), micros % micros_per_day);
}

}  // namespace firesteel::functions
