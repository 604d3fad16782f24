#include "formats/csv/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "common/names.h"
#include "runtime/spark/number_text.h"
#include "runtime/text/ascii.h"

namespace firesteel::formats {
namespace {

namespace spark = runtime::spark;

std::optional<bool> read_boolean(std::string_view text) {
  if (runtime::equals_ignoring_ascii_case(text, "true")) return true;
  return runtime::equals_ignoring_ascii_case(text, "false") ? std::optional(false) : std::nullopt;
}

// A cast takes "inf" and "nan" in any case, which Java does not.
bool is_java_spelling(std::string_view text) {
  text = spark::java_trim(text);
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return !runtime::is_ascii_letter(text[0]) || text == "NaN" || text == "Infinity";
}

// At most so many digits, with perhaps a minus sign.
bool is_short_integer(std::string_view text, size_t most_digits) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.size() <= most_digits && are_digits(text);
}

bool is_plain_number(std::string_view text) {
  constexpr size_t surely_finite = 100;
  if (text.starts_with('-')) text.remove_prefix(1);
  size_t point = text.size();
  while (point > 0 && runtime::is_ascii_digit(text[point - 1])) --point;
  if (point == text.size() || text.size() > surely_finite) return false;
  return point == 0 || (text[point - 1] == '.' && are_digits(text.substr(0, point - 1)));
}

}  // namespace

CsvValues::CsvValues(Options& options, const plan::Settings& settings, std::string null_value)
    : null_value_(std::move(null_value)),
      nan_(options.take("nanValue").value_or("NaN")),
      infinity_(options.take("positiveInf").value_or("Inf")),
      negative_infinity_(options.take("negativeInf").value_or("-Inf")),
      infers_dates_(options.take_flag("preferDate", true)),
      times_(options, settings) {}

template <class Float>
std::optional<Float> CsvValues::read_floating(std::string_view text) const {
  const auto is = [text](const std::string& word) {
    return text.size() == word.size() && (text.empty() || text[0] == word[0]) && text == word;
  };
  if (is(nan_)) return NAN;
  if (is(negative_infinity_)) return -INFINITY;
  if (is(infinity_)) return INFINITY;
  std::optional<Float> value;
  if constexpr (std::is_same_v<Float, float>) {
    value = spark::read_float(text);
  } else {
    value = spark::read_double(text);
  }
  return value && (std::isfinite(*value) || is_java_spelling(text)) ? value : std::nullopt;
}

[[gnu::always_inline]] inline bool CsvValues::store_value(std::string_view text, const DataType& type,
                                                          ColumnWriter& column, size_t row) const {
  switch (type.id()) {
    case TypeId::Boolean: return store<bool>(read_boolean(text), column, row);
    case TypeId::Byte: return store<int8_t>(read_java_long(text), column, row);
    case TypeId::Short: return store<int16_t>(read_java_long(text), column, row);
    case TypeId::Int: return store<int32_t>(read_java_long(text), column, row);
    case TypeId::Long: return store<int64_t>(read_java_long(text), column, row);
    case TypeId::Float: return store<float>(read_floating<float>(text), column, row);
    case TypeId::Double: return store<double>(read_floating<double>(text), column, row);
    case TypeId::Decimal: return store_decimal(text, type, column, row);
    case TypeId::Date: return store<int32_t>(times_.date(text), column, row);
    case TypeId::Timestamp: return store<int64_t>(times_.timestamp(text), column, row);
    case TypeId::TimestampNtz: return store<int64_t>(times_.local_timestamp(text), column, row);
    case TypeId::String:
    case TypeId::Binary: column.set_text(row, text); return true;
    default: return false;
  }
}

bool CsvValues::convert(std::string_view text, const DataType& type, ColumnWriter& column, size_t row) const {
  const bool is_null = text == null_value_;
  if (!is_null && store_value(text, type, column, row)) return true;
  column.set_null(row);
  return is_null;
}

