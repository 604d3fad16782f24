// ALTER TABLE, DROP TABLE and ANALYZE TABLE.

#include <fmt/format.h>

#include <algorithm>

#include "common/names.h"
#include "engine/catalog/partitions.h"
#include "engine/catalog/table_files.h"
#include "plan/field_metadata.h"
#include "plan/view_names.h"

namespace firesteel::engine {
namespace {

using plan::StoredTable;

Field& column_named(CatalogCall& call, StoredTable& table, const std::string& name) {
  const auto found = std::ranges::find_if(
      table.fields, [&](const Field& field) { return call.analysis().names.match(field.name, name); });
  if (found != table.fields.end()) return *found;
  throw analysis_error("COLUMN_NOT_FOUND", fmt::format("The column {} cannot be found.", quoted_name(name)));
}

void apply(CatalogCall& /*call*/, StoredTable& table, const ast::ChangeProperties& change) {
  if (std::optional<std::string> comment = change_properties(table.properties, change))
    table.comment = std::move(comment);
}

void apply(CatalogCall& call, StoredTable& table, const ast::AddColumns& add) {
  for (const Field& field : add.fields) {
    if (plan::metadata_text(field, plan::default_key)) throw unsupported("ADD COLUMN with a DEFAULT");
  }
  table.fields.insert(table.fields.begin() + std::ssize(table.data_fields()), add.fields.begin(), add.fields.end());
  check_columns(call, table.fields);
}

void apply(CatalogCall& call, StoredTable& table, const ast::ChangeColumn& change) {
  Field& field = column_named(call, table, change.name);
  const std::optional<Field>& declared = change.declared;
  if (declared &&
      (!call.analysis().names.match(declared->name, field.name) || declared->type.as_nullable() != field.type ||
       plan::metadata_text(*declared, plan::sized_string_key) != plan::metadata_text(field, plan::sized_string_key))) {
    throw analysis_error(
        "NOT_SUPPORTED_CHANGE_COLUMN",
        fmt::format(
            R"(ALTER TABLE ALTER/CHANGE COLUMN is not supported for changing {}'s column {} with type "{}" to {} with type "{}".)",
            table.name.quoted(), quoted_name(field.name), field.type.sql(), quoted_name(declared->name),
            declared->type.sql()));
  }
  if (declared && plan::metadata_text(*declared, plan::default_key)) throw unsupported("CHANGE COLUMN with a DEFAULT");
  if (change.comment) plan::set_metadata(field, plan::comment_key, change.comment);
}

// A table that was cached stays so under its new definition.
void redefine(CatalogCall& call, const StoredTable& before, const StoredTable& after) {
  const plan::StorageLevel level =
      before.is_view() ? plan::StorageLevel::none() : call.cache().level_of(table_plan(call, before));
  call.note_new_definition(before.name);
  if (level.keeps_rows()) call.cache().add(table_plan(call, after), level);
}

void rename_temporary_view(CatalogCall& call, const ast::RenameTable& rename) {
  const std::string from = plan::view_name(rename.name).value();
  const std::string to = plan::temporary_view_name({rename.new_name.back()}, rename.name.size() > 1);
  TemporaryViews& views = call.session.views_with(from);
  if (const std::optional<TemporaryView> view = views.find(from, call.settings))
    views.add(to, *view, false, call.settings);
  views.remove(from, call.settings);
  ++call.session.shared().version;
}

void analyze(CatalogCall& call, const ast::Name& name, const ast::AnalyzeTable& command) {
  const auto lock = call.warehouse().lock_table(plan::table_named(name, call.settings));
  StoredTable table = call.require_table(name, "ANALYZE TABLE");
  for (const std::string& column : command.columns) column_named(call, table, column);
  // The statistics of columns and partitions only guide Spark's optimizer.
  if (!command.partition.empty()) return void(PartitionValues(call, table, command.partition));
  uint64_t bytes = 0;
  for (const plan::DataFile& file : list_files(call, table)) bytes += file.size;
  table.statistics = fmt::format("{} bytes", bytes);
  if (command.counts_rows) table.statistics += fmt::format(", {} rows", call.count_rows(table_plan(call, table)));
  call.warehouse().put(table);
}

}  // namespace

void run(CatalogCall& call, const ast::AlterTable& alter) {
  const auto lock = call.warehouse().lock_table(plan::table_named(alter.name, call.settings));
  const bool suits_views = std::holds_alternative<ast::ChangeProperties>(alter.change) &&
                           !call.session.is_temporary_view(alter.name, call.request);
  const StoredTable before =
      suits_views ? call.require_table_or_view(alter.name) : call.require_table(alter.name, "ALTER TABLE");
  StoredTable table = before;
  std::visit([&](const auto& change) { apply(call, table, change); }, alter.change);
  call.warehouse().put(table);
  if (table.fields != before.fields || table.location != before.location) redefine(call, before, table);
  if (!suits_views) call.note_new_rows(table.name);
}

void run(CatalogCall& call, const ast::RenameTable& rename) {
  if (call.session.is_temporary_view(rename.name, call.request)) return rename_temporary_view(call, rename);
  const Warehouse& warehouse = call.warehouse();
  const std::string database = plan::table_named(rename.name, call.settings).database;
  const plan::TableName to = plan::table_named(
      rename.new_name.size() > 1 ? rename.new_name : ast::Name{database, rename.new_name[0]}, call.settings);
  const auto lock = warehouse.lock_database(database);
  const StoredTable before = call.require_table_or_view(rename.name);
  if (rename.only_view && !before.is_view()) throw not_a_view(before.name, "ALTER VIEW");
  if (to.database != database) {
    throw analysis_error("RENAME_TABLE_SOURCE_DESTINATION_DATABASE_MISMATCH",
                         fmt::format("RENAME TABLE source and destination databases do not match: {} != {}.",
                                     quoted_name(database), quoted_name(to.database)));
  }
  if (warehouse.table(to)) throw table_already_exists(to);
  StoredTable table = before;
  table.name = to;
  if (table.owns_folder) {
    table.location = warehouse.usual_folder(to);
    require_free_folder(call, table);
  }
  // A managed table counts only while its folder is there, so on a disk the move makes the change in one step.
  warehouse.put(table);
  if (table.owns_folder) warehouse.files(table.location)->move({before.location, true}, table.location);
  warehouse.erase(before);
  call.note_creation(to.plain());
  redefine(call, before, table);
}

void run(CatalogCall& call, const ast::DropTable& drop) {
  if (call.session.is_temporary_view(drop.name, call.request))
    return call.session.drop_view(plan::view_name(drop.name).value(), call.settings);
  const plan::TableName name = plan::table_named(drop.name, call.settings);
  const Warehouse& warehouse = call.warehouse();
  // The entry of a table whose folder was deleted must go too, or it would claim what is later put there.
  const auto find = [&] { return drop.only_view ? warehouse.table(name) : warehouse.entry(name); };
  // Only a table that is there is worth a lock, which makes the warehouse's folder.
  const auto lock = find() ? warehouse.lock_table(name) : nullptr;
  const std::optional<StoredTable> table = lock ? find() : std::nullopt;
  if (!table && drop.if_exists) return;
  if (!table) throw plan::table_not_found(name.parts());
  if (drop.only_view && !table->is_view()) {
    throw analysis_error("WRONG_COMMAND_FOR_OBJECT_TYPE",
                         fmt::format("The operation DROP VIEW requires a VIEW. But {} is a {}. Use DROP TABLE instead.",
                                     name.plain(), table->kind_name()));
  }
  drop_table(call, *table);
}

void drop_table(CatalogCall& call, const StoredTable& table) {
  if (table.owns_folder) call.warehouse().files(table.location)->remove({table.location, true});
  call.warehouse().erase(table);
  call.note_new_definition(table.name);
}

void run(CatalogCall& call, const ast::AnalyzeTable& command) {
  if (!command.whole_database) return analyze(call, command.name, command);
  for (const StoredTable& table :
       call.session.tables(plan::database_named(command.name, call.settings), call.request)) {
    if (!table.is_view()) analyze(call, table.name.parts(), command);
  }
}

void run(CatalogCall& call, const ast::ImpossibleOperation& impossible) {
  const plan::TableName name = plan::table_named(impossible.name, call.settings);
  if (!impossible.operation.starts_with("REPLACE TABLE")) call.require_table(impossible.name, impossible.operation);
  if (impossible.operation == "writeTo")
    throw analysis_error("", fmt::format("Cannot write into v1 table: {}.", name.quoted()));
  throw analysis_error(
      "UNSUPPORTED_FEATURE.TABLE_OPERATION",
      fmt::format("The feature is not supported: Table {} does not support {}.", name.quoted(), impossible.operation));
}

}  // namespace firesteel::engine
