#include "formats/json/inference.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/text/java_order.h"

namespace firesteel::formats {
namespace {

using enum JsonShape::Kind;

constexpr size_t max_fields = 100'000;

}  // namespace

bool JsonShape::become(Kind wanted) {
  if (kind == wanted) return true;
  if (!is_unknown()) {
    if (!scalar.is(TypeId::String)) *this = {.scalar = TypeId::String};
    return false;
  }
  kind = wanted;
  if (kind == Array) children.emplace_back();
  return true;
}

size_t JsonShape::field(std::string_view name, size_t guess) {
  const size_t found = fields.find(name, guess);
  if (found != FieldIndex::absent) return found;
  if (children.size() == max_fields) {
    throw Error(ErrorKind::Runtime, "FIRESTEEL_LIMIT",
                fmt::format("The JSON has more than {} different keys in one place. Give a schema with a map there.",
                            max_fields));
  }
  children.emplace_back();
  return fields.add(name);
}

void JsonShape::merge(const DataType& other) {
  if (other.is(TypeId::Null) || (other.id() == scalar.id() && !other.is(TypeId::Decimal)) || !become(Scalar)) return;
  if (scalar.is_numeric() && other.is_numeric()) {
    scalar = wider_number(scalar, other);
  } else {
    scalar = scalar.is(TypeId::Null) ? other : TypeId::String;
  }
}

void JsonShape::merge(JsonShape other) {
  if (other.kind == Scalar) return merge(other.scalar);
  if (!become(other.kind)) return;
  for (size_t i = 0; i < other.children.size(); ++i) {
    const size_t child = kind == Array ? 0 : field(other.fields.names()[i], i);
    children[child].merge(std::move(other.children[i]));
  }
}

JsonInference::JsonInference(Options& options)
    : primitives_as_strings_(options.take_flag("primitivesAsString", false)),
      prefers_decimals_(options.take_flag("prefersDecimal", false)),
      infers_timestamps_(options.take_flag("inferTimestamp", false)),
      drops_null_fields_(options.take_flag("dropFieldIfAllNull", false)) {}

void JsonInference::observe(const JsonNode& node, JsonShape& shape, const TimeReader& times, Arena& arena) const {
  if (node.token == JsonToken::Null || shape.scalar.is(TypeId::String)) return;
  switch (node.token) {
    case JsonToken::BeginArray:
      if (shape.become(Array))
        node.for_each_element([&](const JsonNode& element) { observe(element, shape.children[0], times, arena); });
      return;
    case JsonToken::BeginObject:
      if (!shape.become(Object)) return;
      return node.for_each_member([&, guess = size_t{0}](const JsonNode& key, const JsonNode& value) mutable {
        const size_t field = shape.field(key.text(arena), guess);
        guess = field + 1;
        observe(value, shape.children[field], times, arena);
      });
    case JsonToken::String: return shape.merge(type_of_string(node, times, arena));
    case JsonToken::Integer:
    case JsonToken::Float: return shape.merge(primitives_as_strings_ ? TypeId::String : type_of_number(node));
    default: return shape.merge(DataType(primitives_as_strings_ ? TypeId::String : TypeId::Boolean));
  }
}

DataType JsonInference::type_of_string(const JsonNode& node, const TimeReader& times, Arena& arena) const {
  if (node.size == 0) return TypeId::Null;
  if (const auto number = prefers_decimals_ ? read_grouped_decimal(node.text(arena)) : std::nullopt) {
    // Here Spark does not raise the precision to the scale, and so finds no type for "0.01".
    const std::optional<DataType> type = decimal_type_of(*number);
    if (type && std::max(runtime::count_digits(number->digits), 1) >= number->scale) return *type;
  }
  return infers_timestamps_ && times.looks_like_timestamp(node.text(arena)) ? TypeId::Timestamp : TypeId::String;
}

DataType JsonInference::type_of_number(const JsonNode& node) const {
  const bool is_integer = node.token == JsonToken::Integer;
  if (is_integer && (node.size <= runtime::max_digits<int64_t> || read_java_long(node.raw()))) return TypeId::Long;
  const auto number = is_integer || prefers_decimals_ ? read_java_decimal(node.raw()) : std::nullopt;
  return number ? decimal_type_of(*number).value_or(TypeId::Double) : TypeId::Double;
}

std::optional<DataType> JsonInference::type_of(const JsonShape& shape) const {
  if (shape.is_unknown()) return drops_null_fields_ ? std::nullopt : std::optional<DataType>(TypeId::String);
  if (shape.kind == Scalar) return shape.scalar;
  if (shape.kind == Array) {
    const std::optional<DataType> element = type_of(shape.children[0]);
    return element ? std::optional(DataType::array(*element)) : std::nullopt;
  }
  std::vector<Field> fields;
  for (size_t i = 0; i < shape.children.size(); ++i) {
    const std::string& name = shape.fields.names()[i];
    const std::optional<DataType> type = type_of(shape.children[i]);
    if (type && !name.empty()) fields.push_back({name, *type});
  }
  std::ranges::sort(fields, runtime::precedes_in_java, &Field::name);
  return fields.empty() ? std::nullopt : std::optional(DataType::structure(std::move(fields)));
}

}  // namespace firesteel::formats
