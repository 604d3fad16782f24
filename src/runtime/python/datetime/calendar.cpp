// The modules time and calendar, which pass times around as tuples.

#include <algorithm>

#include "runtime/python/big_int.h"
#include "runtime/python/containers.h"
#include "runtime/python/datetime/instants.h"
#include "runtime/python/datetime/reading.h"
#include "runtime/python/datetime/writing.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {

using namespace runtime;

namespace {

constexpr std::string_view time_fields[] = {"tm_year", "tm_mon",  "tm_mday", "tm_hour", "tm_min",
                                            "tm_sec",  "tm_wday", "tm_yday", "tm_isdst"};
constexpr size_t second_field = 5;
constexpr size_t weekday_field = 6;
constexpr size_t daylight_field = 8;
constexpr int64_t daylight_unknown = -1;

Value hidden_field(Context& context, const Tuple& /*time*/, std::string_view /*name*/) { return context.exit(); }

constexpr TupleShape struct_time{.class_name = "time.struct_time", .fields = time_fields, .property = hidden_field};

Tuple* time_tuple(Context& context, int64_t micros, int64_t daylight) {
  const int64_t days = day_of_micros(micros);
  const CivilDate date = civil_from_days(days);
  const TimeOfDay time = time_of_day(micros);
  const int64_t numbers[] = {date.year,   date.month,       date.day,          time.hour, time.minute,
                             time.second, weekday_of(days), day_of_year(date), daylight};
  Value items[std::size(numbers)];
  std::ranges::transform(numbers, items, Value::integer);
  return Tuple::make(context, items, &struct_time);
}

// Exits unless the tuple is nine small ints that start with a valid time.
int64_t micros_of(Context& context, const Tuple& tuple) {
  const auto is_small = [](Value item) {
    return item.is(Kind::Int) && item.as_int() == static_cast<int16_t>(item.as_int());
  };
  if (tuple.size != std::size(time_fields) || !std::ranges::all_of(tuple.view(), is_small)) return context.exit();
  const Value* items = tuple.items;
  const Date date = make_date(context, items[0].as_int(), items[1].as_int(), items[2].as_int());
  const Time time = make_time(context, items[3].as_int(), items[4].as_int(), items[5].as_int(), 0);
  return context.failed() ? context.exit() : combine(date, time).micros;
}

Tuple* tuple_of_date(Context& context, AnyDate date) {
  return time_tuple(context, date.is(Kind::Date) ? date.as_int() * micros_per_day : date.as_int(), daylight_unknown);
}

Tuple* utc_tuple_of(Context& context, DateTime time) {
  const int64_t days = day_of_micros(time.comparable());
  return days < first_day || days > last_day ? context.exit() : time_tuple(context, time.comparable(), 0);
}

Tuple* utc_tuple(Context& context, Number seconds) {
  return time_tuple(context, whole_seconds_as_micros(context, seconds), 0);
}

Tuple* local_tuple(Context& context, Number seconds) {
  const int64_t utc = whole_seconds_as_micros(context, seconds);
  return time_tuple(context, local_from_utc(context, utc), is_daylight_time(context, utc) ? 1 : 0);
}

Tuple* parse_tuple(Context& context, Str text, Prepared<DateLayout> layout) {
  if (layout->names_zone()) return context.exit();
  const DateLayout::Reading found = layout->read(context, text.text);
  if (context.failed()) return nullptr;
  const Time minute{micros_since_midnight({found.time.hour, found.time.minute})};
  Tuple* tuple = time_tuple(context, combine(found.date, minute).micros, daylight_unknown);
  tuple->items[second_field] = Value::integer(found.time.second);
  if (found.weekday) tuple->items[weekday_field] = Value::integer(*found.weekday);
  return tuple;
}

Str format_tuple(Context& context, Str format, const Tuple& tuple) {
  const int64_t micros = micros_of(context, tuple);
  if (context.failed()) return {};
  // The C library believes the weekday that it is given, and does not have datetime's own directives.
  const auto has = [&](std::string_view directive) { return format.text.find(directive) != not_found; };
  if (tuple.shape != &struct_time || tuple.items[weekday_field].as_int() != weekday_of(day_of_micros(micros)) ||
      has("%f") || has("%z") || has("%Z")) {
    return context.exit();
  }
  return format_datetime(context, {micros}, format.text);
}

template <auto at_time>
Tuple* at_present(Context& context) {
  return at_time(context, Value::integer(floor_div(current_utc(), micros_per_second)));
}

Str format_present(Context& context, Str format) {
  return format_tuple(context, format, *at_present<local_tuple>(context));
}

double seconds_from_local(Context& context, const Tuple& tuple) {
  const int64_t utc = utc_from_local(context, micros_of(context, tuple));
  if (context.failed()) return {};
  const int64_t claimed = tuple.items[daylight_field].as_int();
  if (claimed != daylight_unknown && claimed != (is_daylight_time(context, utc) ? 1 : 0)) return context.exit();
  return total_seconds({utc});
}

int64_t seconds_from_utc(Context& context, const Tuple& tuple) { return micros_of(context, tuple) / micros_per_second; }

// From CPython 3.12 on it is a member of an enum, which prints and pickles as no int does.
AnyInt weekday(Context& context, int64_t year, int64_t month, int64_t day) {
  const Date date = make_date(context, year, month, day);
  if (context.failed()) return context.exit();
  return context.python_minor() < 12 ? Value::integer(weekday_of(date.count)) : Value::object(context.make<BigInt>());
}

Tuple* month_range(Context& context, int64_t year, int64_t month) {
  const Value first = weekday(context, year, month, 1);
  if (context.failed()) return nullptr;
  const Value items[] = {first, Value::integer(days_in_month(year, month))};
  return Tuple::make(context, items);
}

}  // namespace

