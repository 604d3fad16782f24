#include "runtime/python/datetime/instants.h"

#include <chrono>
#include <cmath>

#include "runtime/python/datetime/objects.h"
#include "runtime/python/table.h"

namespace firesteel::python {

using namespace runtime;

namespace {

int64_t well_in_range(Context& context, Int128 micros) {
  return is_well_in_range(micros) ? static_cast<int64_t>(micros) : context.exit();
}

int64_t nearest_micros(Context& context, Number seconds) {
  if (!seconds.is(Kind::Float)) return whole_seconds_as_micros(context, seconds);
  const double whole = std::trunc(seconds.as_float());
  const double fraction = seconds.as_float() - whole;
  const int64_t micros = whole_seconds_as_micros(context, Value::floating(whole));
  return context.failed() ? 0 : micros + static_cast<int64_t>(std::nearbyint(fraction * micros_per_second));
}

DateTime at_instant(Context& context, int64_t utc, std::optional<Offset> offset) {
  return {offset ? utc + offset->count * micros_per_second : local_from_utc(context, utc), offset};
}

int64_t instant_of(Context& context, const DateTime& time) {
  return time.offset ? well_in_range(context, time.comparable()) : utc_from_local(context, time.micros);
}

DateTime from_timestamp(Context& context, Number seconds, std::optional<Offset> offset) {
  return at_instant(context, nearest_micros(context, seconds), offset);
}

DateTime utc_from_timestamp(Context& context, Number seconds) { return {nearest_micros(context, seconds)}; }

Date date_from_timestamp(Context& context, Number seconds) {
  return {day_of_micros(local_from_utc(context, whole_seconds_as_micros(context, seconds)))};
}

double timestamp(Context& context, DateTime time) {
  const int64_t utc = instant_of(context, time);
  if (time.offset) return total_seconds({utc});
  return static_cast<double>(floor_div(utc, micros_per_second)) + total_seconds({floor_mod(utc, micros_per_second)});
}

DateTime in_zone(Context& context, DateTime time, Offset offset) {
  return at_instant(context, instant_of(context, time), offset);
}

DateTime now(Context& context, std::optional<Offset> offset) { return at_instant(context, current_utc(), offset); }
DateTime local_now(Context& context) { return now(context, std::nullopt); }
DateTime utc_now() { return {current_utc()}; }
Date today(Context& context) { return {day_of_micros(local_now(context).micros)}; }
double seconds_now() { return total_seconds({current_utc()}); }

Value date_from_cell(Context& context, const DataType& /*type*/, Int128 days) {
  return days >= first_day && days <= last_day ? Date{static_cast<int64_t>(days)}.boxed() : context.exit();
}

std::optional<Int128> date_to_cell(Context& /*context*/, Value date, const DataType& /*type*/, Contract /*contract*/) {
  return date.as_int();
}

Value datetime_from_cell(Context& context, const DataType& type, Int128 cell) {
  const int64_t micros = well_in_range(context, cell);
  return DateTime{type.id() == TypeId::Timestamp ? local_from_utc(context, micros) : micros}.boxed();
}

std::optional<Int128> datetime_to_cell(Context& context, Value value, const DataType& type, Contract contract) {
  const DateTime time = DateTime::from(value);
  if (contract == Contract::Pandas) return context.exit();
  if (type.id() == TypeId::Timestamp) return instant_of(context, time);
  if (time.offset) return context.exit();
  return type.id() == TypeId::Date ? day_of_micros(time.micros) : time.micros;
}

Value timedelta_from_cell(Context& context, const DataType& /*type*/, Int128 micros) {
  return micros != INT64_MIN ? TimeDelta{static_cast<int64_t>(micros)}.boxed() : context.exit();
}

std::optional<Int128> timedelta_to_cell(Context& context, Value delta, const DataType& /*type*/, Contract contract) {
  if (contract == Contract::Pandas) return context.exit();
  return delta.as_int();
}

}  // namespace

int64_t local_from_utc(Context& context, int64_t utc) {
  if (!context.local_zone()) return context.exit();
  const int64_t local = context.local_zone()->to_local(well_in_range(context, utc));
  if (context.local_zone()->is_fixed()) return well_in_range(context, local);
  return utc_from_local(context, local) == utc ? local : context.exit();
}

int64_t utc_from_local(Context& context, int64_t local) {
  if (!context.local_zone()) return context.exit();
  if (context.local_zone()->is_fixed()) return well_in_range(context, local) - context.local_zone()->to_local(0);
  const LocalOffsets offsets =
      context.local_zone()->offsets_at_local(floor_div(well_in_range(context, local), micros_per_second));
  return offsets.before == offsets.after ? local - offsets.before * micros_per_second : context.exit();
}

int64_t current_utc() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

bool is_daylight_time(const Context& context, int64_t utc) {
  return context.local_zone() && context.local_zone()->is_daylight_time(floor_div(utc, micros_per_second));
}

int64_t whole_seconds_as_micros(Context& context, Number seconds) {
  const double whole = std::floor(seconds.to_float());
  if (!(std::fabs(whole) < 1e12)) return context.exit();
  return well_in_range(context, static_cast<int64_t>(whole) * micros_per_second);
}

void declare_instants(Table& table) {
  table.kind(Kind::Date).from_cell = date_from_cell;
  table.kind(Kind::Date).to_cell = date_to_cell;
  table.kind(Kind::DateTime).from_cell = datetime_from_cell;
  table.kind(Kind::DateTime).to_cell = datetime_to_cell;
  table.kind(Kind::TimeDelta).from_cell = timedelta_from_cell;
  table.kind(Kind::TimeDelta).to_cell = timedelta_to_cell;

  for (Entry* entry : {&table.function<from_timestamp>("datetime.datetime.fromtimestamp(timestamp, tz=None)"),
                       &table.function<utc_from_timestamp>("datetime.datetime.utcfromtimestamp(timestamp, /)"),
                       &table.function<date_from_timestamp>("datetime.date.fromtimestamp(timestamp, /)")}) {
    entry->rejects_none().samples("timestamp", "[0, -1, 1700000000, 1710061200.9999996, -0.0000005, 2.5e-6, 1e13]");
  }
  table.method<timestamp>("datetime.datetime.timestamp()");
  table.method<in_zone>("datetime.datetime.astimezone(tz)");
  table.function<now>("datetime.datetime.now(tz=None)").effect();
  table.function<local_now>("datetime.datetime.today()").effect();
  table.function<utc_now>("datetime.datetime.utcnow()").effect();
  table.function<today>("datetime.date.today()").effect();
  table.function<seconds_now>("time.time()").effect();
}

}  // namespace firesteel::python
