#include <fmt/core.h>

#include "functions/prepared.h"
#include "functions/registry.h"
#include "runtime/spark/json_path.h"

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

constexpr Function functions[] = {
    {"get_json_object", 2, 2, get_json_object},
    {"json_tuple", 2, any_number, json_tuple},
    row_function<json_array_length, Nullable>("json_array_length"),
    {"json_object_keys", 1, 1, json_object_keys},
};

}  // namespace

const Family json_family{"JSON", functions};

}  // namespace firesteel::functions
