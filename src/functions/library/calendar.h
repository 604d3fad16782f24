#pragma once

// What the functions on dates and timestamps share.

#include "functions/call.h"
#include "runtime/time/civil.h"

namespace firesteel::functions {

// A timestamp of either kind.
ExprPtr timestamp_argument(const Call& call, size_t index);
// The zone in which values of `type` meet the calendar: none for a timestamp without one.
runtime::TimeZone zone_for(const Call& call, const DataType& type);
// What `extract` gives for that unit of an interval.
DataType interval_field_type(IntervalUnit unit);
// Keeps the day, unless the new month is shorter.
int32_t plus_months(int64_t days, int64_t months);
// Moves along the wall clock. Where the clock showed that time twice, keeps the offset.
int64_t plus_on_calendar(int64_t instant, int64_t months, int64_t days, const runtime::TimeZone& zone);
// Whole days go by the wall clock, and the rest is elapsed time.
int64_t plus_day_time(int64_t instant, int64_t micros, const runtime::TimeZone& zone);
// The instant of a time on the wall clock, which keeps the offset of `origin` if it can.
int64_t to_utc_near(int64_t local, int64_t origin, const runtime::TimeZone& zone);

}  // namespace firesteel::functions
