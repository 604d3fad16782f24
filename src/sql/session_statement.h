#pragma once

// SQL statements that change the session itself, or ask about it and its catalog.

#include <optional>
#include <string>
#include <variant>

#include "plan/catalog_command.h"
#include "plan/explain_mode.h"

namespace firesteel::sql {

struct SetSetting {
  std::string key;
  std::string value;
};

struct ShowSettings {
  std::optional<std::string> key;  // absent for all that were set
};

struct ResetSettings {
  std::optional<std::string> key;  // absent for all
};

struct UseDatabase {
  ast::Name name;
};

struct ShowCurrentDatabase {};

struct ShowNames {
  enum class Of { Tables, Views, Databases, Catalogs, Functions, UserFunctions, SystemFunctions } of;
  ast::Name database;  // empty for the current one
  std::optional<std::string> pattern;
};

struct ShowColumns {
  ast::Name table;
};

struct ShowPartitions {
  ast::Name table;
  ast::PartitionSpec partition;
};

struct ShowProperties {
  ast::Name table;
  std::optional<std::string> key;
};

struct ShowCreateTable {
  ast::Name table;
};

struct DescribeDatabase {
  ast::Name name;
  bool extended;
};

struct DescribeTable {
  ast::Name name;
  bool extended;
  std::optional<std::string> column;
};

struct DescribeQuery {
  ast::RelationPtr query;
};

struct Explain {
  ast::RelationPtr query;
  plan::ExplainMode mode;
};

using SessionStatement = std::variant<SetSetting, ShowSettings, ResetSettings, UseDatabase, ShowCurrentDatabase,
                                      ShowNames, ShowColumns, ShowPartitions, ShowProperties, ShowCreateTable,
                                      DescribeDatabase, DescribeTable, DescribeQuery, Explain>;

}  // namespace firesteel::sql
