// INSERT, insertInto and TRUNCATE.

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/projection.h"
#include "analyzer/storing.h"
#include "common/names.h"
#include "engine/catalog/partitions.h"
#include "engine/catalog/table_files.h"

namespace firesteel::engine {
namespace {

using plan::PlanPtr;
using plan::StoredTable;

// The columns that get their values from the query: all but the first `given` partition columns.
analyzer::Destination destination_of(const StoredTable& table, size_t given) {
  std::vector<Field> fields = table.fields;
  const auto first = fields.begin() + std::ssize(table.data_fields());
  fields.erase(first, first + static_cast<ptrdiff_t>(given));
  return {table.name.quoted(), std::move(fields)};
}

analyzer::Destination with_columns(CatalogCall& call, const analyzer::Destination& all,
                                   const std::vector<std::string>& names) {
  call.analysis().names.require_distinct(names);
  plan::Columns columns;
  for (const Field& field : all.fields) columns.push_back(plan::make_column(plan::new_column_id(), field));
  analyzer::Destination listed{all.table};
  for (const std::string& name : names)
    listed.fields.push_back(all.fields[call.analysis().names.position_of(name, columns)]);
  return listed;
}

// The word DEFAULT may stand for a whole value of VALUES or of SELECT.
ast::RelationPtr with_defaults(const ast::RelationPtr& query, std::span<const Field> fields,
                               const plan::Settings& settings) {
  const auto fill = [&](ast::Exprs& values) {
    for (size_t i = 0; i < std::min(values.size(), fields.size()); ++i) {
      const auto* column = values[i]->as<ast::Column>();
      if (column != nullptr && column->name.size() == 1 && ascii_lower(column->name[0]) == "default") {
        values[i] = analyzer::default_of(fields[i], settings);
      }
    }
  };
  ast::Relation filled = *query;
  if (auto* values = std::get_if<ast::Values>(&filled.kind)) std::ranges::for_each(values->rows, fill);
  if (auto* select = std::get_if<ast::Select>(&filled.kind);
      select != nullptr && std::holds_alternative<ast::OneRow>(filled.inputs.at(0)->kind)) {
    fill(select->columns);
  }
  return std::make_shared<const ast::Relation>(std::move(filled));
}

void require_all_named(const StoredTable& table, const ast::PartitionSpec& spec) {
  if (spec.empty() || spec.size() == table.partition_columns) return;
  throw analysis_error(
      "", fmt::format("Requested partitioning does not match the table {}:\nTable partitions: {}.", table.name.quoted(),
                      fmt::join(analyzer::names_of(table.partition_fields()), ",")));
}

bool overwrites_dynamically(const ast::WriteFiles& write, const plan::Settings& settings) {
  const auto option = write.options.find("partitionoverwritemode");
  const std::string mode =
      option != write.options.end() ? option->second : settings.text("spark.sql.sources.partitionOverwriteMode");
  return ascii_lower(mode) == "dynamic";
}

void delete_files_in(CatalogCall& call, const std::string& folder) {
  const std::shared_ptr<FileSystem> files = call.warehouse().files(folder);
  for (const FileInfo& each : files->list(folder)) files->remove(each);
}

}  // namespace

void run(CatalogCall& call, const ast::Insert& insert) {
  if (call.session.is_temporary_view(insert.name, call.request)) throw unsupported("INSERT into a temporary view");
  const auto lock = call.warehouse().lock_table(plan::table_named(insert.name, call.settings));
  const StoredTable table = call.require_table(insert.name, "INSERT");
  const PartitionValues values(call, table, insert.partition);
  require_all_named(table, insert.partition);
  analyzer::Destination destination = destination_of(table, values.leading());
  if (insert.columns) destination = with_columns(call, destination, *insert.columns);
  PlanPtr rows = call.analysis().relation(
      insert.by_name ? insert.query : with_defaults(insert.query, destination.fields, call.settings));
  if (insert.columns) {
    analyzer::require_column_count(rows, destination);
    rows = analyzer::resolve(call.analysis(), ast::RenameAll{*insert.columns}, rows);
  }
  if (!insert.if_not_exists || !table.partitions.contains(values.name())) insert_rows(call, table, rows, insert);
}

void insert_rows(CatalogCall& call, StoredTable table, const PlanPtr& rows, const ast::Insert& insert) {
  const PartitionValues values(call, table, insert.partition);
  const std::string prefix = values.prefix();
  const auto store = insert.columns || insert.by_name ? analyzer::store_by_name : analyzer::store_by_position;
  const PlanPtr stored = store(call.analysis(), rows, destination_of(table, values.leading()));

  ast::WriteFiles write = writer_of(table);
  write.mode = insert.overwrite ? plan::SaveMode::Overwrite : plan::SaveMode::Append;
  write.partition_by.erase(write.partition_by.begin(),
                           write.partition_by.begin() + static_cast<ptrdiff_t>(values.leading()));
  if (!prefix.empty()) write.path = partition_folder(table, prefix);
  const bool finds_partitions = !write.partition_by.empty();
  const bool replaces_all = insert.overwrite && !(finds_partitions && overwrites_dynamically(write, call.settings));
  if (replaces_all && !(table.partition_columns > 0 && overwrites_dynamically(write, call.settings)))
    refuse_overwriting_source(table, rows);
  const std::vector<std::string> reached = finds_partitions ? values.matches() : std::vector<std::string>();
  if (std::ranges::any_of(reached, [&](const std::string& name) { return !table.partitions.at(name).empty(); })) {
    throw unsupported(
        "an insert that may reach a partition with a LOCATION of its own, unless it names that partition,");
  }

  const Written written = call.session.queries().write(stored, write, call.request);
  const plan::Properties before = table.partitions;
  if (replaces_all) {
    for (const std::string& name : reached) table.partitions.erase(name);
  }
  if (finds_partitions) {
    for (const std::string& folder : written.folders)
      table.partitions.try_emplace(prefix.empty() ? folder : fmt::format("{}/{}", prefix, folder));
  } else if (!prefix.empty()) {
    table.partitions.try_emplace(prefix);
  }
  if (!std::exchange(table.statistics, {}).empty() || table.partitions != before) call.warehouse().put(table);
  call.note_new_rows(table.name);
}

void refuse_overwriting_source(const StoredTable& table, const PlanPtr& rows) {
  plan::for_each_file_set(rows, [&](const Cache::FileSetPtr& files) {
    if (!belongs_to(*files, table.name)) return;
    throw analysis_error("UNSUPPORTED_OVERWRITE.TABLE",
                         fmt::format("Can't overwrite the target that is also being read from. The target table is {}.",
                                     table.name.quoted()));
  });
}

void run(CatalogCall& call, const ast::Truncate& truncate) {
  const auto lock = call.warehouse().lock_table(plan::table_named(truncate.name, call.settings));
  StoredTable table = call.require_table(truncate.name, "TRUNCATE TABLE");
  if (table.kind == StoredTable::Kind::External) {
    throw analysis_error(
        "CANNOT_TRUNCATE_EXTERNAL_TABLE",
        fmt::format("Operation not allowed: TRUNCATE TABLE on external tables: {}.", table.name.quoted()));
  }
  const PartitionValues values(call, table, truncate.partition);
  std::vector<std::string> folders;
  if (table.partition_columns == 0) folders.push_back(table.location);
  for (const std::string& name : values.matches()) folders.push_back(absolute_path(partition_folder(table, name)));
  if (folders.empty() && !truncate.partition.empty() && truncate.partition.size() == table.partition_columns) {
    throw partition_not_found(table, values.describe());
  }
  if (!table.owns_folder ||
      std::ranges::any_of(folders, [&](const std::string& folder) { return !relative_to(table.location, folder); })) {
    throw unsupported("TRUNCATE of a table or partition with a LOCATION of its own");
  }
  for (const std::string& folder : folders) delete_files_in(call, folder);
  if (!std::exchange(table.statistics, {}).empty()) call.warehouse().put(table);
  call.session.refresh({table.location}, call.request);
}

}  // namespace firesteel::engine
