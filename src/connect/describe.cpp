// DESCRIBE, and the SHOW statements about one table.

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "common/names.h"
#include "connect/catalog.h"
#include "plan/field_metadata.h"
#include "runtime/text/ascii.h"

namespace firesteel::connect {
namespace {

using plan::StoredTable;

Value::List column_row(const Field& field) {
  return {{field.name}, {declared_type(field)}, text_or_null(plan::metadata_text(field, plan::comment_key))};
}

Rows column_rows(std::span<const Field> fields) {
  Rows rows{{text_field("col_name"), text_field("data_type"), {"comment", TypeId::String}}};
  std::ranges::transform(fields, std::back_inserter(rows.values), column_row);
  return rows;
}

void add_line(Rows& rows, std::string_view name, std::string_view value = {}, std::string_view comment = {}) {
  rows.values.push_back({text_value(name), text_value(value), text_value(comment)});
}

void add_section(Rows& rows, std::string_view title, std::span<const Field> fields) {
  if (fields.empty()) return;
  add_line(rows, title);
  add_line(rows, "# col_name", "data_type", "comment");
  std::ranges::transform(fields, std::back_inserter(rows.values), column_row);
}

std::string listed(std::vector<std::string> names) {
  for (std::string& name : names) name = quoted_name(name);
  return fmt::format("[{}]", fmt::join(names, ", "));
}

std::string listed(const plan::Properties& properties) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : properties) pairs.push_back(key + "=" + redacted(key, value));
  return fmt::format("[{}]", fmt::join(pairs, ", "));
}

void add_details(Rows& rows, const StoredTable& table) {
  const auto add = [&](std::string_view name, std::string_view value, bool applies = true) {
    if (applies) add_line(rows, name, value);
  };
  add_line(rows, "");
  add_line(rows, "# Detailed Table Information");
  add("Catalog", plan::catalog_name);
  add("Database", table.name.database);
  add("Table", table.name.table);
  add("Created Time", fmt::format("{:%a %b %d %H:%M:%S UTC %Y}", fmt::gmtime(static_cast<std::time_t>(table.created))));
  add("Last Access", "UNKNOWN");
  add("Created By", "Firesteel");
  add("Type", table.kind_name());
  add("Provider", table.format, !table.is_view());
  add("Num Buckets", std::to_string(table.buckets.count), table.buckets.count > 0);
  add("Bucket Columns", listed(table.buckets.columns), table.buckets.count > 0);
  add("Sort Columns", listed(table.buckets.sort_columns), table.buckets.count > 0);
  add("Comment", table.comment.value_or(""), table.comment.has_value());
  if (table.is_view()) {
    add("View Text", table.query.text);
    add("View Original Text", table.query.text);
    add("View Schema Mode", "COMPENSATION");
    add("View Catalog and Namespace", fmt::format("{}.{}", plan::catalog_name, table.query.database));
    add("View Query Output Columns", listed(table.query.columns));
  }
  add("Table Properties", listed(table.properties), !table.properties.empty());
  add("Statistics", table.statistics, !table.statistics.empty());
  add("Location", table.location, !table.is_view());
  add("Storage Properties", listed(table.options), !table.options.empty());
  add("Partition Provider", "Catalog", table.partition_columns > 0);
}

const Field& column_named(const StoredTable& table, const std::string& name, const plan::Settings& settings) {
  const auto found = std::ranges::find_if(table.fields, [&](const Field& field) {
    return settings.case_sensitive() ? field.name == name : runtime::equals_ignoring_ascii_case(field.name, name);
  });
  if (found != table.fields.end()) return *found;
  throw analysis_error("COLUMN_NOT_FOUND", fmt::format("The column {} cannot be found.", quoted_name(name)));
}

Rows describe_column(const Field& field, const std::string& name) {
  return {{text_field("info_name"), text_field("info_value")},
          {{text_value("col_name"), {name}},
           {text_value("data_type"), {declared_type(field)}},
           {text_value("comment"), {plan::metadata_text(field, plan::comment_key).value_or("NULL")}}}};
}

}  // namespace

std::string declared_type(const Field& field) {
  return plan::metadata_text(field, plan::sized_string_key).value_or(field.type.simple_string());
}

Rows run(const sql::DescribeDatabase& describe, Call& call) {
  const plan::StoredDatabase database = require_database(describe.name, call);
  Rows rows{{text_field("info_name"), {"info_value", TypeId::String}}};
  const auto add = [&](std::string_view name, std::string_view value) {
    rows.values.push_back({text_value(name), text_value(value)});
  };
  add("Catalog Name", plan::catalog_name);
  add("Namespace Name", describe.name.back());
  add("Comment", database.comment);
  add("Location", database.location);
  add("Owner", database.owner);
  std::vector<std::string> pairs;
  for (const auto& [key, value] : database.properties)
    pairs.push_back(fmt::format("({},{})", key, redacted(key, value)));
  if (describe.extended) add("Properties", pairs.empty() ? "" : fmt::format("({})", fmt::join(pairs, ", ")));
  return rows;
}

Rows run(const sql::DescribeTable& describe, Call& call) {
  const auto [table, is_temporary] = describe_table(describe.name, call);
  if (describe.column) return describe_column(column_named(table, *describe.column, call.settings()), *describe.column);
  Rows rows = column_rows(table.fields);
  add_section(rows, "# Partition Information", table.partition_fields());
  std::vector<Field> clustering;
  for (const std::string& name : table.cluster_by) clustering.push_back(column_named(table, name, call.settings()));
  add_section(rows, "# Clustering Information", clustering);
  if (describe.extended && !is_temporary) add_details(rows, table);
  return rows;
}

Rows run(const sql::DescribeQuery& describe, Call& call) {
  return column_rows(call.schema(call.analyze(describe.query)));
}

Rows run(const sql::ShowColumns& show, Call& call) {
  Rows rows = column_rows(describe_table(show.table, call).table.fields);
  rows.fields.resize(1);
  return rows;
}

Rows run(const sql::ShowPartitions& show, Call& call) {
  return column_of("partition", call.catalog().partitions(show.table, show.partition, call.request()));
}

Rows run(const sql::ShowProperties& show, Call& call) {
  const StoredTable table = describe_table(show.table, call).table;
  Rows rows{{text_field("key"), text_field("value")}};
  for (const auto& [key, value] : table.properties) {
    if (!show.key || key == *show.key) rows.values.push_back({{key}, {redacted(key, value)}});
  }
  if (show.key && rows.values.empty()) {
    rows.values = {{{*show.key}, {fmt::format("Table {} does not have property: {}", table.name.plain(), *show.key)}}};
  }
  return rows;
}

}  // namespace firesteel::connect
