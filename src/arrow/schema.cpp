#include "arrow/schema.h"

#include <fmt/core.h>

#include <map>
#include <nanoarrow/nanoarrow.hpp>

#include "arrow/status.h"

namespace firesteel::arrow {
namespace {

constexpr const char* metadata_key = "SPARK::metadata::json";

std::vector<std::string> unique_names(std::span<const Field> fields) {
  struct Uses {
    size_t total = 0;
    size_t seen = 0;
  };
  std::map<std::string_view, Uses> uses;
  for (const Field& field : fields) ++uses[field.name].total;
  std::vector<std::string> names;
  for (const Field& field : fields) {
    Uses& name = uses[field.name];
    names.push_back(name.total == 1 ? field.name : fmt::format("{}_{}", field.name, name.seen++));
  }
  return names;
}

std::string format_of(const DataType& type, const std::string& time_zone) {
  switch (type.id()) {
    case TypeId::Null: return "n";
    case TypeId::Boolean: return "b";
    case TypeId::Byte: return "c";
    case TypeId::Short: return "s";
    case TypeId::Int: return "i";
    case TypeId::Long: return "l";
    case TypeId::Float: return "f";
    case TypeId::Double: return "g";
    case TypeId::Decimal: return fmt::format("d:{},{}", type.precision(), type.scale());
    case TypeId::String: return "u";
    case TypeId::Binary: return "z";
    case TypeId::Date: return "tdD";
    case TypeId::Timestamp: return "tsu:" + time_zone;
    case TypeId::TimestampNtz: return "tsu:";
    case TypeId::DayTimeInterval: return "tDu";
    case TypeId::YearMonthInterval: return "tiM";
    case TypeId::CalendarInterval: return "tin";
    case TypeId::Array: return "+l";
    case TypeId::Map: return "+m";
    case TypeId::Variant:
    case TypeId::Struct: break;
  }
  return "+s";
}

void write_metadata(const char* key, const std::string& value, ArrowSchema* schema) {
  if (value.empty() || value == "{}") return;
  nanoarrow::UniqueBuffer buffer;
  must(ArrowMetadataBuilderInit(buffer.get(), nullptr));
  must(ArrowMetadataBuilderAppend(buffer.get(), ArrowCharView(key), ArrowCharView(value.c_str())));
  must(ArrowSchemaSetMetadata(schema, reinterpret_cast<const char*>(buffer->data)));
}

void write_children(std::span<const Field> fields, const std::vector<std::string>& names, const std::string& time_zone,
                    ArrowSchema* parent) {
  must(ArrowSchemaAllocateChildren(parent, static_cast<int64_t>(fields.size())));
  for (size_t i = 0; i < fields.size(); ++i) {
    const DataType& type = fields[i].type;
    ArrowSchema* schema = parent->children[i];
    ArrowSchemaInit(schema);
    must(ArrowSchemaSetFormat(schema, format_of(type, time_zone).c_str()));
    must(ArrowSchemaSetName(schema, names[i].c_str()));
    schema->flags = fields[i].nullable || type.is(TypeId::Null) ? ARROW_FLAG_NULLABLE : 0;
    write_metadata(metadata_key, fields[i].metadata, schema);
    write_children(arrow_fields(type), unique_names(arrow_fields(type)), time_zone, schema);
    if (type.is(TypeId::Variant)) write_metadata("variant", "true", schema->children[1]);
  }
}

std::string metadata_value(const ArrowSchema* schema, const char* key) {
  ArrowStringView value{"", 0};
  must(ArrowMetadataGetValue(schema->metadata, ArrowCharView(key), &value));
  return {value.data, static_cast<size_t>(value.size_bytes)};
}

// PySpark sends these types as structs with a marked field.
void refuse_marked_struct(const ArrowSchema* field) {
  for (const char* mark : {"geometry", "geography"}) {
    if (metadata_value(field, mark) == "true") throw unsupported(fmt::format("the type {}", mark));
  }
}

DataType read_struct(const ArrowSchema* schema) {
  DataType type = DataType::structure(read_schema(schema));
  const bool is_variant = type.fields().size() == 2 && metadata_value(schema->children[1], "variant") == "true";
  if (!is_variant) return type;
  if (!type.fields()[0].type.is(TypeId::Binary) || !type.fields()[1].type.is(TypeId::Binary))
    throw invalid_data("a variant is not made of bytes.");
  return TypeId::Variant;
}

DataType read_map(const ArrowSchema* schema) {
  const std::vector<Field> entry = read_schema(schema->children[0]);
  return DataType::map(entry[0].type, entry[1].type, entry[1].nullable);
}

DataType read_type(const ArrowSchema* schema) {
  ArrowSchemaView view;
  ArrowError error{};
  check_input(ArrowSchemaViewInit(&view, schema, &error), error);
  switch (view.type) {
    case NANOARROW_TYPE_NA: return TypeId::Null;
    case NANOARROW_TYPE_BOOL: return TypeId::Boolean;
    case NANOARROW_TYPE_INT8: return TypeId::Byte;
    case NANOARROW_TYPE_INT16: return TypeId::Short;
    case NANOARROW_TYPE_INT32: return TypeId::Int;
    case NANOARROW_TYPE_INT64: return TypeId::Long;
    case NANOARROW_TYPE_FLOAT: return TypeId::Float;
    case NANOARROW_TYPE_DOUBLE: return TypeId::Double;
    case NANOARROW_TYPE_DECIMAL128: return DataType::decimal(view.decimal_precision, view.decimal_scale);
    case NANOARROW_TYPE_STRING:
    case NANOARROW_TYPE_LARGE_STRING:
    case NANOARROW_TYPE_STRING_VIEW: return TypeId::String;
    case NANOARROW_TYPE_BINARY:
    case NANOARROW_TYPE_LARGE_BINARY:
    case NANOARROW_TYPE_BINARY_VIEW:
    case NANOARROW_TYPE_FIXED_SIZE_BINARY: return TypeId::Binary;
    case NANOARROW_TYPE_DATE32: return TypeId::Date;
    case NANOARROW_TYPE_TIMESTAMP: return *view.timezone == '\0' ? TypeId::TimestampNtz : TypeId::Timestamp;
    case NANOARROW_TYPE_DURATION: return TypeId::DayTimeInterval;
    case NANOARROW_TYPE_INTERVAL_MONTHS: return TypeId::YearMonthInterval;
    case NANOARROW_TYPE_LIST:
    case NANOARROW_TYPE_LARGE_LIST:
    case NANOARROW_TYPE_FIXED_SIZE_LIST: {
      const Field element = read_schema(schema).front();
      return DataType::array(element.type, element.nullable);
    }
    case NANOARROW_TYPE_MAP: return read_map(schema);
    case NANOARROW_TYPE_STRUCT: return read_struct(schema);
    case NANOARROW_TYPE_DICTIONARY: return read_type(schema->dictionary);
    default: throw unsupported(fmt::format("the Arrow type {}", ArrowTypeString(view.type)));
  }
}

}  // namespace

std::span<const Field> arrow_fields(const DataType& type) {
  static const Field of_variant[] = {{"value", TypeId::Binary, false}, {"metadata", TypeId::Binary, false}};
  return type.is(TypeId::Variant) ? of_variant : type.fields();
}

void write_schema(std::span<const Field> fields, const std::string& time_zone, ArrowSchema* schema) {
  ArrowSchemaInit(schema);
  must(ArrowSchemaSetFormat(schema, "+s"));
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  write_children(fields, names, time_zone, schema);
}

std::vector<Field> read_schema(const ArrowSchema* schema) {
  std::vector<Field> fields;
  for (const ArrowSchema* child : std::span(schema->children, static_cast<size_t>(schema->n_children))) {
    refuse_marked_struct(child);
    fields.push_back({.name = child->name != nullptr ? child->name : "",
                      .type = read_type(child),
                      .nullable = (child->flags & ARROW_FLAG_NULLABLE) != 0,
                      .metadata = metadata_value(child, metadata_key)});
  }
  return fields;
}

}  // namespace firesteel::arrow