void declare_calendar(Table& table) {
  constexpr std::string_view seconds = "[0, -1.5, 1700000000, 1720000000.9, 1e13]";
  constexpr std::string_view tuples =
      "[time.gmtime(1700000000), time.strptime('2024-07-01', '%Y-%m-%d'), (1, 2), (2024, 3, 5, 1, 2, 3, 0, 0, -1)]";
  constexpr std::string_view years = "[2024, 2023, 1900, 0]";
  constexpr std::string_view small = "[1, 2, 12, 13]";
  table.method<tuple_of_date>("datetime.date.timetuple()");
  table.method<utc_tuple_of>("datetime.datetime.utctimetuple()");
  table.function<utc_tuple>("time.gmtime(seconds, /)").samples("seconds", seconds);
  table.function<local_tuple>("time.localtime(seconds, /)").samples("seconds", seconds);
  table.function<at_present<utc_tuple>>("time.gmtime()").effect();
  table.function<at_present<local_tuple>>("time.localtime()").effect();
  table.function<format_present>("time.strftime(format, /)").effect();
  table.function<parse_tuple>("time.strptime(string, format, /)")
      .rejects_none()
      .samples("string", "['Mon 2024-02-29 61', 'Thu 2024-02-29 7', '']")
      .samples("format", "['%a %Y-%m-%d %S']");
  table.function<format_tuple>("time.strftime(format, t, /)").samples("format", "['%c %j', '%Z']").samples("t", tuples);
  table.function<seconds_from_local>("time.mktime(t, /)").samples("t", tuples);
  table.function<seconds_from_utc>("calendar.timegm(tuple)").samples("tuple", tuples);
  table.function<is_leap_year>("calendar.isleap(year)");
  table.function<weekday>("calendar.weekday(year, month, day)")
      .samples("year", years)
      .samples("month", small)
      .samples("day", small);
  table.function<month_range>("calendar.monthrange(year, month)").samples("year", years).samples("month", small);
}

}  // namespace firesteel::python
