#include "connect/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/data_type_json.h"
#include "runtime/decimal/decimal_text.h"
#include "sql/parser.h"

namespace firesteel::connect {
namespace {

struct KindName {
  TypeId id;
  std::string_view name;  // of the field in DataType, and in Literal too
};

constexpr KindName kinds[] = {
    {TypeId::Null, "null"},
    {TypeId::Boolean, "boolean"},
    {TypeId::Byte, "byte"},
    {TypeId::Short, "short"},
    {TypeId::Int, "integer"},
    {TypeId::Long, "long"},
    {TypeId::Float, "float"},
    {TypeId::Double, "double"},
    {TypeId::Decimal, "decimal"},
    {TypeId::String, "string"},
    {TypeId::Binary, "binary"},
    {TypeId::Variant, "variant"},
    {TypeId::Date, "date"},
    {TypeId::Timestamp, "timestamp"},
    {TypeId::TimestampNtz, "timestamp_ntz"},
    {TypeId::DayTimeInterval, "day_time_interval"},
    {TypeId::YearMonthInterval, "year_month_interval"},
    {TypeId::CalendarInterval, "calendar_interval"},
    {TypeId::Array, "array"},
    {TypeId::Map, "map"},
    {TypeId::Struct, "struct"},
};

TypeId kind_named(Message message, std::string_view name) {
  const KindName* kind = std::ranges::find(kinds, name, &KindName::name);
  if (kind == std::end(kinds)) throw message.refusal(name);
  return kind->id;
}

// The message counts units from the largest that its kind of interval has.
DataType read_interval(Message interval, const DataType& widest) {
  const auto largest = static_cast<int64_t>(widest.first_unit());
  const int64_t smallest = static_cast<int64_t>(widest.last_unit()) - largest;
  const int64_t first = interval.optional_integer("start_field").value_or(0);
  const int64_t last = interval.optional_integer("end_field").value_or(interval.has("start_field") ? first : smallest);
  if (first < 0 || last < first || last > smallest) throw invalid_message("an interval has impossible units");
  return DataType::interval(static_cast<IntervalUnit>(largest + first), static_cast<IntervalUnit>(largest + last));
}

DataType read_struct(Message message) {
  std::vector<Field> fields;
  for (const Message field : message.children("fields")) {
    const std::string& metadata = field.text("metadata");
    fields.push_back({field.text("name"), read_type(field.child("data_type")), field.flag("nullable"),
                      metadata == "{}" ? "" : metadata});
  }
  return DataType::structure(std::move(fields));
}

// Its type is the smallest that holds it, as in classic Spark. The client sends decimal(10,0) for every value.
ast::ExprPtr read_decimal(Message decimal) {
  decimal.skip("precision");
  decimal.skip("scale");
  const std::string& text = decimal.text("value");
  const std::optional<runtime::ParsedDecimal> number = runtime::parse_decimal(text);
  if (!number) throw Error(ErrorKind::NumberFormat, "", fmt::format("{} is not a finite decimal number.", text));
  const int64_t written_scale = number->scale + number->dropped;
  const int64_t digits = runtime::count_digits(number->digits) + number->dropped;
  const int64_t scale = std::max<int64_t>(written_scale, 0);
  const int64_t precision = std::max(digits + (number->digits == 0 ? 0 : scale - written_scale), scale);
  DataType type = DataType::decimal(static_cast<int>(std::min<int64_t>(precision, INT32_MAX)), static_cast<int>(scale));
  return ast::literal(std::move(type), {runtime::rescale(*number, scale, runtime::Rounding::HalfUp).value()});
}

ast::ExprPtr read_array(Message array) {
  const DataType element_type = read_type(array.child("element_type"));
  Value::List elements;
  for (const Message message : array.children("elements")) {
    const ast::ExprPtr element = read_literal(message);
    const ast::Literal& literal = *element->as<ast::Literal>();
    if (!literal.type.same_shape(element_type)) {
      throw unsupported(fmt::format("a {} in a literal array of {}", literal.type.sql(), element_type.sql()));
    }
    elements.push_back(literal.value);
  }
  return ast::literal(DataType::array(element_type), {std::move(elements)});
}

}  // namespace

DataType read_type(Message type) {
  const std::string_view kind = type.which("kind");
  if (kind == "unparsed") return sql::parse_schema(type.child(kind).text("data_type_string"));
  const TypeId id = kind_named(type, kind);
  const Message details = type.child(kind);
  switch (id) {
    case TypeId::Decimal:
      return DataType::decimal(static_cast<int>(details.optional_integer("precision").value_or(10)),
                               static_cast<int>(details.integer("scale")));
    case TypeId::String: {
      const std::string& collation = details.text("collation");
      if (!collation.empty() && collation != "UTF8_BINARY") throw unsupported("the collation " + collation);
      return id;
    }
    case TypeId::DayTimeInterval:
    case TypeId::YearMonthInterval: return read_interval(details, id);
    case TypeId::Array: return DataType::array(read_type(details.child("element_type")), details.flag("contains_null"));
    case TypeId::Map:
      return DataType::map(read_type(details.child("key_type")), read_type(details.child("value_type")),
                           details.flag("value_contains_null"));
    case TypeId::Struct: return read_struct(details);
    default: return id;
  }
}

void write_type(const DataType& type, MessageWriter message) {
  MessageWriter details = message.child(std::ranges::find(kinds, type.id(), &KindName::id)->name);
  switch (type.id()) {
    case TypeId::Decimal: details.integer("precision", type.precision()).integer("scale", type.scale()); break;
    case TypeId::String: details.text("collation", "UTF8_BINARY"); break;
    case TypeId::DayTimeInterval:
    case TypeId::YearMonthInterval: {
      const auto largest = static_cast<int64_t>(DataType(type.id()).first_unit());
      details.integer("start_field", static_cast<int64_t>(type.first_unit()) - largest);
      details.integer("end_field", static_cast<int64_t>(type.last_unit()) - largest);
      break;
    }
    case TypeId::Array:
      write_type(type.element().type, details.child("element_type"));
      details.flag("contains_null", type.element().nullable);
      break;
    case TypeId::Map:
      write_type(type.key().type, details.child("key_type"));
      write_type(type.value().type, details.child("value_type"));
      details.flag("value_contains_null", type.value().nullable);
      break;
    case TypeId::Struct:
      for (const Field& field : type.fields()) {
        MessageWriter written = details.child("fields").text("name", field.name).flag("nullable", field.nullable);
        write_type(field.type, written.child("data_type"));
        if (!field.metadata.empty()) written.text("metadata", field.metadata);
      }
      break;
    default: break;
  }
}

DataType parse_schema_text(std::string_view text) {
  return text.starts_with('{') || text.starts_with('"') ? data_type_from_json(text) : sql::parse_schema(text);
}

ast::ExprPtr read_literal(Message literal) {
  const std::string_view kind = literal.which("literal_type");
  const TypeId id = kind_named(literal, kind);
  switch (id) {
    case TypeId::Null: return ast::literal(read_type(literal.child(kind)), {});
    case TypeId::Boolean: return ast::literal(id, {literal.flag(kind)});
    case TypeId::Float:
    case TypeId::Double: return ast::literal(id, {literal.floating(kind)});
    case TypeId::Decimal: return read_decimal(literal.child(kind));
    case TypeId::String:
    case TypeId::Binary: return ast::literal(id, {literal.text(kind)});
    case TypeId::Array: return read_array(literal.child(kind));
    case TypeId::CalendarInterval:
    case TypeId::Map:
    case TypeId::Struct: throw literal.refusal(kind);
    default: return ast::literal(id, {literal.integer(kind)});
  }
}

}  // namespace firesteel::connect
