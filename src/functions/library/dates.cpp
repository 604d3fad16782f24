// The calendar: parts of dates and times, and moving among them.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/names.h"
#include "functions/library/calendar.h"
#include "functions/library/calendar_intervals.h"
#include "functions/prepared.h"
#include "functions/registry.h"
#include "runtime/spark/time_text.h"
#include "runtime/text/ascii.h"

namespace firesteel::functions {
namespace {

using runtime::civil_from_days;
using runtime::CivilDate;
using runtime::day_of_micros;
using runtime::floor_mod;
using runtime::micros_per_day;
using runtime::micros_per_second;
using runtime::TimeZone;
using Text = std::string_view;

enum class Unit { Microsecond, Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year, Unknown };

// Of the units up to a week.
int64_t micros_in(Unit unit) {
  static constexpr int64_t sizes[] = {1,
                                      1000,
                                      micros_per_second,
                                      runtime::micros_per_minute,
                                      runtime::micros_per_hour,
                                      micros_per_day,
                                      7 * micros_per_day};
  return sizes[static_cast<size_t>(unit)];
}

int64_t months_in(Unit unit) { return unit == Unit::Month ? 1 : unit == Unit::Quarter ? 3 : 12; }

bool is_listed(Text word, Text list) {
  return word.find(' ') == Text::npos &&
         fmt::format(" {} ", list).find(fmt::format(" {} ", ascii_lower(word))) != Text::npos;
}

Unit unit_named(Text name) {
  static constexpr Text names[] = {"microsecond", "millisecond", "second",       "minute",  "hour",
                                   "day dd",      "week",        "month mon mm", "quarter", "year yyyy yy"};
  return static_cast<Unit>(std::ranges::find_if(names, [name](Text list) { return is_listed(name, list); }) - names);
}

int32_t year(Date date) { return civil_from_days(date.days).year; }
int32_t month(Date date) { return civil_from_days(date.days).month; }
int32_t quarter(Date date) { return (month(date) + 2) / 3; }
int32_t day_of_month(Date date) { return civil_from_days(date.days).day; }
int32_t day_of_year(Date date) { return runtime::day_of_year(civil_from_days(date.days)); }
int32_t weekday(Date date) { return runtime::weekday_of(date.days); }
int32_t day_of_week(Date date) { return (weekday(date) + 1) % 7 + 1; }
int32_t week_of_year(Date date) { return runtime::iso_week_of(date.days).week; }
Text day_name(Date date) { return runtime::weekday_names[weekday(date)].substr(0, 3); }
Text month_name(Date date) { return runtime::month_names[month(date) - 1].substr(0, 3); }

// The time on the wall clock, in `unit`, within the next larger unit.
ExprPtr clock_part(Call& call, size_t index, Unit unit, Unit within, const DataType& type) {
  const ExprPtr time = timestamp_argument(call, index);
  return call.rows({time}, type,
                   [zone = zone_for(call, time->type), size = micros_in(unit), period = micros_in(within)](
                       int64_t instant) { return floor_mod(zone.to_local(instant), period) / size; });
}

ExprPtr hour(Call& call) { return clock_part(call, 0, Unit::Hour, Unit::Day, TypeId::Int); }
ExprPtr minute(Call& call) { return clock_part(call, 0, Unit::Minute, Unit::Hour, TypeId::Int); }
ExprPtr second(Call& call) { return clock_part(call, 0, Unit::Second, Unit::Minute, TypeId::Int); }

// The spellings that extract() takes for each IntervalUnit.
constexpr Text field_names[] = {"year y years yr yrs", "month mon mons months",     "day d days",
                                "hour h hours hr hrs", "minute m min mins minutes", "second s sec seconds secs"};

ExprPtr interval_field(Call& call, Text field) {
  const auto unit = static_cast<IntervalUnit>(
      std::ranges::find_if(field_names, [field](Text list) { return is_listed(field, list); }) - field_names);
  if (call.type(1).is(TypeId::CalendarInterval))
    return unit <= IntervalUnit::Second ? calendar_interval_field(call, unit) : nullptr;
  if (unit < call.type(1).first_unit() || unit > call.type(1).last_unit()) return nullptr;
  const bool is_largest = unit == IntervalUnit::Year || unit == IntervalUnit::Day;
  const int64_t period =
      is_largest ? 0 : runtime::spark::unit_size(static_cast<IntervalUnit>(static_cast<int>(unit) - 1));
  return call.rows({call[1]}, interval_field_type(unit),
                   [period, size = unit == IntervalUnit::Second ? 1 : runtime::spark::unit_size(unit)](int64_t amount) {
                     return (period == 0 ? amount : amount % period) / size;
                   });
}

ExprPtr time_field(Call& call, Text field) {
  static constexpr std::pair<Text, Text> by_function[] = {
      {field_names[0], "year"},       {field_names[1], "month"},      {field_names[2], "day"},
      {field_names[3], "hour"},       {field_names[4], "minute"},     {"quarter qtr", "quarter"},
      {"week w weeks", "weekofyear"}, {"dayofweek dow", "dayofweek"}, {"doy", "dayofyear"}};
  for (const auto& [names, function] : by_function) {
    if (is_listed(field, names)) return call.invoke(function, {call[1]});
  }
  if (is_listed(field, field_names[5]))
    return clock_part(call, 1, Unit::Microsecond, Unit::Minute, DataType::decimal(8, 6));
  const bool is_year = is_listed(field, "yearofweek");
  if (!is_year && !is_listed(field, "dayofweek_iso dow_iso")) return nullptr;
  return call.rows({call.as(1, TypeId::Date)}, TypeId::Int,
                   [is_year](Date date) { return is_year ? runtime::iso_week_of(date.days).year : weekday(date) + 1; });
}

ExprPtr extract_field(Call& call) {
  if (call.name() != "date_part") call.set_text(fmt::format("{}({} FROM {})", call.name(), call.text(0), call.text(1)));
  const Value field = call.constant(0, TypeId::String);
  if (field.is_null()) return plan::literal(TypeId::Double, {});
  const bool of_interval = is_interval(call.type(1)) || call.type(1).is(TypeId::CalendarInterval);
  if (ExprPtr result = of_interval ? interval_field(call, field.text()) : time_field(call, field.text())) return result;
  throw analysis_error("INVALID_EXTRACT_FIELD",
                       fmt::format("Cannot extract {} from \"{}\".", quoted_name(field.text()), call.text(1)));
}

ExprPtr add_days(Call& call) {
  const int64_t sign = call.name() == "date_sub" ? -1 : 1;
  if (sign > 0) call.show_as("date_add");
  if (call.type(1).id() > TypeId::Int && !call.type(1).is(TypeId::String))
    throw call.wrong_type(1, R"(("INT" or "SMALLINT" or "TINYINT"))");
  return call.rows([sign](Date date, int32_t days) { return Date{static_cast<int32_t>(date.days + sign * days)}; });
}

int32_t days_between(Date end, Date start) { return static_cast<int32_t>(int64_t{end.days} - start.days); }
Date add_months(Date date, int32_t months) { return {plus_months(date.days, months)}; }

Date last_day(Date date) {
  const CivilDate civil = civil_from_days(date.days);
  return {static_cast<int32_t>(int64_t{date.days} - civil.day + runtime::days_in_month(civil.year, civil.month))};
}

ExprPtr next_day(Call& call) {
  return call.rows(
      [ansi = call.ansi()](Date date, Text name) -> std::optional<Date> {
        for (int64_t day = 0; day < 7; ++day) {
          const Text full = runtime::weekday_names[day];
          if (!runtime::equals_ignoring_ascii_case(
                  name, name.size() == 2 || name.size() == 3 ? full.substr(0, name.size()) : full))
            continue;
          return Date{static_cast<int32_t>(date.days + 1 + floor_mod(day - weekday(date) - 1, 7))};
        }
        if (!ansi) return std::nullopt;
        throw Error(ErrorKind::IllegalArgument, "ILLEGAL_DAY_OF_WEEK",
                    fmt::format("Illegal input for day of week: {}.", name));
      },
      Nullable | (call.ansi() ? MayFail : 0));
}

// Whole where the days of the month agree or are both the last, and otherwise with months of 31 days.
ExprPtr months_between(Call& call) {
  call.set_default(2, boolean_literal(true));
  return call.rows([zone = call.zone()](Timestamp end, Timestamp start, bool rounds) {
    const int64_t end_day = day_of_micros(zone.to_local(end.micros));
    const int64_t start_day = day_of_micros(zone.to_local(start.micros));
    const CivilDate a = civil_from_days(end_day);
    const CivilDate b = civil_from_days(start_day);
    const double months = (a.year - b.year) * 12 + a.month - b.month;
    const auto is_last = [](CivilDate date) { return date.day == runtime::days_in_month(date.year, date.month); };
    if (a.day == b.day || (is_last(a) && is_last(b))) return months;
    const auto seconds_into = [&](Timestamp time, int64_t day) {
      return (time.micros - zone.to_utc(day * micros_per_day)) / micros_per_second;
    };
    const int64_t seconds =
        (a.day - b.day) * runtime::seconds_per_day + seconds_into(end, end_day) - seconds_into(start, start_day);
    const double result = months + static_cast<double>(seconds) / (31 * runtime::seconds_per_day);
    return rounds ? std::floor(result * 1e8 + 0.5) / 1e8 : result;
  });
}

// For a day or any larger unit.
int64_t first_day_of(Unit unit, int64_t days) {
  if (unit <= Unit::Week) return unit == Unit::Day ? days : days - runtime::weekday_of(days);
  const CivilDate date = civil_from_days(days);
  return runtime::days_from_civil(
      {date.year, static_cast<int32_t>(date.month - (date.month - 1) % months_in(unit)), 1});
}

ExprPtr truncate_date(Call& call) {
  return call.rows(
      [units = Prepared<Unit>(call.as(1, TypeId::String), unit_named)](Date date, Text name) -> std::optional<Date> {
        const Unit unit = units(name);
        if (unit < Unit::Week || unit == Unit::Unknown) return std::nullopt;
        return Date{static_cast<int32_t>(first_day_of(unit, date.days))};
      },
      Nullable);
}

ExprPtr truncate_timestamp(Call& call) {
  return call.rows(
      [units = Prepared<Unit>(call.as(0, TypeId::String), unit_named), zone = call.zone()](
          Text name, Timestamp time) -> std::optional<Timestamp> {
        const Unit unit = units(name);
        if (unit == Unit::Unknown) return std::nullopt;
        const int64_t local = zone.to_local(time.micros);
        if (unit <= Unit::Day)
          return Timestamp{to_utc_near(add_exactly(local, -floor_mod(local, micros_in(unit))), time.micros, zone)};
        return Timestamp{zone.to_utc(multiply_exactly(first_day_of(unit, day_of_micros(local)), micros_per_day))};
      },
      Nullable);
}

Unit unit_argument(const Call& call) {
  const Value name = call.constant(0, TypeId::String);
  const Unit unit = name.is_null()                        ? Unit::Unknown
                    : is_listed(name.text(), "dayofyear") ? Unit::Day
                                                          : unit_named(name.text());
  if (unit != Unit::Unknown) return unit;
  throw Error(ErrorKind::IllegalArgument, "INVALID_PARAMETER_VALUE.DATETIME_UNIT",
              fmt::format("The value of parameter(s) `unit` in {} is invalid: '{}' is not a unit of time.",
                          quoted_name(call.name()), call.text(0)));
}

ExprPtr timestamp_add(Call& call) {
  const ExprPtr time = timestamp_argument(call, 2);
  return call.rows(
      {call.as(1, TypeId::Long), time}, time->type,
      [unit = unit_argument(call), zone = zone_for(call, time->type)](int64_t count, int64_t instant) {
        try {
          if (unit >= Unit::Month)
            return plus_on_calendar(instant, narrow_exactly(multiply_exactly(count, months_in(unit))), 0, zone);
          const int64_t micros = multiply_exactly(count, micros_in(unit));
          return unit >= Unit::Day ? plus_day_time(instant, micros, zone) : add_exactly(instant, micros);
        } catch (const Error&) {
          throw Error(ErrorKind::Arithmetic, "DATETIME_OVERFLOW",
                      fmt::format("Datetime operation overflow: add {} units to a timestamp.", count));
        }
      },
      MayFail);
}

// Whole months on the wall clock, as java.time counts them.
int64_t whole_months(int64_t start, int64_t end) {
  const int64_t start_day = day_of_micros(start);
  int64_t end_day = day_of_micros(end);
  const int64_t time_gained = floor_mod(end, micros_per_day) - floor_mod(start, micros_per_day);
  if (end_day > start_day && time_gained < 0) --end_day;
  if (end_day < start_day && time_gained > 0) ++end_day;
  const auto packed = [](CivilDate date) { return (int64_t{date.year} * 12 + date.month) * 32 + date.day; };
  return (packed(civil_from_days(end_day)) - packed(civil_from_days(start_day))) / 32;
}

ExprPtr timestamp_diff(Call& call) {
  return call.rows(call.all_as(TypeId::Timestamp, 1), TypeId::Long,
                   [unit = unit_argument(call), zone = call.zone()](int64_t start, int64_t end) {
                     if (unit >= Unit::Month)
                       return whole_months(zone.to_local(start), zone.to_local(end)) / months_in(unit);
                     return static_cast<int64_t>((Int128{zone.to_local(end)} - zone.to_local(start)) / micros_in(unit));
                   });
}

constexpr Function functions[] = {
    row_function<year>("year"),
    row_function<quarter>("quarter"),
    row_function<month>("month"),
    row_function<day_of_month>("day, dayofmonth"),
    row_function<day_of_year>("dayofyear"),
    row_function<day_of_week>("dayofweek"),
    row_function<weekday>("weekday"),
    row_function<week_of_year>("weekofyear"),
    row_function<day_name>("dayname"),
    row_function<month_name>("monthname"),
    {"hour", 1, 1, hour},
    {"minute", 1, 1, minute},
    {"second", 1, 1, second},
    {"extract, date_part, datepart", 2, 2, extract_field},
    {"date_add, dateadd", 2, 2, add_days},
    {"date_sub", 2, 2, add_days},
    row_function<days_between>("datediff, date_diff"),
    row_function<add_months, MayFail>("add_months"),
    {"months_between", 2, 3, months_between},
    row_function<last_day>("last_day"),
    {"next_day", 2, 2, next_day},
    {"trunc", 2, 2, truncate_date},
    {"date_trunc", 2, 2, truncate_timestamp},
    {"timestampadd", 3, 3, timestamp_add},
    {"timestampdiff", 3, 3, timestamp_diff},
};

}  // namespace

const Family date_family{"The calendar", functions};

}  // namespace firesteel::functions
