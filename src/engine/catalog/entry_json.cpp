#include "engine/catalog/entry_json.h"

#include <fmt/format.h>
#include <simdjson.h>

#include "common/data_type_json.h"

namespace firesteel::engine {
namespace {

using plan::Properties;
using plan::StoredDatabase;
using plan::StoredTable;
using simdjson::dom::element;

constexpr int64_t format_version = 1;

// Calls `visit(key, member)` for all that is stored.
void for_each_member(auto& database, const auto& visit)
  requires requires { database.name.size(); }
{
  visit("comment", database.comment);
  visit("location", database.location);
  visit("properties", database.properties);
  visit("owner", database.owner);
}

void for_each_member(auto& table, const auto& visit)
  requires requires { table.name.table; }
{
  visit("type", table.kind);
  visit("schema", table.fields);
  visit("partitionColumns", table.partition_columns);
  visit("comment", table.comment);
  visit("properties", table.properties);
  visit("created", table.created);
  if (table.is_view()) {
    visit("query", table.query.text);
    visit("queryDatabase", table.query.database);
    visit("queryColumns", table.query.columns);
    visit("querySettings", table.query.settings);
    return;
  }
  visit("provider", table.format);
  visit("options", table.options);
  visit("location", table.location);
  visit("buckets", table.buckets.count);
  visit("bucketColumns", table.buckets.columns);
  visit("sortColumns", table.buckets.sort_columns);
  visit("clusterColumns", table.cluster_by);
  visit("statistics", table.statistics);
  visit("partitions", table.partitions);
}

std::string encode(const std::string& text) { return json_string(text); }
std::string encode(std::integral auto number) { return std::to_string(number); }
std::string encode(const std::optional<std::string>& text) { return text ? encode(*text) : "null"; }
std::string encode(StoredTable::Kind kind) { return json_string(StoredTable{.kind = kind}.kind_name()); }
std::string encode(const std::vector<Field>& fields) { return data_type_to_json(DataType::structure(fields)); }

std::string encode(std::vector<std::string> texts) {
  for (std::string& text : texts) text = json_string(text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string encode(const Properties& properties) {
  std::vector<std::string> members;
  for (const auto& [key, value] : properties) members.push_back(json_string(key) + ": " + json_string(value));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

void decode(element json, std::string& text) { text = json.get_string().value(); }
void decode(element json, int64_t& number) { number = json.get_int64(); }
void decode(element json, size_t& number) { number = json.get_uint64(); }

void decode(element json, std::optional<std::string>& text) {
  if (!json.is_null()) decode(json, text.emplace());
}

void decode(element json, StoredTable::Kind& kind) {
  using enum StoredTable::Kind;
  for (const StoredTable::Kind known : {Managed, External, View}) {
    kind = known;
    if (StoredTable{.kind = kind}.kind_name() == json.get_string().value()) return;
  }
  throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
}

void decode(element json, std::vector<Field>& fields) {
  const DataType schema = data_type_from_json(simdjson::minify(json));
  if (!schema.is(TypeId::Struct)) throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
  fields.assign(schema.fields().begin(), schema.fields().end());
}

void decode(element json, std::vector<std::string>& texts) {
  for (const element text : json.get_array()) decode(text, texts.emplace_back());
}

void decode(element json, Properties& properties) {
  for (const auto [key, value] : json.get_object()) decode(value, properties[std::string(key)]);
}

Error unreadable(const std::string& path, std::string_view reason) {
  return {ErrorKind::Execution, "FIRESTEEL_CATALOG",
          fmt::format("The catalog's file {} cannot be read: {}.", path, reason)};
}

std::string entry_to_json(const auto& entry) {
  std::string json = fmt::format("{{\n  \"version\": {}", format_version);
  for_each_member(entry, [&](std::string_view key, const auto& member) {
    json += fmt::format(",\n  \"{}\": {}", key, encode(member));
  });
  // It could not be read back.
  if (!simdjson::validate_utf8(json)) throw unsupported("names, comments and paths in the catalog that are not UTF-8");
  return json + "\n}\n";
}

template <class Entry>
Entry entry_from_json(const std::string& json, const std::string& path) {
  try {
    simdjson::dom::parser parser;
    const element root = parser.parse(json);
    if (const int64_t version = root["version"].get_int64(); version != format_version) {
      throw unreadable(path, fmt::format("it is of version {}, and this release reads {}", version, format_version));
    }
    Entry entry;
    for_each_member(entry, [&](std::string_view key, auto& member) { decode(root[key].value(), member); });
    return entry;
  } catch (const simdjson::simdjson_error& error) {
    throw unreadable(path, error.what());
  }
}

}  // namespace

std::string to_json(const StoredDatabase& database) { return entry_to_json(database); }

std::string to_json(const StoredTable& table) { return entry_to_json(table); }

StoredDatabase database_from_json(const std::string& json, const std::string& path) {
  return entry_from_json<StoredDatabase>(json, path);
}

StoredTable table_from_json(const std::string& json, const std::string& path) {
  auto table = entry_from_json<StoredTable>(json, path);
  if (table.partition_columns > table.fields.size() ||
      (table.is_view() && table.query.columns.size() != table.fields.size())) {
    throw unreadable(path, "its columns do not add up");
  }
  return table;
}

}  // namespace firesteel::engine
