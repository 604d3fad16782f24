#include "common/data_type.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/error.h"
#include "common/names.h"

namespace firesteel {
namespace {

std::string interval_name(const DataType& type) {
  static constexpr std::array units = {"year", "month", "day", "hour", "minute", "second"};
  const char* first = units.at(static_cast<size_t>(type.first_unit()));
  const char* last = units.at(static_cast<size_t>(type.last_unit()));
  return first == last ? fmt::format("interval {}", first) : fmt::format("interval {} to {}", first, last);
}

}  // namespace

DataType::DataType(TypeId id) : id_(id) {
  if (id == TypeId::DayTimeInterval) *this = interval(IntervalUnit::Day, IntervalUnit::Second);
  if (id == TypeId::YearMonthInterval) *this = interval(IntervalUnit::Year, IntervalUnit::Month);
  if (id == TypeId::Decimal) *this = decimal(10, 0);
}

DataType::DataType(TypeId id, std::vector<Field> fields) : id_(id) {
  for (const Field& field : fields) nesting_ = std::max(nesting_, field.type.nesting_);
  if (++nesting_ > max_nesting) {
    throw analysis_error("FIRESTEEL_LIMIT", fmt::format("A type may be nested at most {} deep.", max_nesting));
  }
  fields_ = std::make_shared<const std::vector<Field>>(std::move(fields));
}

DataType DataType::decimal(int precision, int scale) {
  if (precision > max_decimal_precision) {
    throw Error(ErrorKind::Arithmetic, "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                fmt::format("Decimal precision {} exceeds max precision {}.", precision, max_decimal_precision));
  }
  if (precision < 1 || scale < 0 || scale > precision) {
    throw analysis_error("", fmt::format("decimal({},{}) needs a scale from 0 to its precision.", precision, scale));
  }
  DataType type;
  type.id_ = TypeId::Decimal;
  type.first_ = static_cast<uint8_t>(precision);
  type.second_ = static_cast<uint8_t>(scale);
  return type;
}

DataType DataType::interval(IntervalUnit first, IntervalUnit last) {
  DataType type;
  type.id_ = first <= IntervalUnit::Month ? TypeId::YearMonthInterval : TypeId::DayTimeInterval;
  type.first_ = static_cast<uint8_t>(first);
  type.second_ = static_cast<uint8_t>(last);
  return type;
}

DataType DataType::array(DataType element, bool contains_null) {
  return {TypeId::Array, {{"element", std::move(element), contains_null}}};
}

DataType DataType::map(DataType key, DataType value, bool value_contains_null) {
  DataType entry = structure({{"key", std::move(key), false}, {"value", std::move(value), value_contains_null}});
  return {TypeId::Map, {{"entries", std::move(entry), false}}};
}

DataType DataType::structure(std::vector<Field> fields) { return {TypeId::Struct, std::move(fields)}; }

bool DataType::contains(TypeId id) const {
  if (is(id)) return true;
  if (is(TypeId::Map)) return key().type.contains(id) || value().type.contains(id);
  return std::ranges::any_of(fields(), [id](const Field& field) { return field.type.contains(id); });
}

DataType DataType::as_nullable() const {
  if (!is_nested()) return *this;
  if (is(TypeId::Map)) return map(key().type.as_nullable(), value().type.as_nullable());
  std::vector<Field> relaxed;
  for (const Field& field : fields()) relaxed.push_back({field.name, field.type.as_nullable(), true, field.metadata});
  return {id_, std::move(relaxed)};
}

bool DataType::same_shape(const DataType& other) const {
  return id_ == other.id_ && first_ == other.first_ && second_ == other.second_ &&
         std::ranges::equal(fields(), other.fields(),
                            [](const Field& a, const Field& b) { return a.type.same_shape(b.type); });
}

bool DataType::operator==(const DataType& other) const {
  return id_ == other.id_ && first_ == other.first_ && second_ == other.second_ &&
         (fields_ == other.fields_ || std::ranges::equal(fields(), other.fields()));
}

std::string DataType::simple_string() const {
  switch (id_) {
    case TypeId::Null: return "void";
    case TypeId::Boolean: return "boolean";
    case TypeId::Byte: return "tinyint";
    case TypeId::Short: return "smallint";
    case TypeId::Int: return "int";
    case TypeId::Long: return "bigint";
    case TypeId::Float: return "float";
    case TypeId::Double: return "double";
    case TypeId::Decimal: return fmt::format("decimal({},{})", precision(), scale());
    case TypeId::String: return "string";
    case TypeId::Binary: return "binary";
    case TypeId::Variant: return "variant";
    case TypeId::Date: return "date";
    case TypeId::Timestamp: return "timestamp";
    case TypeId::TimestampNtz: return "timestamp_ntz";
    case TypeId::DayTimeInterval:
    case TypeId::YearMonthInterval: return interval_name(*this);
    case TypeId::CalendarInterval: return "interval";
    case TypeId::Array: return fmt::format("array<{}>", element().type.simple_string());
    case TypeId::Map: return fmt::format("map<{},{}>", key().type.simple_string(), value().type.simple_string());
    case TypeId::Struct: break;
  }
  std::string text;
  for (const Field& field : fields()) {
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", field.name, field.type.simple_string());
  }
  return "struct<" + text + ">";
}

std::string DataType::sql() const {
  if (is(TypeId::Array)) return fmt::format("ARRAY<{}>", element().type.sql());
  if (is(TypeId::Map)) return fmt::format("MAP<{}, {}>", key().type.sql(), value().type.sql());
  if (!is(TypeId::Struct)) return ascii_upper(simple_string());
  std::string text;
  for (const Field& field : fields()) {
    text += fmt::format("{}{}: {}{}", text.empty() ? "" : ", ", quoted_name_if_needed(field.name), field.type.sql(),
                        field.nullable ? "" : " NOT NULL");
  }
  return "STRUCT<" + text + ">";
}

}  // namespace firesteel
