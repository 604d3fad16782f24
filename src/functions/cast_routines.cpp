// How each cast is computed.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/typed_rows.h"
#include "functions/value_text.h"
#include "functions/variant_casts.h"
#include "runtime/spark/interval_text.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/time_text.h"

namespace firesteel::functions {
namespace {

namespace spark = runtime::spark;
using runtime::micros_per_second;
using MaybeLong = std::optional<int64_t>;
using MaybeDecimal = std::optional<Int128>;
constexpr int micros_scale = 6;

struct Cast {
  DataType from;
  DataType to;
  EvalMode mode;
  runtime::TimeZone zone;

  std::nullopt_t malformed(const Value& value) const {
    if (mode != EvalMode::Ansi) return std::nullopt;
    const ErrorKind kind = to.is_numeric()   ? ErrorKind::NumberFormat
                           : is_datetime(to) ? ErrorKind::DateTime
                                             : ErrorKind::Runtime;
    throw Error(
        kind, "CAST_INVALID_INPUT",
        fmt::format("The value {} of the type {} cannot be cast to {} because it is malformed. Correct the value "
                    "as per the syntax, or change its target type. Use `try_cast` to tolerate malformed input and "
                    "return NULL instead.",
                    message_text(from, value, zone), quoted_type(from), quoted_type(to)));
  }

  std::nullopt_t malformed(std::string_view text) const {
    return mode == EvalMode::Ansi ? malformed(Value{std::string(text)}) : std::nullopt;
  }

  template <class T>
  std::optional<T> checked(std::optional<T> parsed, std::string_view text) const {
    return parsed ? parsed : malformed(text);
  }

  std::nullopt_t overflow(const Value& value) const {
    if (mode == EvalMode::Try) return std::nullopt;
    throw Error(ErrorKind::Arithmetic, "CAST_OVERFLOW",
                fmt::format("The value {} of the type {} cannot be cast to {} due to an overflow. Use `try_cast` to "
                            "tolerate overflow and return NULL instead.",
                            message_text(from, value, zone), quoted_type(from), quoted_type(to)));
  }

