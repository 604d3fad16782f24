#pragma once

// SQL statements that read or change the session itself, and touch no data.

#include <optional>
#include <string>
#include <variant>

#include "plan/ast_relation.h"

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

struct ShowNames {
  enum class Of { Tables, Views, Databases, Catalogs } of;
  ast::Name database;  // empty for the current one
  std::optional<std::string> pattern;
};

// DESCRIBE, and SHOW COLUMNS.
struct ShowColumns {
  ast::RelationPtr input;
  bool with_types;
};

using SessionStatement = std::variant<SetSetting, ShowSettings, ResetSettings, UseDatabase, ShowNames, ShowColumns>;

}  // namespace firesteel::sql
