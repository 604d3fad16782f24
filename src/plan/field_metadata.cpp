#include "plan/field_metadata.h"

#include <fmt/format.h>

#include <charconv>
#include <vector>

#include "common/data_type_json.h"
#include "runtime/json/reader.h"

namespace firesteel::plan {

using runtime::JsonToken;

std::optional<std::string> metadata_text(const Field& field, std::string_view key) {
  Arena arena;
  runtime::JsonReader json(field.metadata);
  if (json.next() != JsonToken::BeginObject) return std::nullopt;
  while (json.next() == JsonToken::Key) {
    const bool is_wanted = json.text(arena) == key;
    const JsonToken value = json.next();
    if (is_wanted && value == JsonToken::String) return std::string(json.text(arena));
    json.skip_value(value);
  }
  return std::nullopt;
}

void set_metadata(Field& field, std::string_view key, const std::optional<std::string>& text) {
  Arena arena;
  runtime::JsonReader json(field.metadata);
  std::vector<std::string> members;
  for (json.next(); json.next() == JsonToken::Key;) {
    const bool stays = json.text(arena) != key;
    const char* start = json.token_start();
    json.skip_value(json.next());
    if (stays) members.emplace_back(start, json.rest().data());
  }
  if (text) members.push_back(json_string(key) + ":" + json_string(*text));
  field.metadata = members.empty() ? "" : fmt::format("{{{}}}", fmt::join(members, ","));
}

std::optional<SizedString> sized_string(const Field& field) {
  if (field.metadata.empty() || !field.type.is(TypeId::String)) return std::nullopt;
  const std::string type = metadata_text(field, sized_string_key).value_or("");
  SizedString sized{0, type.starts_with("char(")};
  if (!sized.is_padded && !type.starts_with("varchar(")) return std::nullopt;
  std::from_chars(type.data() + type.find('(') + 1, type.data() + type.size(), sized.length);
  return sized;
}

}  // namespace firesteel::plan
