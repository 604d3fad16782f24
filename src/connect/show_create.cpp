#include <fmt/format.h>

#include <algorithm>

#include "common/names.h"
#include "connect/catalog.h"
#include "plan/field_metadata.h"

namespace firesteel::connect {
namespace {

using plan::StoredTable;
using Texts = std::vector<std::string>;

constexpr std::string_view collation = " COLLATE UTF8_BINARY";

std::string quoted_text(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + "'";
}

std::string comment_clause(const Field& field) {
  const std::optional<std::string> comment = plan::metadata_text(field, plan::comment_key);
  return comment ? " COMMENT " + quoted_text(*comment) : "";
}

std::string type_text(const DataType& type) {
  if (type.is(TypeId::Array)) return fmt::format("ARRAY<{}>", type_text(type.element().type));
  if (type.is(TypeId::Map)) return fmt::format("MAP<{}, {}>", type_text(type.key().type), type_text(type.value().type));
  if (!type.is(TypeId::Struct)) return type.sql().append(type.is(TypeId::String) ? collation : "");
  Texts fields;
  for (const Field& field : type.fields()) {
    fields.push_back(
        fmt::format("{}: {}{}", quoted_name_if_needed(field.name), type_text(field.type), comment_clause(field)));
  }
  return fmt::format("STRUCT<{}>", fmt::join(fields, ", "));
}

std::string column_text(const Field& field) {
  const std::optional<std::string> value = plan::metadata_text(field, plan::default_key);
  return fmt::format(
      "{} {}{}{}", quoted_name_if_needed(field.name),
      plan::sized_string(field) ? ascii_upper(declared_type(field)).append(collation) : type_text(field.type),
      value ? " DEFAULT " + *value : "", comment_clause(field));
}

std::string in_lines(std::string_view start, const Texts& items) {
  return items.empty() ? "" : fmt::format("{} (\n  {})\n", start, fmt::join(items, ",\n  "));
}

std::string in_lines(std::string_view start, const plan::Properties& properties) {
  Texts pairs;
  for (const auto& [key, value] : properties)
    pairs.push_back(quoted_text(key) + " = " + quoted_text(redacted(key, value)));
  return in_lines(start, pairs);
}

std::string in_one_line(std::string_view start, Texts names) {
  for (std::string& name : names) name = quoted_name_if_needed(name);
  return names.empty() ? "" : fmt::format("{} ({})\n", start, fmt::join(names, ", "));
}

std::string comment_line(const StoredTable& table) {
  return table.comment ? "COMMENT " + quoted_text(*table.comment) + "\n" : "";
}

std::string create_view(const StoredTable& view) {
  Texts columns;
  for (const Field& field : view.fields) columns.push_back(quoted_name_if_needed(field.name) + comment_clause(field));
  return fmt::format("{}{}{}WITH SCHEMA COMPENSATION\nAS {}\n",
                     in_lines(fmt::format("CREATE VIEW {}.{}", view.name.database, view.name.table), columns),
                     comment_line(view), in_lines("TBLPROPERTIES", view.properties), view.query.text);
}

std::string create_table(const StoredTable& table) {
  Texts columns;
  std::ranges::transform(table.fields, std::back_inserter(columns), column_text);
  Texts partitions;
  std::ranges::transform(table.partition_fields(), std::back_inserter(partitions), &Field::name);
  std::string text = in_lines("CREATE TABLE " + table.name.plain(), columns) + "USING " + table.format + "\n";
  text += in_lines("OPTIONS", table.options) + in_one_line("PARTITIONED BY", partitions) +
          in_one_line("CLUSTER BY", table.cluster_by);
  text += in_one_line("CLUSTERED BY", table.buckets.columns) + in_one_line("SORTED BY", table.buckets.sort_columns);
  if (table.buckets.count > 0) text += fmt::format("INTO {} BUCKETS\n", table.buckets.count);
  text += comment_line(table);
  if (table.kind == StoredTable::Kind::External) text += "LOCATION " + quoted_text(table.location) + "\n";
  return text + in_lines("TBLPROPERTIES", table.properties);
}

}  // namespace

Rows run(const sql::ShowCreateTable& show, Call& call) {
  const auto [table, is_temporary] = describe_table(show.table, call);
  if (is_temporary) {
    throw analysis_error("EXPECT_PERMANENT_VIEW_NOT_TEMP",
                         fmt::format("'SHOW CREATE TABLE' expects a permanent view but {} is a temp view.",
                                     quoted_name(table.name.table)));
  }
  return column_of("createtab_stmt", {table.is_view() ? create_view(table) : create_table(table)});
}

}  // namespace firesteel::connect
