#include "runtime/variant/json.h"

#include <cmath>

#include "runtime/number/integer_text.h"
#include "runtime/spark/json_path.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/time_text.h"
#include "runtime/text/binary_text.h"

namespace firesteel::runtime {
namespace {

// A bigint if it is one, else a decimal if it has no exponent and fits, else a double.
VariantTree read_number(std::string_view text) {
  if (const std::optional<int64_t> integer = spark::read_integer(text)) return {TypeId::Long, {*integer}};
  constexpr int most = DataType::max_decimal_precision;
  const auto number = text.find_first_of("eE") == std::string_view::npos ? parse_decimal(text) : std::nullopt;
  if (!number || number->dropped > 0 || number->scale > most)
    return {TypeId::Double, {spark::read_double(text).value_or(NAN)}};
  return {DataType::decimal(most, static_cast<int>(number->scale)),
          {number->negative ? -number->digits : number->digits}};
}

bool read_value(JsonReader& reader, JsonToken first, Arena& arena, VariantTree& tree) {
  switch (first) {
    case JsonToken::Null: return true;
    case JsonToken::True:
    case JsonToken::False: return tree = {TypeId::Boolean, {first == JsonToken::True}}, true;
    case JsonToken::String: return tree = {TypeId::String, {std::string(reader.text(arena))}}, true;
    case JsonToken::Integer:
    case JsonToken::Float: return tree = read_number(reader.raw()), true;
    case JsonToken::BeginArray: tree.shape = VariantShape::Array; break;
    case JsonToken::BeginObject: tree.shape = VariantShape::Object; break;
    default: return false;
  }
  for (JsonToken token = reader.next(); token != JsonToken::EndArray && token != JsonToken::EndObject;
       token = reader.next()) {
    if (token == JsonToken::Key) {
      tree.keys.emplace_back(reader.text(arena));
    } else if (!read_value(reader, token, arena, tree.items.emplace_back())) {
      return false;
    }
  }
  return true;
}

void append_time(TextBuilder& out, const TypedValue& time, const TimeZone& zone) {
  const int64_t value = time.value.integer();
  if (time.type.is(TypeId::Date)) return spark::append_date(out, value);
  if (time.type.is(TypeId::TimestampNtz)) return spark::append_local_timestamp(out, value);
  spark::append_local_timestamp(out, zone.to_local(value));
  const int64_t minutes = (zone.to_local(value) - value) / micros_per_minute;
  out.append(minutes < 0 ? '-' : '+');
  append_zero_padded(out, magnitude(minutes) / 60, 2);
  out.append(':');
  append_zero_padded(out, magnitude(minutes) % 60, 2);
}

void append_scalar(TextBuilder& out, const TypedValue& scalar, const TimeZone& zone) {
  const auto& [type, value] = scalar;
  switch (type.id()) {
    case TypeId::Null: return out.append("null");
    case TypeId::Boolean: return out.append(value.boolean() ? "true" : "false");
    case TypeId::Long: return append_integer(out, value.integer());
    case TypeId::Decimal: return append_plain_decimal(out, value.unscaled(), type.scale());
    case TypeId::Float:
      if (std::isfinite(value.floating())) return spark::append_float(out, static_cast<float>(value.floating()));
      [[fallthrough]];
    case TypeId::Double: return spark::append_json_double(out, value.floating());
    case TypeId::String: return spark::append_json_text(out, value.text());
    case TypeId::Binary:
      return spark::append_json_text(out, encode_base64(value.text(), Base64Alphabet::Standard, out.arena()));
    default:
      out.append('"');
      append_time(out, scalar, zone);
      out.append('"');
  }
}

}  // namespace

std::optional<VariantTree> variant_from_json(std::string_view text, JsonDialect dialect) {
  JsonReader reader(text, dialect);
  Arena arena;
  VariantTree tree;
  return read_value(reader, reader.next(), arena, tree) ? std::optional(std::move(tree)) : std::nullopt;
}

void append_variant_json(TextBuilder& out, const Variant& variant, const TimeZone& zone) {
  if (variant.shape() == VariantShape::Scalar) return append_scalar(out, variant.scalar(), zone);
  const bool is_object = variant.shape() == VariantShape::Object;
  out.append(is_object ? '{' : '[');
  for (size_t i = 0, count = variant.size(); i < count; ++i) {
    if (i > 0) out.append(',');
    if (is_object) {
      spark::append_json_text(out, variant.key(i));
      out.append(':');
    }
    append_variant_json(out, variant.item(i), zone);
  }
  out.append(is_object ? '}' : ']');
}

}  // namespace firesteel::runtime
