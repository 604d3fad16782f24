#include "formats/json/converter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/names.h"
#include "runtime/spark/json_path.h"
#include "runtime/spark/number_text.h"
#include "runtime/text/binary_text.h"
#include "runtime/time/civil.h"
#include "runtime/variant/json.h"

namespace firesteel::formats {
namespace {

namespace spark = runtime::spark;

Fit fit_if(bool fits) { return fits ? Fit::Whole : Fit::Not; }

std::optional<double> non_finite(std::string_view text) {
  if (text == "NaN") return NAN;
  if (text == "+INF" || text == "+Infinity" || text == "Infinity") return INFINITY;
  return text == "-INF" || text == "-Infinity" ? std::optional<double>(-INFINITY) : std::nullopt;
}

// Jackson wants whole groups of four, with their padding, and takes white space between them.
bool is_base64(std::string_view text) {
  const auto is_digit = [](char c) { return runtime::base64_digit_value(c, runtime::Base64Alphabet::Standard) >= 0; };
  for (; !(text = spark::java_trim(text)).empty(); text.remove_prefix(4)) {
    if (text.size() < 4) return false;
    const size_t padding = text.size() > 4 ? 0 : text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
    if (!std::ranges::all_of(text.substr(0, 4 - padding), is_digit)) return false;
  }
  return true;
}

bool store_integer(std::optional<int64_t> value, const DataType& type, ColumnWriter& column, size_t row) {
  if (!value) return false;
  switch (type.id()) {
    case TypeId::Byte:  // Jackson takes a byte for signed or unsigned.
      if (*value > INT8_MAX && *value <= UINT8_MAX) *value -= UINT8_MAX + 1;
      return store<int8_t>(value, column, row);
    case TypeId::Short: return store<int16_t>(value, column, row);
    case TypeId::Int: return store<int32_t>(value, column, row);
    case TypeId::Timestamp:
      value = static_cast<int64_t>(static_cast<uint64_t>(*value) * runtime::micros_per_second);
      [[fallthrough]];
    case TypeId::Long: return store<int64_t>(value, column, row);
    default: return false;
  }
}

bool store_number(const JsonNode& node, const DataType& type, ColumnWriter& column, size_t row) {
  const bool is_integer = node.token == JsonToken::Integer;
  const std::string_view text = is_integer && node.raw() == "-0" ? "0" : node.raw();
  switch (type.id()) {
    case TypeId::Float: return store<float>(spark::read_float(text), column, row);
    case TypeId::Double: return store<double>(spark::read_double(text), column, row);
    case TypeId::Decimal: return store_decimal(text, type, column, row);
    default: return is_integer && store_integer(read_java_long(text), type, column, row);
  }
}

bool store_variant(const JsonNode& node, runtime::JsonDialect dialect, ColumnWriter& column, size_t row) {
  const size_t quote = node.token == JsonToken::String ? 1 : 0;
  try {
    column.set_text(row,
                    runtime::variant_from_json({node.start - quote, node.size + 2 * quote}, dialect).value().cell());
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool has_only_string_keys(const DataType& type) {
  if (type.is(TypeId::Map) && !type.key().type.is(TypeId::String)) return false;
  return std::ranges::all_of(type.fields(), [](const Field& field) { return has_only_string_keys(field.type); });
}

JsonTarget::JsonTarget(const DataType& type) : type(type) {
  if (type.is(TypeId::Map)) {
    children.emplace_back(type.value().type);
    return;
  }
  for (const Field& field : type.fields()) {
    children.emplace_back(field.type);
    fields.add(field.name);
  }
}

// Where a key is repeated, its last value counts.
Fit JsonConverter::store_members(const JsonNode& object, const JsonTarget& target, const auto& column_of, size_t row) {
  const size_t first = members_.size();
  const size_t count = target.children.size();
  members_.resize(first + count);
  size_t guess = 0;
  object.for_each_member([&](const JsonNode& key, const JsonNode& value) {
    const size_t field = target.fields.find(key.text(arena_), guess);
    if (field == FieldIndex::absent) return;
    members_[first + field] = &value;
    guess = field + 1;
  });
  Fit fit = Fit::Whole;
  for (size_t i = 0; i < count; ++i) {
    if (members_[first + i] == nullptr) {
      column_of(i).set_null(row);
    } else if (convert(*members_[first + i], target.children[i], column_of(i), row) != Fit::Whole) {
      fit = Fit::Partly;
      unfit_field_ = &target.type.fields()[i];
    }
  }
  members_.resize(first);
  return fit;
}

bool JsonConverter::convert_fields(const JsonNode& object, const JsonTarget& target, ColumnWriters columns,
                                   size_t row) {
  const auto column_of = [columns](size_t index) -> ColumnWriter& { return *columns[index]; };
  return store_members(object, target, column_of, row) == Fit::Whole;
}

Fit JsonConverter::convert(const JsonNode& node, const JsonTarget& target, ColumnWriter& column, size_t row) {
  const bool is_null =
      (node.token == JsonToken::Null && !target.type.is(TypeId::Variant)) || target.type.is(TypeId::Null);
  const Fit fit = is_null ? Fit::Whole : store_value(node, target, column, row);
  if (is_null || fit == Fit::Not) column.set_null(row);
  return fit;
}

Fit JsonConverter::store_value(const JsonNode& node, const JsonTarget& target, ColumnWriter& column, size_t row) {
  const DataType& type = target.type;
  if (type.is(TypeId::String)) {
    column.set_text(row, node.token == JsonToken::String ? node.text(arena_) : as_text(node));
    return Fit::Whole;
  }
  if (type.is(TypeId::Variant)) return fit_if(store_variant(node, dialect_, column, row));
  switch (node.token) {
    case JsonToken::String: return fit_if(store_string(node.text(arena_), type, column, row));
    case JsonToken::Integer:
    case JsonToken::Float: return fit_if(store_number(node, type, column, row));
    case JsonToken::BeginArray:
      return type.is(TypeId::Array) ? store_array(node, target.children[0], column, row) : Fit::Not;
    case JsonToken::BeginObject:
      if (type.is(TypeId::Map)) return store_map(node, target.children[0], column, row);
      if (!type.is(TypeId::Struct)) return Fit::Not;
      return store_members(node, target, [&column](size_t index) -> ColumnWriter& { return column.child(index); }, row);
    default:
      return fit_if(type.is(TypeId::Boolean) && store<bool>(std::optional(node.token == JsonToken::True), column, row));
  }
}

bool JsonConverter::store_string(std::string_view text, const DataType& type, ColumnWriter& column, size_t row) {
  switch (type.id()) {
    case TypeId::Binary:
      if (!is_base64(text)) return false;
      column.set_text(row, runtime::decode_base64_digits(text, runtime::Base64Alphabet::Standard, arena_));
      return true;
    case TypeId::Float: return dialect_.non_finite_numbers && store<float>(non_finite(text), column, row);
    case TypeId::Double: return dialect_.non_finite_numbers && store<double>(non_finite(text), column, row);
    case TypeId::Decimal: return store_decimal(text, type, column, row);
    case TypeId::Date:  // Spark once wrote a date as its number of days.
      return store<int32_t>(times_.date(text), column, row) ||
             (!times_.has_date_pattern() && store<int32_t>(read_java_long(text), column, row));
    case TypeId::Timestamp: return store<int64_t>(times_.timestamp(text), column, row);
    case TypeId::TimestampNtz: return store<int64_t>(times_.local_timestamp(text), column, row);
    default: return false;
  }
}

std::string_view JsonConverter::as_text(const JsonNode& node) {
  if (as_text_ == JsonAsText::AsWritten) return node.raw();
  runtime::JsonReader reader(node.raw(), dialect_);
  runtime::TextBuilder text(arena_, node.size);
  spark::copy_json(reader, reader.next(), text);
  return text.view();
}

// Unlike a struct, an array or map is lost with any one of its values.
Fit JsonConverter::store_array(const JsonNode& array, const JsonTarget& element, ColumnWriter& column, size_t row) {
  size_t count = 0;
  array.for_each_element([&](const JsonNode&) { ++count; });
  size_t next = column.add_elements(row, count);
  ColumnWriter& elements = column.child(0);
  Fit fit = Fit::Whole;
  array.for_each_element([&](const JsonNode& node) { fit = std::max(fit, convert(node, element, elements, next++)); });
  return fit;
}

Fit JsonConverter::store_map(const JsonNode& object, const JsonTarget& value, ColumnWriter& column, size_t row) {
  size_t count = 0;
  object.for_each_member([&](const JsonNode&, const JsonNode&) { ++count; });
  size_t next = column.add_elements(row, count);
  ColumnWriter& entries = column.child(0);
  Fit fit = Fit::Whole;
  object.for_each_member([&](const JsonNode& key, const JsonNode& node) {
    entries.child(0).set_text(next, key.text(arena_));
    fit = std::max(fit, convert(node, value, entries.child(1), next++));
  });
  return fit;
}

std::string JsonConverter::problem() const {
  if (unfit_field_ == nullptr) return "It does not fit the schema.";
  return fmt::format("Its field {} is not a valid {}.", quoted_name(unfit_field_->name), unfit_field_->type.sql());
}

}  // namespace firesteel::formats
