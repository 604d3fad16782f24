#pragma once

// What the catalog knows of its databases, tables and views.

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "plan/ast_expression.h"
#include "plan/settings.h"

namespace firesteel::plan {

inline constexpr std::string_view catalog_name = "spark_catalog";
inline constexpr std::string_view default_database = "default";

using Properties = std::map<std::string, std::string>;

struct StoredDatabase {
  std::string name;
  std::string comment;
  std::string location;
  Properties properties;
  std::string owner;

  bool operator==(const StoredDatabase&) const = default;
};

// In lower case, unless the session tells the cases apart.
struct TableName {
  std::string database;
  std::string table;

  ast::Name parts() const { return {std::string(catalog_name), database, table}; }
  std::string plain() const;   // spark_catalog.default.t
  std::string quoted() const;  // `spark_catalog`.`default`.`t`
  auto operator<=>(const TableName&) const = default;
};

struct Buckets {
  int64_t count = 0;
  std::vector<std::string> columns;
  std::vector<std::string> sort_columns;

  bool operator==(const Buckets&) const = default;
};

struct ViewQuery {
  std::string text;
  std::string database;              // the current one when it was defined
  std::vector<std::string> columns;  // of the query, one for each of the view's
  Properties settings;

  bool operator==(const ViewQuery&) const = default;
};

struct StoredTable {
  enum class Kind { Managed, External, View };

  TableName name;
  Kind kind = Kind::Managed;
  std::vector<Field> fields;  // the partition columns come last
  size_t partition_columns = 0;
  std::optional<std::string> comment;
  Properties properties;

  std::string format;
  Properties options;
  std::string location;
  bool owns_folder = false;  // we made it, and so it goes with the table
  Buckets buckets;
  std::vector<std::string> cluster_by;
  // By their names, such as "year=2020/month=1". The value is a location, or empty for the folder of that name.
  Properties partitions;

  ViewQuery query;

  int64_t created = 0;  // in seconds since 1970
  std::string statistics;

  bool is_view() const { return kind == Kind::View; }
  std::string_view kind_name() const;
  std::span<const Field> data_fields() const { return std::span(fields).first(fields.size() - partition_columns); }
  std::span<const Field> partition_fields() const { return std::span(fields).last(partition_columns); }
  bool operator==(const StoredTable&) const = default;
};

// These fill in the current database, and refuse a name in another catalog.
std::string database_named(const ast::Name& name, const Settings& settings);
TableName table_named(const ast::Name& name, const Settings& settings);

Error database_not_found(std::string_view name);
Error table_not_found(const ast::Name& name);

}  // namespace firesteel::plan
