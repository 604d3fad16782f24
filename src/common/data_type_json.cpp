#include "common/data_type_json.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <cstdio>
#include <utility>

#include "common/error.h"
#include "common/needs_jvm.h"

namespace firesteel {
namespace {

using simdjson::dom::element;

// Where it differs from simple_string().
std::string json_name(const DataType& type) {
  switch (type.id()) {
    case TypeId::Byte: return "byte";
    case TypeId::Short: return "short";
    case TypeId::Int: return "integer";
    case TypeId::Long: return "long";
    default: return type.simple_string();
  }
}

DataType named_type(const std::string& name) {
  for (auto id = static_cast<uint8_t>(TypeId::Null); id <= static_cast<uint8_t>(TypeId::TimestampNtz); ++id) {
    DataType type(static_cast<TypeId>(id));
    if (json_name(type) == name) return type;
  }
  for (auto last = static_cast<uint8_t>(IntervalUnit::Year); last <= static_cast<uint8_t>(IntervalUnit::Second);
       ++last) {
    const auto last_unit = static_cast<IntervalUnit>(last);
    const IntervalUnit largest = last_unit <= IntervalUnit::Month ? IntervalUnit::Year : IntervalUnit::Day;
    for (auto first = static_cast<uint8_t>(largest); first <= last; ++first) {
      DataType type = DataType::interval(static_cast<IntervalUnit>(first), last_unit);
      if (json_name(type) == name) return type;
    }
  }
  if (name == "decimal") return TypeId::Decimal;
  if (name == "interval") return TypeId::CalendarInterval;
  if (name == "null") return TypeId::Null;
  int precision = 0;
  int scale = 0;
  int length = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): four digits cannot overflow
  if (std::sscanf(name.c_str(), "decimal(%4d ,%4d )%n", &precision, &scale, &length) == 2 &&
      std::cmp_equal(length, name.size())) {
    return DataType::decimal(precision, scale);
  }
  throw unsupported(fmt::format("the type {}", name));
}

DataType read_type(element json);

Field read_field(element json) {
  Field field{std::string(json["name"].get_string().value()), read_type(json["type"])};
  if (const auto nullable = json["nullable"]; nullable.error() == simdjson::SUCCESS) {
    field.nullable = nullable.get_bool();
  }
  if (simdjson::dom::object metadata; json["metadata"].get(metadata) == simdjson::SUCCESS && metadata.size() > 0) {
    if (metadata["__COLLATIONS"].error() == simdjson::SUCCESS) throw unsupported("collations");
    field.metadata = simdjson::minify(metadata);
  }
  return field;
}

DataType read_type(element json) {
  if (json.is_string()) return named_type(std::string(json.get_string().value()));
  const std::string_view kind = json["type"];
  if (kind == "array") return DataType::array(read_type(json["elementType"]), json["containsNull"].get_bool());
  if (kind == "map") {
    return DataType::map(read_type(json["keyType"]), read_type(json["valueType"]),
                         json["valueContainsNull"].get_bool());
  }
  if (kind == "udt") throw needs_jvm("user-defined types (such as the vectors of pyspark.ml)");
  if (kind != "struct") throw unsupported(fmt::format("the type {}", kind));
  std::vector<Field> fields;
  for (const element field : json["fields"].get_array()) fields.push_back(read_field(field));
  return DataType::structure(std::move(fields));
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') json += '\\';
    if (static_cast<uint8_t>(c) < 0x20) {
      json += fmt::format("\\u{:04X}", static_cast<int>(c));
    } else {
      json += c;
    }
  }
  return json + '"';
}

DataType data_type_from_json(std::string_view json) {
  try {
    simdjson::dom::parser parser;
    return read_type(parser.parse(json.data(), json.size()));
  } catch (const simdjson::simdjson_error& error) {
    throw Error(ErrorKind::IllegalArgument, "INVALID_JSON_DATA_TYPE",
                fmt::format("Failed to convert the JSON string '{}' to a data type: {}", json, error.what()));
  }
}

std::string data_type_to_json(const DataType& type) {
  if (type.is(TypeId::Array)) {
    return fmt::format(R"({{"type":"array","elementType":{},"containsNull":{}}})",
                       data_type_to_json(type.element().type), type.element().nullable);
  }
  if (type.is(TypeId::Map)) {
    return fmt::format(R"({{"type":"map","keyType":{},"valueType":{},"valueContainsNull":{}}})",
                       data_type_to_json(type.key().type), data_type_to_json(type.value().type), type.value().nullable);
  }
  if (!type.is(TypeId::Struct)) return json_string(json_name(type));
  std::string fields;
  for (const Field& field : type.fields()) {
    fields += fmt::format(R"({}{{"name":{},"type":{},"nullable":{},"metadata":{}}})", fields.empty() ? "" : ",",
                          json_string(field.name), data_type_to_json(field.type), field.nullable,
                          field.metadata.empty() ? "{}" : field.metadata);
  }
  return R"({"type":"struct","fields":[)" + fields + "]}";
}

}  // namespace firesteel
