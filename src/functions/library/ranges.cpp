// Evenly spaced values: sequences, and the windows of time around a timestamp.

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "functions/library/calendar.h"
#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/spark/number_text.h"

namespace firesteel::functions {
namespace {

using runtime::micros_per_day;
using runtime::micros_per_second;

void check_direction(int64_t start, int64_t stop, int64_t step) {
  if (start == stop || (start < stop ? step > 0 : step < 0)) return;
  throw Error(ErrorKind::IllegalArgument, "",
              fmt::format("requirement failed: Illegal sequence boundaries: {} to {} by {}", start, stop, step));
}

ExprPtr integer_sequence(Call& call) {
  const Exprs bounds = call.unify(call.arguments());
  const DataType type = bounds[0]->type;
  if (!type.is_integral())
    throw call.mismatch("SEQUENCE_WRONG_INPUT_TYPES", "`sequence` takes integers, or times and an interval.");
  return call.dynamic(
      bounds, DataType::array(type, false),
      [type](const Row& row) {
        const auto start = static_cast<int64_t>(row[0].integer(type));
        const auto stop = static_cast<int64_t>(row[1].integer(type));
        const int64_t step = row.size() == 3 ? static_cast<int64_t>(row[2].integer(type)) : start <= stop ? 1 : -1;
        check_direction(start, stop, step);
        const Int128 size = start == stop ? 1 : (Int128{stop} - start) / step + 1;
        check_list_size(size);
        const Slot first = row.result.make_list(size);
        for (int64_t i = 0; i < size; ++i) (first + i).set_integer(type, start + Int128{step} * i);
      },
      MayFail);
}

ExprPtr time_sequence(Call& call) {
  Exprs arguments = call.unify({call[0], call[1]});
  const DataType type = arguments[0]->type;
  const DataType step_type = call.size() == 3 ? call.type(2) : TypeId::DayTimeInterval;
  if (!is_datetime(type) || !is_interval(step_type))
    throw call.mismatch("SEQUENCE_WRONG_INPUT_TYPES", "`sequence` takes integers, or times and an interval.");
  if (call.size() == 3) arguments.push_back(call[2]);
  const int64_t unit = type.is(TypeId::Date) ? micros_per_day : 1;
  const runtime::TimeZone zone = type.is(TypeId::Timestamp) ? call.zone() : runtime::TimeZone();
  return call.dynamic(
      arguments, DataType::array(type, false),
      [=](const Row& row) {
        const int64_t start = multiply_exactly(static_cast<int64_t>(row[0].integer(type)), unit);
        const int64_t stop = multiply_exactly(static_cast<int64_t>(row[1].integer(type)), unit);
        const int64_t step = row.size() == 3 ? static_cast<int64_t>(row[2].integer(step_type))
                             : start <= stop ? micros_per_day
                                             : -micros_per_day;
        const bool by_months = step_type.is(TypeId::YearMonthInterval);
        if (!by_months && step / unit == 0 && unit > 1)
          throw Error(ErrorKind::IllegalArgument, "", "The step of a sequence of dates must be at least a day.");
        check_direction(start, stop, step);
        if (!by_months && step != 0) check_list_size((Int128{stop} - start) / step);
        std::vector<int64_t> times = {start};
        while (start != stop) {
          const auto count = static_cast<int64_t>(times.size());
          const int64_t next = by_months ? plus_on_calendar(start, step * count, 0, zone)
                                         : add_exactly(plus_on_calendar(start, 0, step / micros_per_day * count, zone),
                                                       step % micros_per_day * count);
          if (step > 0 ? next > stop : next < stop) break;
          times.push_back(next);
        }
        Slot next = row.result.make_list(times.size());
        for (const int64_t time : times) (next++).set_integer(type, runtime::floor_div(time, unit));
      },
      MayFail);
}

ExprPtr sequence(Call& call) {
  return is_datetime(call.type(0)) || is_datetime(call.type(1)) ? time_sequence(call) : integer_sequence(call);
}

// "1 hour 30 minutes", in microseconds.
std::optional<int64_t> read_duration(std::string_view text) {
  static constexpr std::pair<std::string_view, int64_t> units[] = {{"week", 7 * micros_per_day},
                                                                   {"day", micros_per_day},
                                                                   {"hour", runtime::micros_per_hour},
                                                                   {"minute", runtime::micros_per_minute},
                                                                   {"second", micros_per_second},
                                                                   {"millisecond", 1000},
                                                                   {"microsecond", 1}};
  const auto take_word = [&] {
    text = runtime::spark::trim_controls(text);
    std::string word = ascii_lower(text.substr(0, text.find(' ')));
    text.remove_prefix(word.size());
    return word;
  };
  std::optional<int64_t> total;
  for (std::string word = take_word(); !word.empty(); word = take_word()) {
    if (word == "interval" && !total) continue;
    const std::optional<runtime::ParsedDecimal> amount = runtime::parse_decimal(word);
    const std::string name = take_word();
    const auto* unit = std::ranges::find_if(
        units, [&](const auto& known) { return name == known.first || name == fmt::format("{}s", known.first); });
    if (!amount || unit == std::end(units) || (amount->scale != 0 && unit->first != "second")) return std::nullopt;
    const bool is_seconds = unit->first == "second";
    const std::optional<Int128> count = runtime::rescale(*amount, is_seconds ? 6 : 0, runtime::Rounding::Down);
    if (!count || *count != static_cast<int64_t>(*count)) return std::nullopt;
    total =
        add_exactly(total.value_or(0), multiply_exactly(static_cast<int64_t>(*count), is_seconds ? 1 : unit->second));
  }
  return total;
}

int64_t duration_at(const Call& call, size_t index) {
  const Value text = call.constant(index, TypeId::String);
  if (const std::optional<int64_t> micros = text.is_null() ? std::nullopt : read_duration(text.text())) return *micros;
  throw Error(ErrorKind::IllegalArgument, "",
              fmt::format("Unable to parse '{}'. A window is given in weeks or smaller units, as in '1 hour'.",
                          call.text(index)));
}

// A row is repeated for each window that holds its time, and so dropped if that is null.
ExprPtr window(Call& call) {
  const ExprPtr time = timestamp_argument(call, 0);
  const int64_t size = duration_at(call, 1);
  const int64_t slide = call.size() > 2 ? duration_at(call, 2) : size;
  const int64_t offset = call.size() > 3 ? duration_at(call, 3) : 0;
  if (size <= 0 || slide <= 0)
    throw call.mismatch("VALUE_OUT_OF_RANGE", "The window and slide durations must be positive.");
  if (slide > size || offset >= slide || offset <= -slide) {
    throw call.mismatch("PARAMETER_CONSTRAINT_VIOLATION",
                        "The slide must be at most the window's duration, and larger than the start time.");
  }
  call.set_text("window");
  const DataType type = DataType::structure({{"start", time->type}, {"end", time->type}});
  const ExprPtr windows = call.dynamic({time}, DataType::array(type, false), [=](const Row& row) {
    const int64_t instant = row[0].as<int64_t>();
    const auto into_latest = static_cast<int64_t>(runtime::floor_mod(Int128{instant} - offset, slide));
    const int64_t count = (size - into_latest - 1) / slide + 1;
    const Slot first = row.result.make_list(count);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t start = add_exactly(instant, -into_latest - i * slide);
      (first + i).field(0).set(start);
      (first + i).field(1).set(add_exactly(start, size));
    }
  });
  const std::vector<Field> columns = {{"window", type, size != slide}};
  return plan::make_expr(plan::Generator{.columns = columns}, {windows}, DataType::structure(columns), false);
}

ExprPtr window_time(Call& call) {
  const ExprPtr end = extract({call[0], call.text(0)}, {text_literal("end")}, call.context()).expr;
  if (!is_datetime(end->type) || end->type.is(TypeId::Date)) throw call.wrong_type(0, "window");
  return call.rows({end}, end->type, [](int64_t micros) { return add_exactly(micros, -1); });
}

ExprPtr time_bucket(Call& call) {
  if (!is_interval(call.type(0))) throw call.wrong_type(0, R"(("INTERVAL DAY TO SECOND" or "INTERVAL YEAR TO MONTH"))");
  const ExprPtr time = timestamp_argument(call, 1);
  const runtime::TimeZone zone = zone_for(call, time->type);
  if (call.size() == 2) {
    call.set_text(
        fmt::format("time_bucket({}, {}, {} '1970-01-01 00:00:00')", call.text(0), call.text(1), time->type.sql()));
  }
  const Value size = call.constant(0, call.type(0));
  const Value origin = call.size() == 3 ? call.constant(2, time->type) : Value{zone.to_utc(0)};
  if (size.is_null() || origin.is_null()) return plan::literal(time->type, {});
  if (size.integer() <= 0)
    throw call.mismatch("VALUE_OUT_OF_RANGE",
                        fmt::format("The `bucketSize` must be between (0, inf) (current value = {}).", call.text(0)));
  const bool by_months = call.type(0).is(TypeId::YearMonthInterval);
  return call.rows(
      {time}, time->type,
      [zone, by_months, step = size.integer(), first = origin.integer()](int64_t instant) {
        const auto start_of = [&](int64_t bucket) {
          if (by_months) return plus_on_calendar(first, multiply_exactly(bucket, step), 0, zone);
          return add_exactly(plus_on_calendar(first, 0, multiply_exactly(bucket, step / micros_per_day), zone),
                             multiply_exactly(bucket, step % micros_per_day));
        };
        constexpr int64_t micros_per_mean_month = 2'629'746 * micros_per_second;
        auto bucket =
            static_cast<int64_t>((Int128{instant} - first) / (by_months ? Int128{step} * micros_per_mean_month : step));
        while (start_of(bucket) > instant) --bucket;
        while (start_of(bucket + 1) <= instant) ++bucket;
        return start_of(bucket);
      },
      MayFail);
}

constexpr Function functions[] = {
    {"sequence", 2, 3, sequence},
    {"window", 2, 4, window},
    {"window_time", 1, 1, window_time},
    {"time_bucket", 2, 3, time_bucket},
};

}  // namespace

const Family range_family{"Ranges", functions};

}  // namespace firesteel::functions
