#include <fmt/core.h>

#include <algorithm>

#include "common/data_type_json.h"
#include "common/names.h"
#include "functions/json_values.h"
#include "functions/prepared.h"
#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/spark/json_path.h"
#include "runtime/spark/number_text.h"
#include "sql/parser.h"

namespace firesteel::functions {
namespace {

using runtime::JsonReader;
using runtime::JsonToken;
using runtime::spark::lenient_json;
using Text = std::string_view;

ExprPtr get_json_object(Call& call) {
  return call.rows([path = prepare<runtime::spark::JsonPath>(call.as(1, TypeId::String))](
                       Text document, Text text, Arena& arena) { return path(text).find(document, arena); },
                   Nullable);
}

// The text of each key that the row's later arguments name. Nothing for a document that is not an object.
std::optional<std::vector<std::optional<Text>>> read_tuple(const Row& row) {
  std::vector<std::optional<Text>> values(row.size() - 1);
  if (row[0].is_null()) return std::nullopt;
  JsonReader reader(row[0].text(), lenient_json);
  if (reader.next() != JsonToken::BeginObject) return std::nullopt;
  while (reader.next() == JsonToken::Key) {
    const Text key = reader.text(row.arena);
    const JsonToken token = reader.next();
    runtime::TextBuilder text(row.arena);
    token == JsonToken::String ? text.append(reader.text(row.arena))
                               : void(runtime::spark::copy_json(reader, token, text));
    for (size_t i = 1; token != JsonToken::Null && i < row.size(); ++i) {
      if (!row[i].is_null() && row[i].text() == key) values[i - 1] = text.view();
    }
  }
  return reader.next() == JsonToken::End ? std::optional(values) : std::nullopt;
}

ExprPtr json_tuple(Call& call) {
  std::vector<Field> fields;
  for (size_t i = 0; i < call.size(); ++i) {
    if (!call.type(i).is(TypeId::String))
      throw call.mismatch("NON_STRING_TYPE", "all arguments of the function `json_tuple` must be strings.");
    if (i > 0) fields.push_back({fmt::format("c{}", i - 1), TypeId::String});
  }
  const ExprPtr one_row = call.dynamic(
      call.arguments(), DataType::array(DataType::structure(fields), false),
      [](const Row& row) {
        const auto values = read_tuple(row);
        const Slot tuple = row.result.make_list(1);
        for (size_t i = 0; i + 1 < row.size(); ++i)
          values && (*values)[i] ? tuple.field(i).set_text(*(*values)[i]) : tuple.field(i).set_null();
      },
      SeesNulls | NeverNull);
  return call.invoke("inline", {one_row});
}

std::optional<int32_t> json_array_length(Text document) {
  JsonReader reader(document, lenient_json);
  if (reader.next() != JsonToken::BeginArray) return std::nullopt;
  int32_t count = 0;
  for (JsonToken token = reader.next(); token != JsonToken::EndArray; token = reader.next(), ++count) {
    if (!reader.skip_value(token)) return std::nullopt;
  }
  return count;
}

ExprPtr json_object_keys(Call& call) {
  return call.dynamic(
      call.all_as(TypeId::String), DataType::array(TypeId::String),
      [](const Row& row) {
        JsonReader reader(row[0].text(), lenient_json);
        if (reader.next() != JsonToken::BeginObject) return row.result.set_null();
        std::vector<Text> keys;
        while (reader.next() == JsonToken::Key) {
          keys.push_back(reader.text(row.arena));
          reader.skip_value(reader.next());
        }
        reader.next() == JsonToken::End ? row.result.set_text_list(keys) : row.result.set_null();
      },
      Nullable);
}

plan::Options options_at(const Call& call, size_t index) {
  plan::Options options;
  if (index >= call.size()) return options;
  const Value* given = call.type(index).is(TypeId::Map) ? literal_value(call[index]) : nullptr;
  if (given == nullptr || given->is_null())
    throw analysis_error("INVALID_OPTIONS.NON_MAP_FUNCTION",
                         "Invalid options: Must use the `map()` function for options.");
  for (const Value& entry : given->list()) {
    const auto* key = std::get_if<std::string>(&entry.list()[0].content);
    const auto* value = std::get_if<std::string>(&entry.list()[1].content);
    if (key == nullptr || value == nullptr)
      throw analysis_error("INVALID_OPTIONS.NON_STRING_TYPE",
                           "Invalid options: A type of keys and values in `map()` must be string.");
    options[ascii_lower(*key)] = *value;
  }
  return options;
}

bool has_only_string_keys(const DataType& type) {
  if (type.is(TypeId::Map) && !type.key().type.is(TypeId::String)) return false;
  return std::ranges::all_of(type.fields(), [](const Field& field) { return has_only_string_keys(field.type); });
}

DataType schema_at(const Call& call, size_t index) {
  const Value* text = call.type(index).is(TypeId::String) ? literal_value(call[index]) : nullptr;
  if (text == nullptr || text->is_null()) {
    throw analysis_error("INVALID_SCHEMA.NON_STRING_LITERAL",
                         fmt::format("The input schema \"{}\" is not a valid schema string.", call.text(index)));
  }
  const bool is_json = runtime::spark::java_trim(text->text()).starts_with('{');
  const DataType type = is_json ? data_type_from_json(text->text()) : sql::parse_schema(text->text());
  if (!type.is_nested())
    throw call.mismatch(
        "INVALID_JSON_SCHEMA",
        fmt::format("Input schema {} must be a struct, an array, a map or a variant.", quoted_type(type)));
  if (!has_only_string_keys(type))
    throw call.mismatch(
        "INVALID_JSON_MAP_KEY_TYPE",
        fmt::format("Input schema {} can only contain STRING as a key type for a MAP.", quoted_type(type)));
  return type.as_nullable();
}

ExprPtr from_json(Call& call) {
  call.show_as("from_json", 1);
  const DataType type = schema_at(call, 1);
  if (type.is(TypeId::Map)) call.set_text("entries");
  const JsonParser parser(type, options_at(call, 2), call.zone());
  return call.dynamic(
      {call.as(0, TypeId::String)}, type,
      [type, parser](const Row& row) {
        write_value(type, parser.parse(row[0].text(), row.arena), *row.result.column, row.result.row);
      },
      Nullable | (parser.can_fail() ? MayFail : 0));
}

ExprPtr to_json(Call& call) {
  call.show_as("to_json", 1);
  const DataType type = call.type(0);
  if (!type.is_nested())
    throw call.mismatch(
        "INVALID_JSON_SCHEMA",
        fmt::format("Input schema {} must be a struct, an array, a map or a variant.", quoted_type(type)));
  return call.dynamic(
      {call[0]}, TypeId::String,
      [type,
       printer = JsonPrinter(options_at(call, 1), call.zone(), call.context().settings.time_zone())](const Row& row) {
        runtime::TextBuilder out(row.arena, 256);
        printer.append(out, type, row[0]);
        row.result.set_text(out.view());
      },
      Nullable);
}

constexpr Function functions[] = {
    {"get_json_object", 2, 2, get_json_object},
    {"json_tuple", 2, any_number, json_tuple},
    row_function<json_array_length, Nullable>("json_array_length"),
    {"json_object_keys", 1, 1, json_object_keys},
    {"from_json", 2, 3, from_json},
    {"to_json", 1, 2, to_json},
};

}  // namespace

const Family json_family{"JSON", functions};

}  // namespace firesteel::functions
