// Dates and timestamps to and from text, numbers, parts and other zones.

#include <fmt/core.h>

#include <cmath>
#include <functional>

#include "common/names.h"
#include "functions/library/calendar.h"
#include "functions/prepared.h"
#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/spark/legacy_time_pattern.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/time_text.h"

namespace firesteel::functions {
namespace {

namespace spark = runtime::spark;
using runtime::micros_per_second;
using runtime::TimeZone;
using Text = std::string_view;
using MaybeLong = std::optional<int64_t>;

constexpr Text default_pattern = "yyyy-MM-dd HH:mm:ss";

EvalMode mode_of(const Call& call) { return call.name().starts_with("try_") ? EvalMode::Try : call.mode(); }

ExprPtr current_timestamp(Call& /*call*/) { return query_start(); }
ExprPtr local_timestamp(Call& call) { return call.cast(query_start(), TypeId::TimestampNtz); }
ExprPtr current_timezone(Call& call) { return text_literal(call.context().settings.time_zone()); }

ExprPtr current_date(Call& call) {
  call.show_as("current_date");
  return call.cast(query_start(), TypeId::Date);
}

template <TypeId type>
ExprPtr typed_literal(Call& call) {
  const ExprPtr time = cast(call[0], type, EvalMode::Try, call.context());
  const Value* value = literal_value(time);
  if (value != nullptr && value->is_null()) {
    throw Error(ErrorKind::Parse, "INVALID_TYPED_LITERAL",
                fmt::format("The value of the typed literal {} is invalid: '{}'.", quoted_type(type), call.text(0)));
  }
  call.set_text(value != nullptr ? literal_text(type, *value, call.zone())
                                 : fmt::format("{} '{}'", time->type.sql(), call.text(0)));
  return retype(time, type, false);
}

bool has_legacy_patterns(const Call& call) {
  return call.context().settings.text("spark.sql.legacy.timeParserPolicy") == "legacy";
}

template <class Formatter>
ExprPtr format_with(Call& call, const ExprPtr& time, int properties) {
  const ExprPtr pattern = call.as(1, TypeId::String);
  const auto formatter = prepare<Formatter>(pattern);
  return call.rows(
      {time, pattern}, TypeId::String,
      [formatter, zone = call.zone(), zone_name = call.context().settings.time_zone()](int64_t instant, Text text,
                                                                                       Arena& arena) {
        runtime::TextBuilder out(arena);
        formatter(text).append(out, instant, zone, zone_name);
        return out.view();
      },
      properties | formatter.may_fail());
}

ExprPtr format_time(Call& call, const ExprPtr& time, int properties = 0) {
  return has_legacy_patterns(call) ? format_with<spark::LegacyTimeFormatter>(call, time, properties)
                                   : format_with<spark::TimeFormatter>(call, time, properties);
}

ExprPtr date_format(Call& call) { return format_time(call, call.as(0, TypeId::Timestamp)); }

ExprPtr from_unixtime(Call& call) {
  call.set_default(1, text_literal(default_pattern));
  return format_time(call, call.rows([](int64_t seconds) {
    return Timestamp{static_cast<int64_t>(static_cast<uint64_t>(seconds) * micros_per_second)};
  }),
                     Nullable);
}

// The first argument as a timestamp of `type`, read by the pattern in the second if it is text.
ExprPtr parse_time(Call& call, const DataType& type) {
  const EvalMode mode = mode_of(call);
  const int nullable = mode == EvalMode::Ansi ? 0 : Nullable;
  const ExprPtr pattern = call.as(1, TypeId::String);
  if (is_datetime(call.type(0))) {
    const ExprPtr time = call.cast(call[0], type);
    return retype(time, type, call[0]->nullable || pattern->nullable || nullable != 0);
  }
  const Text alternative = call.name() == "to_date" ? "try_to_date" : "try_to_timestamp";
  const auto parse_with = [&](const auto& parser, auto read) {
    return call.rows(
        {call.as(0, TypeId::String), pattern}, type,
        [parser, read, mode, alternative, zone = call.zone()](Text text, Text source) -> MaybeLong {
          const MaybeLong time = read(parser(source), text, zone);
          if (time || mode != EvalMode::Ansi) return time;
          throw Error(ErrorKind::DateTime, "CANNOT_PARSE_TIMESTAMP",
                      fmt::format("Text '{}' could not be parsed with the pattern '{}'. Use `{}` to tolerate invalid "
                                  "input string and return NULL instead.",
                                  text, source, alternative));
        },
        nullable | (mode == EvalMode::Ansi ? MayFail : parser.may_fail()));
  };
  const bool is_local = type.is(TypeId::TimestampNtz);
  if (!is_local && has_legacy_patterns(call))
    return parse_with(prepare<spark::LegacyTimeParser>(pattern), std::mem_fn(&spark::LegacyTimeParser::instant));
  return parse_with(prepare<spark::TimeParser>(pattern),
                    [is_local](const spark::TimeParser& parser, Text text, const TimeZone& zone) -> MaybeLong {
                      const std::optional<spark::ParsedTime> time = parser.parse(text);
                      if (!time) return std::nullopt;
                      return is_local ? time->local_micros : time->instant(zone);
                    });
}

template <TypeId type>
ExprPtr to_time(Call& call) {
  if (call.size() == 2) return call.cast(parse_time(call, type == TypeId::Date ? TypeId::Timestamp : type), type);
  const bool casts_directly = is_datetime(call.type(0)) || (type == TypeId::Timestamp && call.type(0).is_numeric());
  const ExprPtr source = casts_directly ? call[0] : call.as(0, TypeId::String);
  return cast(source, type, mode_of(call) == EvalMode::Ansi ? EvalMode::Ansi : EvalMode::Legacy, call.context());
}

ExprPtr unix_timestamp(Call& call) {
  if (call.size() == 0) {
    call.set_text(fmt::format("unix_timestamp(current_timestamp(), {})", default_pattern));
    return call.invoke("unix_timestamp", {query_start()});
  }
  call.set_default(1, text_literal(default_pattern));
  if (call.type(0).is_numeric()) throw call.wrong_type(0, R"(("STRING" or "DATE" or "TIMESTAMP" or "TIMESTAMP_NTZ"))");
  const ExprPtr time =
      parse_time(call, call.type(0).is(TypeId::TimestampNtz) ? TypeId::TimestampNtz : TypeId::Timestamp);
  return call.rows({time}, TypeId::Long, [](int64_t micros) { return micros / micros_per_second; });
}

int64_t unit_in_name(const Call& call) {
  return call.name().ends_with("seconds") ? micros_per_second : call.name().ends_with("millis") ? 1000 : 1;
}

ExprPtr exactly(const Call& call, TypeId type) {
  if (!call.type(0).is(type) && !call.type(0).is(TypeId::Null)) throw call.wrong_type(0, quoted_type(type));
  return call.as(0, type);
}

ExprPtr to_unix_number(Call& call) {
  return call.rows({exactly(call, TypeId::Timestamp)}, TypeId::Long,
                   [unit = unit_in_name(call)](int64_t micros) { return runtime::floor_div(micros, unit); });
}

ExprPtr unix_date(Call& call) {
  return call.rows({exactly(call, TypeId::Date)}, TypeId::Int, [](int32_t days) { return days; });
}
Date date_from_unix_date(int32_t days) { return {days}; }

ExprPtr from_unix_number(Call& call) {
  const int64_t unit = unit_in_name(call);
  const DataType& type = call.type(0);
  if (type.is_integral() || type.is(TypeId::Null))
    return call.rows([unit](int64_t count) { return Timestamp{multiply_exactly(count, unit)}; }, MayFail);
  if (unit != micros_per_second || !type.is_numeric())
    throw call.wrong_type(0, unit == micros_per_second ? R"("NUMERIC")" : R"("INTEGRAL")");
  if (type.is_floating()) return cast(call[0], TypeId::Timestamp, EvalMode::Legacy, call.context());
  return call.rows(
      {call[0]}, TypeId::Timestamp,
      [scale = type.scale()](Int128 seconds) {
        const runtime::Int256 scaled = runtime::Int256{seconds} * micros_per_second;
        const runtime::Int256 micros = runtime::drop_digits(scaled, scale, runtime::Rounding::Down);
        if (micros != runtime::drop_digits(scaled, scale, runtime::Rounding::Up))
          throw Error(ErrorKind::Arithmetic, "", "Rounding necessary");
        if (micros != static_cast<int64_t>(micros)) throw_overflow();
        return static_cast<int64_t>(micros);
      },
      MayFail);
}

// Moves a time on a wall clock into or out of the zone that `name` gives.
ExprPtr shift_zone(Call& call, const ExprPtr& time, const ExprPtr& name, bool to_utc) {
  const Prepared<TimeZone> zone(name, spark::zone_named);
  return call.rows(
      {time, name}, time->type,
      [zone, to_utc](int64_t micros, Text text) {
        return to_utc ? zone(text).to_utc(micros) : zone(text).to_local(micros);
      },
      zone.may_fail());
}

ExprPtr utc_timestamp(Call& call) {
  return shift_zone(call, call.as(0, TypeId::Timestamp), call.as(1, TypeId::String), call.name().starts_with("to_"));
}

ExprPtr convert_timezone(Call& call) {
  const size_t last = call.size() - 1;
  if (last == 1) call.set_text(fmt::format("convert_timezone(current_timezone(), {}, {})", call.text(0), call.text(1)));
  const ExprPtr in_utc = shift_zone(call, call.as(last, TypeId::TimestampNtz),
                                    last == 1 ? current_timezone(call) : call.as(0, TypeId::String), true);
  return shift_zone(call, in_utc, call.as(last - 1, TypeId::String), false);
}

std::nullopt_t invalid_field(EvalMode mode, Text what) {
  if (mode != EvalMode::Ansi) return std::nullopt;
  throw Error(ErrorKind::DateTime, "DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION", fmt::format("Invalid {}.", what));
}

int properties_of(EvalMode mode) { return mode == EvalMode::Ansi ? MayFail : Nullable; }

ExprPtr make_date(Call& call) {
  return call.rows(
      [mode = mode_of(call)](int32_t year, int32_t month, int32_t day) -> std::optional<Date> {
        if (const std::optional<int32_t> days = spark::checked_days(year, month, day)) return Date{*days};
        return invalid_field(mode, fmt::format("date: year {}, month {}, day {}", year, month, day));
      },
      properties_of(mode_of(call)));
}

ExprPtr make_timestamp(Call& call) {
  const bool is_local = call.name().ends_with("_ntz");
  if (call.size() < 6) throw unsupported(call.name() + " of a date and a time");
  if (is_local && call.size() == 7) throw call.wrong_count("6");
  if (call.name() == "try_make_timestamp") call.show_as(call.name(), 6);
  const EvalMode mode = mode_of(call);
  const Exprs parts = {make_date(call), call.as(3, TypeId::Int), call.as(4, TypeId::Int),
                       call.as(5, DataType::decimal(16, 6))};
  const ExprPtr local = call.rows(
      parts, is_local ? TypeId::TimestampNtz : TypeId::Timestamp,
      [mode](int64_t days, int64_t hour, int64_t minute, int64_t micros) -> MaybeLong {
        const bool is_valid =
            hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && micros >= 0 && micros <= runtime::micros_per_minute;
        const MaybeLong time =
            is_valid ? spark::checked_micros(days, (hour * 60 + minute) * runtime::micros_per_minute + micros)
                     : std::nullopt;
        return time ? time
                    : invalid_field(mode, fmt::format("time: hour {}, minute {}, second {}", hour, minute,
                                                      micros / micros_per_second));
      },
      properties_of(mode));
  return is_local
             ? local
             : shift_zone(call, local, call.size() == 7 ? call.as(6, TypeId::String) : current_timezone(call), true);
}

[[noreturn]] void throw_interval_overflow() {
  throw Error(
      ErrorKind::Arithmetic, "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION",
      "Integer overflow while operating with intervals. Try devising appropriate values for the interval parameters.");
}

ExprPtr make_day_time_interval(Call& call) {
  const DataType seconds = DataType::decimal(18, 6);
  for (size_t i = 0; i < 3; ++i) call.set_default(i, integer_literal(0));
  call.set_default(3, plan::literal(seconds, {Int128{0}}));
  return call.rows(
      {call.as(0, TypeId::Int), call.as(1, TypeId::Int), call.as(2, TypeId::Int), call.as(3, seconds)},
      TypeId::DayTimeInterval,
      [](int64_t days, int64_t hours, int64_t minutes, int64_t micros) {
        const Int128 total = Int128{(days * 24 + hours) * 60 + minutes} * runtime::micros_per_minute + micros;
        if (total != static_cast<int64_t>(total)) throw_interval_overflow();
        return total;
      },
      MayFail);
}

ExprPtr make_year_month_interval(Call& call) {
  for (size_t i = 0; i < 2; ++i) call.set_default(i, integer_literal(0));
  return call.rows(
      call.all_as(TypeId::Int), TypeId::YearMonthInterval,
      [](int64_t years, int64_t months) {
        if (!std::in_range<int32_t>(years * 12 + months)) throw_interval_overflow();
        return years * 12 + months;
      },
      MayFail);
}

constexpr Function functions[] = {
    {"current_timestamp, now", 0, 0, current_timestamp},
    {"localtimestamp", 0, 0, local_timestamp},
    {"current_date, curdate", 0, 0, current_date},
    {"current_timezone", 0, 0, current_timezone},
    {"date literal", 1, 1, typed_literal<TypeId::Date>},
    {"timestamp literal, timestamp_ltz literal", 1, 1, typed_literal<TypeId::Timestamp>},
    {"timestamp_ntz literal", 1, 1, typed_literal<TypeId::TimestampNtz>},
    {"date_format", 2, 2, date_format},
    {"from_unixtime", 1, 2, from_unixtime},
    {"to_date", 1, 2, to_time<TypeId::Date>},
    {"try_to_date", 1, 2, to_time<TypeId::Date>},
    {"to_timestamp, to_timestamp_ltz", 1, 2, to_time<TypeId::Timestamp>},
    {"try_to_timestamp", 1, 2, to_time<TypeId::Timestamp>},
    {"to_timestamp_ntz", 1, 2, to_time<TypeId::TimestampNtz>},
    {"unix_timestamp", 0, 2, unix_timestamp},
    {"to_unix_timestamp", 1, 2, unix_timestamp},
    {"unix_seconds", 1, 1, to_unix_number},
    {"unix_millis", 1, 1, to_unix_number},
    {"unix_micros", 1, 1, to_unix_number},
    {"unix_date", 1, 1, unix_date},
    row_function<date_from_unix_date>("date_from_unix_date"),
    {"timestamp_seconds", 1, 1, from_unix_number},
    {"timestamp_millis", 1, 1, from_unix_number},
    {"timestamp_micros", 1, 1, from_unix_number},
    {"from_utc_timestamp", 2, 2, utc_timestamp},
    {"to_utc_timestamp", 2, 2, utc_timestamp},
    {"convert_timezone", 2, 3, convert_timezone},
    {"make_date", 3, 3, make_date},
    {"make_timestamp, make_timestamp_ltz", 1, 7, make_timestamp},
    {"make_timestamp_ntz", 1, 7, make_timestamp},
    {"try_make_timestamp, try_make_timestamp_ltz", 1, 7, make_timestamp},
    {"try_make_timestamp_ntz", 1, 7, make_timestamp},
    {"make_dt_interval", 0, 4, make_day_time_interval},
    {"make_ym_interval", 0, 2, make_year_month_interval},
};

}  // namespace

const Family time_conversion_family{"Making and converting times", functions};

}  // namespace firesteel::functions
