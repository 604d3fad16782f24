#pragma once

// What SQL statements, spark.catalog and the DataFrame writers do to databases, tables and views.

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "plan/ast_relation.h"
#include "plan/storage_level.h"
#include "plan/stored_table.h"

namespace firesteel::ast {

// PARTITION (a = 1, b). A column without a value has a null expression.
using PartitionSpec = std::vector<std::pair<std::string, ExprPtr>>;

// The comment is among the properties here.
struct ChangeProperties {
  plan::Properties set;
  std::vector<std::string> unset;
};

struct CreateDatabase {
  Name name;
  bool if_not_exists = false;
  std::string comment;
  std::string location;
  plan::Properties properties;
};

struct AlterDatabase {
  Name name;
  ChangeProperties change;
};

struct DropDatabase {
  Name name;
  bool if_exists = false;
  bool cascade = false;
};

// Also saveAsTable.
struct CreateTable {
  Name name;
  plan::SaveMode mode = plan::SaveMode::ErrorIfExists;
  plan::StoredTable table;  // as far as it was declared; its location is as written
  std::vector<std::string> partition_by;
  RelationPtr query;
  std::optional<Name> like;
};

struct Insert {
  Name name;
  RelationPtr query;
  bool overwrite = false;
  PartitionSpec partition;
  bool if_not_exists = false;  // of the partition
  std::optional<std::vector<std::string>> columns;
  bool by_name = false;
};

struct DropTable {
  Name name;
  bool if_exists = false;
  bool only_view = false;
};

struct Truncate {
  Name name;
  PartitionSpec partition;
};

// A view in SQL, whose names are looked up anew when what they name has changed.
struct DefineView {
  enum class Lifetime { Session, Global, Stored };

  Name name;
  Lifetime lifetime = Lifetime::Stored;
  plan::SaveMode mode = plan::SaveMode::ErrorIfExists;
  bool alters = false;         // an existing view, of any lifetime
  std::vector<Field> columns;  // names and comments; none to take the query's
  std::optional<std::string> comment;
  plan::Properties properties;
  std::string text;
  RelationPtr query;
};

struct RenameTable {
  Name name;
  Name new_name;
  bool only_view = false;
};

struct AddColumns {
  std::vector<Field> fields;
};

struct ChangeColumn {
  std::string name;
  std::optional<Field> declared;  // must be what the column is
  std::optional<std::string> comment;
};

struct SetLocation {
  PartitionSpec partition;
  std::string location;
};

struct AddPartitions {
  std::vector<SetLocation> partitions;  // with an empty location for the usual one
  bool if_not_exists = false;
};

struct DropPartitions {
  std::vector<PartitionSpec> partitions;
  bool if_exists = false;
};

struct RenamePartition {
  PartitionSpec from;
  PartitionSpec to;
};

// MSCK REPAIR TABLE
struct RecoverPartitions {
  bool adds = true;
  bool drops = false;
};

struct AlterTable {
  Name name;
  std::variant<ChangeProperties, AddColumns, ChangeColumn, SetLocation, AddPartitions, DropPartitions, RenamePartition,
               RecoverPartitions>
      change;
};

struct AnalyzeTable {
  Name name;
  bool whole_database = false;  // of that name
  bool counts_rows = true;
  PartitionSpec partition;
  std::vector<std::string> columns;
};

// What Spark's own catalog cannot do either, such as REPLACE TABLE.
struct ImpossibleOperation {
  Name name;
  std::string operation;
};

struct CacheTable {
  Name name;
  bool lazy = true;
  plan::StorageLevel level;
  RelationPtr query;  // becomes a temporary view
};

struct UncacheTable {
  Name name;
  bool if_exists = false;
};

struct ClearCache {};

struct RefreshTable {
  Name name;
};

struct RefreshPath {
  std::string path;
};

struct DropFunction {
  std::string name;
  bool if_exists = false;
};

using CatalogCommand = std::variant<CreateDatabase, AlterDatabase, DropDatabase, CreateTable, Insert, DropTable,
                                    Truncate, DefineView, RenameTable, AlterTable, AnalyzeTable, ImpossibleOperation,
                                    CacheTable, UncacheTable, ClearCache, RefreshTable, RefreshPath, DropFunction>;

}  // namespace firesteel::ast
