#pragma once

// The catalog has one database, `default`, which holds no tables. What there is to list are temporary views.

#include "connect/rows.h"
#include "connect/session.h"
#include "sql/session_statement.h"

namespace firesteel::connect {

// What spark.catalog asks.
Rows answer_catalog(Message catalog, Call& call);
Rows run_session_statement(const sql::SessionStatement& statement, Call& call);

// What the two have in common.

inline constexpr std::string_view catalog_name = "spark_catalog";
inline constexpr std::string_view database_name = "default";

struct ViewName {
  bool global;
  std::string name;
};

// The views that are listed with `database`, in Spark's order. An empty name stands for the current database.
std::vector<ViewName> list_views(const ast::Name& database, const std::optional<std::string>& pattern, Call& call);
// `pattern` has `*` for any text and `|` between alternatives.
bool matches_pattern(std::string_view name, const std::optional<std::string>& pattern);
bool database_exists(const ast::Name& name, const plan::Settings& settings);
void require_database(const ast::Name& name, const plan::Settings& settings);
// Refuses a question about stored tables where Spark would put it to a metastore.
void require_no_metastore(const plan::Settings& settings);
// Null if it has none.
Value comment_of(const Field& field);

}  // namespace firesteel::connect
