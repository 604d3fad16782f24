#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <array>

#include "common/names.h"
#include "engine/catalog/catalog_call.h"
#include "plan/field_metadata.h"
#include "plan/view_names.h"

namespace firesteel::engine {
namespace {

std::string user_name() {
  std::array<char, 4096> buffer{};
  passwd entry{};
  passwd* found = nullptr;
  ::getpwuid_r(::geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : "";
}

}  // namespace

void run(CatalogCall& call, const ast::CreateDatabase& create) {
  const Warehouse& warehouse = call.warehouse();
  const std::string name = plan::database_named(create.name, call.settings);
  if (name == plan::global_view_database) {
    throw analysis_error(
        "RESERVED_DATABASE_NAME",
        fmt::format("Cannot create the database {} because the name is reserved for system use.", quoted_name(name)));
  }
  plan::StoredDatabase database{name, create.comment, warehouse.usual_folder(name), create.properties, user_name()};
  if (!create.location.empty()) database.location = location_in(warehouse.root(), create.location);
  const bool may_repeat = call.may_create_again(name);
  call.note_creation(name);
  // The lock would wait for all who write to its tables.
  if (create.if_not_exists && warehouse.database(name)) return;
  const auto lock = warehouse.lock_database(name);
  if (const std::optional<plan::StoredDatabase> existing = warehouse.database(name)) {
    if (create.if_not_exists || (may_repeat && existing == database)) return;
    throw analysis_error(
        "SCHEMA_ALREADY_EXISTS",
        fmt::format("Cannot create schema {} because it already exists.\nChoose a different name, drop "
                    "the existing schema, or add the IF NOT EXISTS clause to tolerate pre-existing schema.",
                    quoted_name(name)));
  }
  warehouse.files(database.location)->make_folder(database.location);
  warehouse.put(database);
}

void run(CatalogCall& call, const ast::AlterDatabase& alter) {
  const std::string name = plan::database_named(alter.name, call.settings);
  const auto lock = call.warehouse().lock_database(name);
  plan::StoredDatabase database = call.warehouse().require_database(name);
  database.comment = change_properties(database.properties, alter.change).value_or(database.comment);
  call.warehouse().put(database);
}

void run(CatalogCall& call, const ast::DropDatabase& drop) {
  const Warehouse& warehouse = call.warehouse();
  const std::string name = plan::database_named(drop.name, call.settings);
  if (name == plan::default_database) {
    throw analysis_error("UNSUPPORTED_FEATURE.DROP_DATABASE",
                         "The feature is not supported: Drop the default database `spark_catalog`.`default`.");
  }
  if (drop.if_exists && !warehouse.database(name)) return;
  const auto lock = warehouse.lock_database(name);
  const std::optional<plan::StoredDatabase> database =
      drop.if_exists ? warehouse.database(name) : warehouse.require_database(name);
  if (!database) return;
  for (const std::string& table_name : warehouse.table_names(name)) {
    const std::optional<plan::StoredTable> table = warehouse.table({name, table_name});
    if (table && !drop.cascade) {
      throw analysis_error(
          "SCHEMA_NOT_EMPTY",
          fmt::format("Cannot drop a schema {} because it contains objects.\nUse DROP SCHEMA ... CASCADE "
                      "to drop the schema and all its objects.",
                      quoted_name(name)));
    }
    if (table) drop_table(call, *table);
  }
  warehouse.erase(*database);
  // Whatever else is in the folder is not ours.
  if (database->location == warehouse.usual_folder(name) && warehouse.is_empty(database->location)) {
    warehouse.files(database->location)->remove({database->location, true});
  }
}

std::optional<std::string> change_properties(plan::Properties& properties, const ast::ChangeProperties& change) {
  for (const auto& [key, value] : change.set) properties[key] = value;
  for (const std::string& key : change.unset) properties.erase(key);
  const auto comment = properties.extract(std::string(plan::comment_key));
  return comment.empty() ? std::nullopt : std::optional(comment.mapped());
}

}  // namespace firesteel::engine
