#include "functions/value_text.h"

#include <fmt/core.h>

#include <cmath>

#include "common/error.h"
#include "common/owned_column.h"
#include "runtime/number/integer_text.h"
#include "runtime/spark/interval_text.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/time_text.h"
#include "runtime/text/binary_text.h"
#include "runtime/variant/json.h"

namespace firesteel::functions {
namespace {

using runtime::TextBuilder;
namespace spark = runtime::spark;

void append_list(TextBuilder& out, std::string_view brackets, size_t size, auto append_item) {
  out.append(brackets[0]);
  for (size_t i = 0; i < size; ++i) {
    if (i > 0) out.append(", ");
    append_item(i);
  }
  out.append(brackets[1]);
}

void append_nested(TextBuilder& out, const DataType& type, Ref value, const TextStyle& style) {
  if (type.is(TypeId::Struct)) {
    return append_list(out, "{}", type.fields().size(),
                       [&](size_t i) { append_value(out, type.fields()[i].type, value.field(i), style); });
  }
  const Elements elements = value.elements();
  if (type.is(TypeId::Array)) {
    return append_list(out, "[]", elements.size,
                       [&](size_t i) { append_value(out, type.element().type, elements[i], style); });
  }
  append_list(out, "{}", elements.size, [&](size_t i) {
    append_value(out, type.key().type, elements[i].field(0), style);
    out.append(" -> ");
    append_value(out, type.value().type, elements[i].field(1), style);
  });
}

std::string cast_text(const DataType& type, const Value& value, const runtime::TimeZone& zone) {
  OwnedColumn column(type, 1);
  write_value(type, value, column, 0);
  const ColumnView view = column.view();
  Arena arena;
  TextBuilder out(arena);
  append_value(out, type, {&view, 0}, {.zone = zone, .plain_decimals = false});
  return std::string(out.view());
}

std::string array_text(const DataType& type, const Value& value, const runtime::TimeZone& zone) {
  std::string text;
  for (const Value& element : value.list()) text += ", " + message_text(type.element().type, element, zone);
  return fmt::format("ARRAY({})", text.empty() ? text : text.substr(2));
}

}  // namespace

void append_value(TextBuilder& out, const DataType& type, Ref value, const TextStyle& style) {
  if (value.is_null()) return out.append(style.pretty ? "NULL" : "null");
  switch (type.id()) {
    case TypeId::Boolean: return out.append(value.as<bool>() ? "true" : "false");
    case TypeId::Float: return spark::append_float(out, value.as<float>());
    case TypeId::Double: return spark::append_double(out, value.as<double>());
    case TypeId::Decimal:
      return (style.plain_decimals ? runtime::append_plain_decimal : runtime::append_decimal)(out, value.integer(type),
                                                                                              type.scale());
    case TypeId::String: return out.append(value.text());
    case TypeId::Binary:
      return style.pretty ? runtime::append_spaced_hex(out, value.text()) : out.append(checked_utf8(value.text()));
    case TypeId::Variant: return runtime::append_variant_json(out, runtime::Variant(value.text()), {});
    case TypeId::Date: return spark::append_date(out, value.as<int32_t>());
    case TypeId::Timestamp: return spark::append_local_timestamp(out, style.zone.to_local(value.as<int64_t>()));
    case TypeId::TimestampNtz: return spark::append_local_timestamp(out, value.as<int64_t>());
    case TypeId::DayTimeInterval:
    case TypeId::YearMonthInterval:
      return spark::append_interval(out, static_cast<int64_t>(value.integer(type)), type.first_unit(),
                                    type.last_unit());
    case TypeId::CalendarInterval:
      return spark::append_calendar_interval(out, spark::CalendarInterval::of(value.integer(type)));
    case TypeId::Array:
    case TypeId::Map:
    case TypeId::Struct: return append_nested(out, type, value, style);
    default: return runtime::append_integer(out, static_cast<int64_t>(value.integer(type)));
  }
}

std::string literal_text(const DataType& type, const Value& value, const runtime::TimeZone& zone) {
  if (value.is_null()) return "NULL";
  if (type.is_integral()) return std::to_string(value.integer());
  Arena arena;
  switch (type.id()) {
    case TypeId::String: return value.text();
    case TypeId::Binary:
      return fmt::format("X'{}'", runtime::encode_hex(value.text(), arena, runtime::upper_hex_digits));
    case TypeId::Date:
    case TypeId::Timestamp:
    case TypeId::CalendarInterval:
    case TypeId::TimestampNtz: return fmt::format("{} '{}'", type.sql(), cast_text(type, value, zone));
    case TypeId::Array: return array_text(type, value, zone);
    default: return type.contains(TypeId::Binary) ? type.sql() : cast_text(type, value, zone);
  }
}

std::string message_text(const DataType& type, const Value& value, const runtime::TimeZone& zone) {
  std::string text = literal_text(type, value, zone);
  if (value.is_null() || (type.is_floating() && !std::isfinite(value.floating()))) return text;
  switch (type.id()) {
    case TypeId::Byte: return text + "Y";
    case TypeId::Short: return text + "S";
    case TypeId::Long: return text + "L";
    case TypeId::Double: return text + "D";
    case TypeId::Decimal: return text + "BD";
    case TypeId::String: return fmt::format("'{}'", text);
    default: return text;
  }
}

std::string quoted_type(const DataType& type) { return fmt::format("\"{}\"", type.sql()); }

std::string_view checked_utf8(std::string_view bytes) {
  if (!runtime::is_valid_utf8(bytes)) throw unsupported("making a string of bytes that are not UTF-8");
  return bytes;
}

}  // namespace firesteel::functions
