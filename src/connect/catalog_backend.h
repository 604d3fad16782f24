#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connect/backend.h"
#include "plan/catalog_command.h"

namespace firesteel::connect {

// A session's databases, tables, views and functions, and its cache. Threads may share it.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual void run(const ast::CatalogCommand& command, const Request& request) = 0;

  // Lists are in the order of the names.
  virtual std::vector<std::string> database_names(const Request& request) = 0;
  virtual std::optional<plan::StoredDatabase> database(const std::string& name, const Request& request) = 0;
  virtual std::vector<plan::StoredTable> tables(const std::string& database, const Request& request) = 0;
  virtual std::optional<plan::StoredTable> table(const plan::TableName& name, const Request& request) = 0;
  virtual std::vector<std::string> partitions(const ast::Name& table, const ast::PartitionSpec& values,
                                              const Request& request) = 0;
  // Temporary ones, as plan/view_names.h writes them.
  virtual std::vector<std::string> view_names() = 0;
  virtual bool is_temporary_view(const ast::Name& name, const Request& request) = 0;
  virtual std::vector<std::string> function_names(bool built_in) = 0;
  // As URIs.
  virtual std::vector<std::string> input_files(const plan::PlanPtr& plan, const Request& request) = 0;

  virtual void cache(const plan::PlanPtr& plan, plan::StorageLevel level) = 0;
  virtual void uncache(const plan::PlanPtr& plan) = 0;
  virtual plan::StorageLevel storage_level(const plan::PlanPtr& plan) = 0;
  virtual plan::PlanPtr checkpoint(const plan::PlanPtr& plan, bool eager, const Request& request) = 0;
};

}  // namespace firesteel::connect