// Spark tries the types in this order, and starts at the one that the column has so far.
DataType CsvValues::first_type_from(TypeId start, std::string_view text) const {
  switch (start) {
    case TypeId::Null:
    case TypeId::Int:
    case TypeId::Long:
      if (const std::optional<int64_t> integer = read_java_long(text))
        return start != TypeId::Long && std::in_range<int32_t>(*integer) ? TypeId::Int : TypeId::Long;
      [[fallthrough]];
    case TypeId::Decimal:
      if (const auto number = read_java_decimal(text); number && number->scale == 0 && number->dropped == 0)
        return *decimal_type_of(*number);
      [[fallthrough]];
    case TypeId::Double:
      if (read_floating<double>(text)) return TypeId::Double;
      [[fallthrough]];
    case TypeId::Date:
      if (infers_dates_ && times_.looks_like_date(text)) return TypeId::Date;
      [[fallthrough]];
    case TypeId::Timestamp:
      if (times_.looks_like_timestamp(text)) return TypeId::Timestamp;
      [[fallthrough]];
    default: return read_boolean(text) ? TypeId::Boolean : TypeId::String;
  }
}

void CsvValues::observe(std::string_view text, DataType& type) const {
  if (type.is(TypeId::String) || text.empty() || text == null_value_) return;
  const DataType seen = first_type_from(type.id(), text);
  if (seen.id() != type.id() || seen.is(TypeId::Decimal)) type = merged(type, seen);
}

bool CsvValues::observe(CsvFields record, std::span<DataType> types) const {
  bool has_changed = false;
  for (size_t i = 0; i < std::min(record.size(), types.size()); ++i) {
    const std::string_view text = record[i];
    const TypeId id = types[i].id();
    const bool surely_fits = id == TypeId::String ||
                             (id == TypeId::Int && is_short_integer(text, std::numeric_limits<int32_t>::digits10)) ||
                             (id == TypeId::Long && is_short_integer(text, runtime::max_digits<int64_t>)) ||
                             (id == TypeId::Double && is_plain_number(text)) ||
                             (id == TypeId::Date && !times_.has_date_pattern() && read_iso_date(text));
    if (surely_fits) continue;
    observe(text, types[i]);
    has_changed |= types[i].id() != id;
  }
  return has_changed;
}

DataType CsvValues::merged(const DataType& a, const DataType& b) const {
  if (a.is(TypeId::Null) || b.is(TypeId::Null)) return a.is(TypeId::Null) ? b : a;
  if (a.is_numeric() && b.is_numeric()) return wider_number(a, b);
  if (a.id() == b.id()) return a;
  const auto is_time = [](const DataType& type) { return type.is(TypeId::Date) || type.is(TypeId::Timestamp); };
  return is_time(a) && is_time(b) && times_.dates_are_timestamps() ? TypeId::Timestamp : TypeId::String;
}

CsvRowConverter::CsvRowConverter(const CsvValues& values, std::span<const Field> fields, std::vector<size_t> positions,
                                 std::optional<size_t> width)
    : values_(values), fields_(fields), positions_(std::move(positions)), width_(width) {}

size_t CsvRowConverter::fields_needed() const {
  if (width_) return SIZE_MAX;
  return positions_.empty() ? 0 : std::ranges::max(positions_) + 1;
}

bool CsvRowConverter::convert(CsvFields record, ColumnWriters columns, size_t row) {
  bool fits = !width_ || record.size() == *width_;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (positions_[i] >= record.size()) {
      columns[i]->set_null(row);
    } else if (!values_.convert(record[positions_[i]], fields_[i].type, *columns[i], row) &&
               std::exchange(fits, false)) {
      unfit_field_ = i;
    }
  }
  return fits;
}

std::string CsvRowConverter::problem(CsvFields record) const {
  if (width_ && record.size() != *width_)
    return fmt::format("It has {} fields, and the schema has {}.", record.size(), *width_);
  const Field& field = fields_[unfit_field_];
  return fmt::format("Its field {} is not a valid {}.", quoted_name(field.name), field.type.sql());
}

std::vector<Field> csv_schema(std::span<const std::string> names, std::span<const DataType> types) {
  std::vector<Field> fields;
  for (size_t i = 0; i < names.size(); ++i)
    fields.push_back({names[i], types[i].is(TypeId::Null) ? TypeId::String : types[i]});
  return fields;
}

}  // namespace firesteel::formats