  // Of a source that is stored as an integer.
  std::nullopt_t overflow(Int128 stored) const {
    return overflow(from.is(TypeId::Decimal) ? Value{stored} : Value{static_cast<int64_t>(stored)});
  }
};

MaybeDecimal decimal_from_text(std::string_view text, const Cast& cast, const DecimalTarget& target) {
  const std::optional<runtime::ParsedDecimal> number = spark::read_decimal(text);
  if (!number) return cast.malformed(text);
  if (runtime::count_digits(number->digits) - number->scale > DataType::max_decimal_precision) {
    if (cast.mode != EvalMode::Ansi) return std::nullopt;
    throw Error(ErrorKind::Arithmetic, "NUMERIC_OUT_OF_SUPPORTED_RANGE",
                fmt::format("The value {} cannot be interpreted as a numeric since it has more than 38 digits.", text));
  }
  const MaybeDecimal unscaled = runtime::rescale(*number, target.scale(), runtime::Rounding::HalfUp);
  return unscaled ? target.fit(*unscaled, target.scale()) : target.out_of_range(text);
}

// This fails outside ANSI mode too.
MaybeLong interval_from_text(std::string_view text, const Cast& cast) {
  const MaybeLong amount = spark::read_interval(text, cast.to);
  if (amount || cast.mode == EvalMode::Try) return amount;
  throw Error(ErrorKind::IllegalArgument, "INVALID_INTERVAL_FORMAT",
              fmt::format("Error parsing '{}' to {}. Please ensure that the value provided is in a valid format for "
                          "defining an interval.",
                          text, cast.to.simple_string()));
}

RowLoop from_text(const Cast& cast) {
  using Text = std::string_view;
  switch (cast.to.id()) {
    case TypeId::Binary: return [](Text text) { return text; };
    case TypeId::Boolean: return [cast](Text text) { return cast.checked(spark::read_boolean(text), text); };
    case TypeId::Float: return [cast](Text text) { return cast.checked(spark::read_float(text), text); };
    case TypeId::Double: return [cast](Text text) { return cast.checked(spark::read_double(text), text); };
    case TypeId::Date: return [cast](Text text) { return cast.checked(spark::read_date(text), text); };
    case TypeId::Timestamp:
      return [cast](Text text) { return cast.checked(spark::read_timestamp(text, cast.zone), text); };
    case TypeId::TimestampNtz:
      return [cast](Text text) { return cast.checked(spark::read_local_timestamp(text), text); };
    case TypeId::Decimal:
      return [cast, target = DecimalTarget(cast.to, cast.mode)](Text text) {
        return decimal_from_text(text, cast, target);
      };
    case TypeId::DayTimeInterval:
    case TypeId::YearMonthInterval: return [cast](Text text) { return interval_from_text(text, cast); };
    case TypeId::CalendarInterval:
      return [](Text text) {
        const auto terms = spark::read_interval_terms(text);
        return terms ? std::optional(terms->sum.bits()) : std::nullopt;
      };
    default:
      return [cast, range = IntegerRange(cast.to)](Text text) -> MaybeLong {
        const MaybeLong value = spark::read_integer(text, cast.mode == EvalMode::Legacy);
        return value && range.holds(*value) ? value : cast.malformed(text);
      };
  }
}

RowLoop from_floating(const Cast& cast) {
  if (cast.to.is_floating()) return [](double value) { return value; };
  if (cast.to.is(TypeId::Boolean)) return [](double value) { return value != 0; };
  if (cast.to.is(TypeId::Decimal)) {
    return [target = DecimalTarget(cast.to, cast.mode)](double value) { return target.fit_double(value); };
  }
  if (cast.to.is(TypeId::Timestamp)) {
    return [cast](double seconds) -> MaybeLong {
      if (!std::isfinite(seconds)) return cast.malformed(Value{seconds});
      const double micros = seconds * micros_per_second;
      if (cast.mode != EvalMode::Legacy && std::abs(micros) > 0x1p63) return cast.overflow(Value{seconds});
      return saturate_to_long(micros);
    };
  }
  return [cast, range = IntegerRange(cast.to)](double value) -> MaybeLong {
    const auto max = static_cast<double>(range.max);
    if (value < max && value > -max) return static_cast<int64_t>(value);
    const bool fits = std::floor(value) <= max && std::ceil(value) >= static_cast<double>(range.min());
    if (!fits && cast.mode != EvalMode::Legacy) return cast.overflow(Value{value});
    // Java goes through int to anything narrower.
    const int64_t whole = saturate_to_long(value);
    return range.max == INT64_MAX ? whole : std::clamp<int64_t>(whole, INT32_MIN, INT32_MAX);
  };
}

RowLoop to_interval(const Cast& cast) {
  const int64_t unit = spark::unit_size(cast.to.last_unit());
  if (is_interval(cast.from)) {
    return [step = cast.to.last_unit() == IntervalUnit::Second ? 1 : unit](int64_t amount) {
      return amount - amount % step;
    };
  }
  return [cast, unit, range = IntegerRange(cast.to)](Int128 number) -> MaybeLong {
    const runtime::Int256 amount =
        runtime::drop_digits(runtime::Int256{number} * unit, cast.from.scale(), runtime::Rounding::HalfUp);
    if (amount < range.min() || amount > range.max) return cast.overflow(number);
    return static_cast<int64_t>(amount);
  };
}

RowLoop from_interval(const Cast& cast) {
  const int64_t unit = spark::unit_size(cast.from.last_unit());
  if (cast.to.is(TypeId::Decimal)) {
    const DecimalTarget target(cast.to, cast.mode == EvalMode::Try ? EvalMode::Try : EvalMode::Ansi);
    return [target, unit](int64_t amount) {
      return unit == micros_per_second ? target.fit(amount, micros_scale) : target.fit(amount / unit, 0);
    };
  }
  return [cast, unit, range = IntegerRange(cast.to)](int64_t amount) -> MaybeLong {
    return range.holds(amount / unit) ? MaybeLong(amount / unit) : cast.overflow(Int128{amount});
  };
}

RowLoop from_decimal(const Cast& cast) {
  const int scale = cast.from.scale();
  switch (cast.to.id()) {
    case TypeId::Boolean: return [](Int128 value) { return value != 0; };
    case TypeId::Double: return [scale](Int128 value) { return runtime::decimal_to_double(value, scale); };
    case TypeId::Float:
      // Through text, as going through double would round twice.
      return [scale](Int128 value, Arena& arena) {
        runtime::TextBuilder text(arena);
        runtime::append_decimal(text, value, scale);
        return runtime::parse_float(text.view());
      };
    case TypeId::Decimal:
      return [scale, target = DecimalTarget(cast.to, cast.mode)](Int128 value) { return target.fit(value, scale); };
    case TypeId::Timestamp:
      return [scale](Int128 seconds) {
        return static_cast<int64_t>(
            runtime::drop_digits(runtime::Int256{seconds} * micros_per_second, scale, runtime::Rounding::Down));
      };
    default:
      return [cast, scale, range = IntegerRange(cast.to)](Int128 value) -> MaybeLong {
        const Int128 whole = runtime::drop_digits(value, scale, runtime::Rounding::Down);
        if (cast.mode != EvalMode::Legacy && (whole < range.min() || whole > range.max)) return cast.overflow(value);
        return static_cast<int64_t>(whole);
      };
  }
}

RowLoop from_integer(const Cast& cast) {
  switch (cast.to.id()) {
    case TypeId::Boolean: return [](int64_t value) { return value != 0; };
    case TypeId::Float: return [](int64_t value) { return static_cast<float>(value); };
    case TypeId::Double: return [](int64_t value) { return static_cast<double>(value); };
    case TypeId::Decimal:
      return [target = DecimalTarget(cast.to, cast.mode)](int64_t value) { return target.fit(value, 0); };
    case TypeId::Timestamp:
      return [unit = cast.from.is(TypeId::Boolean) ? 1 : micros_per_second](int64_t value) {
        return static_cast<int64_t>(std::clamp<Int128>(Int128{value} * unit, INT64_MIN, INT64_MAX));
      };
    case TypeId::Binary:
      return [size = cell_size(storage_of(cast.from))](int64_t value, Arena& arena) {
        const uint64_t big_endian = __builtin_bswap64(value);
        return arena.copy({reinterpret_cast<const char*>(&big_endian) + sizeof value - size, size});
      };
    default:
      return [cast, range = IntegerRange(cast.to)](int64_t value) -> MaybeLong {
        return range.holds(value) || cast.mode == EvalMode::Legacy ? MaybeLong(value) : cast.overflow(Int128{value});
      };
  }
}

RowLoop between_times(const Cast& cast) {
  const runtime::TimeZone source = cast.from.is(TypeId::Timestamp) ? cast.zone : runtime::TimeZone();
  const runtime::TimeZone target = cast.to.is(TypeId::Timestamp) ? cast.zone : runtime::TimeZone();
  if (cast.from.is(TypeId::Date)) {
    return [target](int64_t days) { return target.to_utc(multiply_exactly(days, runtime::micros_per_day)); };
  }
  if (cast.to.is(TypeId::Date))
    return [source](int64_t micros) { return runtime::day_of_micros(source.to_local(micros)); };
  return [source, target](int64_t micros) { return target.to_utc(source.to_local(micros)); };
}

RowLoop from_timestamp(const Cast& cast) {
  const auto seconds_of = [](int64_t micros) { return static_cast<double>(micros) / micros_per_second; };
  if (cast.to.is(TypeId::Boolean)) return [](int64_t micros) { return micros != 0; };
  if (cast.to.is_floating()) return seconds_of;
  if (cast.to.is(TypeId::Decimal)) {
    return [seconds_of, target = DecimalTarget(cast.to, cast.mode)](int64_t micros) {
      return target.fit_double(seconds_of(micros));
    };
  }
  return [cast, range = IntegerRange(cast.to)](int64_t micros) -> MaybeLong {
    const int64_t seconds = runtime::floor_div(micros, micros_per_second);
    if (range.holds(seconds)) return seconds;
    return cast.mode == EvalMode::Legacy ? std::nullopt : cast.overflow(Int128{micros});
  };
}

RowLoop between_atoms(const Cast& cast) {
  if (cast.from.is(TypeId::String)) return from_text(cast);
  if (is_interval(cast.to)) return to_interval(cast);
  if (is_interval(cast.from)) return from_interval(cast);
  if (is_datetime(cast.from) && is_datetime(cast.to)) return between_times(cast);
  if (cast.from.is(TypeId::Timestamp)) return from_timestamp(cast);
  if (cast.from.is(TypeId::Decimal)) return from_decimal(cast);
  return cast.from.is_floating() ? from_floating(cast) : from_integer(cast);
}

// Runs `function` on those `rows` of `column`.
void run_on_rows(const plan::VectorFunction& function, ColumnView column, const std::vector<uint32_t>& rows,
                 ColumnWriter& result) {
  std::vector<uint32_t> cells;
  cells.reserve(rows.size());
  for (const uint32_t row : rows) cells.push_back(column.cell_of(row));
  column.selection = cells.data();
  if (!cells.empty()) function({{&column, 1}, cells.size()}, result);
}

plan::VectorFunction between_lists(plan::VectorFunction cast_elements) {
  return [cast_elements = std::move(cast_elements)](const Batch& batch, ColumnWriter& result) {
    const ColumnView& lists = batch.columns[0];
    std::vector<uint32_t> elements;
    for (size_t row = 0; row < batch.rows; ++row) {
      if (lists.is_null(row)) {
        result.set_null(row);
        continue;
      }
      const ListCell list = lists.at<ListCell>(row);
      result.add_elements(row, list.length);
      for (size_t i = 0; i < list.length; ++i) elements.push_back(list.offset + i);
    }
    run_on_rows(cast_elements, lists.children[0], elements, result.child(0));
  };
}

plan::VectorFunction between_structs(std::vector<plan::VectorFunction> cast_fields) {
  return [cast_fields = std::move(cast_fields)](const Batch& batch, ColumnWriter& result) {
    const ColumnView& structs = batch.columns[0];
    std::vector<uint32_t> cells(batch.rows);
    for (size_t row = 0; row < batch.rows; ++row) cells[row] = structs.cell_of(row);
    for (size_t i = 0; i < cast_fields.size(); ++i)
      run_on_rows(cast_fields[i], structs.children[i], cells, result.child(i));
    for (size_t row = 0; row < batch.rows; ++row) {
      if (structs.is_null(row)) result.set_null(row);
    }
  };
}

}  // namespace

plan::VectorFunction cast_routine(const DataType& from, const DataType& to, EvalMode mode,
                                  const runtime::TimeZone& zone) {
  if (from.same_shape(to)) {
    return
        [to](const Batch& batch, ColumnWriter& result) { copy_rows(to, batch.columns[0], 0, result, 0, batch.rows); };
  }
  if (from.is(TypeId::Null) || (from.is(TypeId::Date) && to.id() < TypeId::String)) {
    return vectorize([](const Row& row) { row.result.set_null(); }, true);
  }
  if (from.is(TypeId::Variant) || to.is(TypeId::Variant)) return variant_cast(from, to, mode, zone);
  if (to.is(TypeId::String)) {
    const TextStyle style{.zone = zone, .plain_decimals = mode != EvalMode::Legacy};
    return vectorize(
        [from, style](const Row& row) {
          runtime::TextBuilder text(row.arena);
          append_value(text, from, row[0], style);
          row.result.set_text(text.view());
        },
        false);
  }
  if (!to.is_nested()) return between_atoms({from, to, mode, zone}).vectorize({&from, 1}, to);
  std::vector<plan::VectorFunction> parts;
  for (size_t i = 0; i < to.fields().size(); ++i)
    parts.push_back(cast_routine(from.fields()[i].type, to.fields()[i].type, mode, zone));
  return to.is(TypeId::Struct) ? between_structs(std::move(parts)) : between_lists(std::move(parts[0]));
}

}  // namespace firesteel::functions
