#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/catalog/warehouse_lock.h"
#include "engine/files/file_system.h"
#include "plan/stored_table.h"

namespace firesteel::engine {

// The databases and tables of spark.sql.warehouse.dir, as one request sees them. Nothing is kept in memory, so what
// another process has done shows at once. Reading needs no lock, and writes nothing.
class Warehouse {
 public:
  Warehouse(const plan::Settings& settings, const Cancellation& cancellation);

  // Both in order.
  std::vector<std::string> database_names() const;
  std::vector<std::string> table_names(const std::string& database) const;

  std::optional<plan::StoredDatabase> database(const std::string& name) const;
  std::optional<plan::StoredTable> table(const plan::TableName& name) const;
  // Also a managed table whose folder is gone.
  std::optional<plan::StoredTable> entry(const plan::TableName& name) const;
  plan::StoredDatabase require_database(const std::string& name) const;

  // Whoever changes anything holds one of these.
  std::unique_ptr<WarehouseLock> lock_database(const std::string& name) const;
  std::unique_ptr<WarehouseLock> lock_table(const plan::TableName& name) const;

  // These touch no data.
  void put(plan::StoredDatabase database) const;
  void put(plan::StoredTable table) const;
  void erase(const plan::StoredDatabase& database) const;
  void erase(const plan::StoredTable& table) const;

  // Where each is if it is given no location.
  std::string usual_folder(const std::string& database) const;
  std::string usual_folder(const plan::TableName& table) const;
  const std::string& root() const { return root_; }

  std::shared_ptr<FileSystem> files(const std::string& path) const;
  bool is_empty(const std::string& folder) const;

 private:
  std::string entry_path(const std::string& database) const;
  std::string entry_path(const plan::TableName& table) const;
  std::vector<std::string> entries_in(const std::string& folder) const;
  std::unique_ptr<WarehouseLock> open_lock() const;
  std::string portable(const std::string& location) const;

  const plan::Settings& settings_;
  const Cancellation& cancellation_;
  std::string root_;
  std::string entries_;
  std::shared_ptr<FileSystem> files_;
};

// Whether the program asked for a catalog that lasts, by enableHiveSupport().
bool uses_hive(const plan::Settings& settings);
// Only such a name becomes part of a path.
void require_valid_name(const std::string& name);
// A path that is not absolute lies in `base`.
std::string location_in(const std::string& base, const std::string& written);

}  // namespace firesteel::engine
