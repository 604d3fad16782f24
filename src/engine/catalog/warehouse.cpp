#include "engine/catalog/warehouse.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "engine/catalog/entry_json.h"
#include "engine/files/paths.h"
#include "runtime/text/ascii.h"

namespace firesteel::engine {
namespace {

using plan::StoredDatabase;
using plan::StoredTable;
using plan::TableName;

// No table can have this name, and readers pass over it.
constexpr std::string_view entries_folder = "_firesteel.catalog";
constexpr std::string_view entry_extension = ".json";
// Neither the entry nor the folder of a database can have this name.
constexpr std::string_view lock_file = "catalog.lock";

bool is_valid_name(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) { return runtime::is_ascii_alnum(c) || c == '_'; });
}

// To take a metastore for empty would be a wrong answer.
void refuse_metastore(const plan::Settings& settings) {
  if (!uses_hive(settings)) return;
  for (const auto& [key, value] : settings.explicit_values()) {
    const bool is_server = key.ends_with("javax.jdo.option.ConnectionURL") && !value.starts_with("jdbc:derby:");
    if (!value.empty() &&
        (is_server || key.ends_with("hive.metastore.uris") || key.ends_with("hive.metastore.client.factory.class"))) {
      throw unsupported(fmt::format("a Hive metastore ({})", key));
    }
  }
}

}  // namespace

Warehouse::Warehouse(const plan::Settings& settings, const Cancellation& cancellation)
    : settings_(settings),
      cancellation_(cancellation),
      root_(absolute_path(settings.get("spark.sql.warehouse.dir").value())),
      entries_(child_of(root_, entries_folder)),
      files_(files(root_)) {
  refuse_metastore(settings);
}

std::string Warehouse::entry_path(const std::string& database) const {
  return child_of(entries_, database + std::string(entry_extension));
}

std::string Warehouse::entry_path(const TableName& table) const {
  return child_of(entries_, fmt::format("{}/{}{}", table.database, table.table, entry_extension));
}

std::vector<std::string> Warehouse::entries_in(const std::string& folder) const {
  std::vector<std::string> names;
  for (const FileInfo& file : files_->list(folder)) {
    const std::string_view name = name_of(file.path);
    if (name.ends_with(entry_extension)) names.emplace_back(name.substr(0, name.size() - entry_extension.size()));
  }
  std::erase_if(names, std::not_fn(is_valid_name));
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> Warehouse::database_names() const {
  std::vector<std::string> names = entries_in(entries_);
  const auto place = std::ranges::lower_bound(names, plan::default_database);
  if (place == names.end() || *place != plan::default_database) names.emplace(place, plan::default_database);
  return names;
}

std::vector<std::string> Warehouse::table_names(const std::string& database) const {
  return entries_in(child_of(entries_, require_database(database).name));
}

std::optional<StoredDatabase> Warehouse::database(const std::string& name) const {
  const std::optional<std::string> json = is_valid_name(name) ? files_->get(entry_path(name)) : std::nullopt;
  if (!json && name != plan::default_database) return std::nullopt;
  StoredDatabase database =
      json ? database_from_json(*json, entry_path(name)) : StoredDatabase{.comment = "default database"};
  database.name = name;
  database.location = database.location.empty() ? usual_folder(name) : location_in(root_, database.location);
  return database;
}

StoredDatabase Warehouse::require_database(const std::string& name) const {
  std::optional<StoredDatabase> found = database(name);
  if (!found) throw plan::database_not_found(name);
  return *std::move(found);
}

std::optional<StoredTable> Warehouse::entry(const TableName& name) const {
  if (!is_valid_name(name.database) || !is_valid_name(name.table)) return std::nullopt;
  const std::optional<std::string> json = files_->get(entry_path(name));
  if (!json) return std::nullopt;
  StoredTable table = table_from_json(*json, entry_path(name));
  table.name = name;
  if (table.is_view()) return table;
  table.owns_folder = table.location.empty();
  table.location = table.owns_folder ? usual_folder(name) : location_in(root_, table.location);
  return table;
}

// Programs for Spark's in-memory catalog are rid of an earlier run's table by deleting its folder.
std::optional<StoredTable> Warehouse::table(const TableName& name) const {
  std::optional<StoredTable> table = entry(name);
  if (table && table->owns_folder && !is_remote(table->location) && !files(table->location)->info(table->location))
    return std::nullopt;
  return table;
}

std::unique_ptr<WarehouseLock> Warehouse::open_lock() const {
  if (!is_remote(entries_)) files_->make_folder(entries_);
  return std::make_unique<WarehouseLock>(child_of(entries_, lock_file), cancellation_);
}

std::unique_ptr<WarehouseLock> Warehouse::lock_database(const std::string& name) const {
  std::unique_ptr<WarehouseLock> lock = open_lock();
  lock->own(name);
  return lock;
}

std::unique_ptr<WarehouseLock> Warehouse::lock_table(const TableName& name) const {
  std::unique_ptr<WarehouseLock> lock = open_lock();
  lock->share(name.database);
  lock->own(name.plain());
  return lock;
}

// So that a copy of a warehouse has nothing to do with the original.
std::string Warehouse::portable(const std::string& location) const {
  const std::optional<std::string_view> inside = relative_to(root_, location);
  return inside ? "./" + std::string(*inside) : location;
}

void Warehouse::put(StoredDatabase database) const {
  require_valid_name(database.name);
  database.location = database.location == usual_folder(database.name) ? "" : portable(database.location);
  files_->put(entry_path(database.name), to_json(database));
}

void Warehouse::put(StoredTable table) const {
  require_valid_name(table.name.table);
  if (!table.is_view()) table.location = table.owns_folder ? "" : portable(table.location);
  files_->put(entry_path(table.name), to_json(table));
}

void Warehouse::erase(const StoredDatabase& database) const {
  files_->remove({child_of(entries_, database.name), true});
  files_->remove({entry_path(database.name)});
}

void Warehouse::erase(const StoredTable& table) const { files_->remove({entry_path(table.name)}); }

std::string Warehouse::usual_folder(const std::string& database) const {
  require_valid_name(database);
  return database == plan::default_database ? root_ : child_of(root_, database + ".db");
}

std::string Warehouse::usual_folder(const TableName& table) const {
  require_valid_name(table.table);
  return child_of(require_database(table.database).location, table.table);
}

std::shared_ptr<FileSystem> Warehouse::files(const std::string& path) const {
  return file_system(path, settings_, cancellation_);
}

bool Warehouse::is_empty(const std::string& folder) const {
  const std::shared_ptr<FileSystem> system = files(folder);
  const std::optional<FileInfo> found = system->info(folder);
  return !found || (found->is_folder && system->list(folder).empty());
}

bool uses_hive(const plan::Settings& settings) { return settings.text("spark.sql.catalogImplementation") == "hive"; }

void require_valid_name(const std::string& name) {
  if (is_valid_name(name)) return;
  throw analysis_error("INVALID_SCHEMA_OR_RELATION_NAME",
                       fmt::format("{} is not a valid name for tables/schemas. Valid names only contain alphabet "
                                   "characters, numbers and _.",
                                   quoted_name(name)));
}

std::string location_in(const std::string& base, const std::string& written) {
  const bool has_scheme = written.find(':') < written.find('/');
  return absolute_path(written.starts_with('/') || has_scheme ? written : child_of(base, written));
}

}  // namespace firesteel::engine
