#pragma once

// The partitions of a stored table. As in Spark, a query sees only those that the catalog has been told of.

#include "engine/catalog/catalog_call.h"
#include "engine/files/paths.h"

namespace firesteel::engine {

// The values in a PARTITION clause.
class PartitionValues {
 public:
  PartitionValues(CatalogCall& call, const plan::StoredTable& table, const ast::PartitionSpec& spec);

  // How many of the first partition columns have a value. Refuses a value after those.
  size_t leading() const;
  // The folder of those, relative to the table's.
  std::string prefix() const;
  // Refuses a column without a value.
  std::string name() const;
  // The table's partitions that have these values.
  std::vector<std::string> matches() const;
  std::string describe() const;

 private:
  const plan::StoredTable& table_;
  std::vector<std::optional<PartitionFolder>> values_;  // one for each partition column
};

std::vector<PartitionFolder> parse_partition(std::string_view name);
std::string partition_folder(const plan::StoredTable& table, const std::string& name);
Error partition_not_found(const plan::StoredTable& table, std::string_view partition);
void require_partitioned(const plan::StoredTable& table);

// The caller holds the lock, and stores the changed table.
void apply(CatalogCall& call, plan::StoredTable& table, const ast::AddPartitions& add);
void apply(CatalogCall& call, plan::StoredTable& table, const ast::DropPartitions& drop);
void apply(CatalogCall& call, plan::StoredTable& table, const ast::RenamePartition& rename);
void apply(CatalogCall& call, plan::StoredTable& table, const ast::RecoverPartitions& recover);
void apply(CatalogCall& call, plan::StoredTable& table, const ast::SetLocation& set);

}  // namespace firesteel::engine
