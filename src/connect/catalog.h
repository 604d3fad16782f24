#pragma once

// Questions about databases, tables, views and functions, in SQL and through spark.catalog.

#include "connect/rows.h"
#include "connect/session.h"
#include "sql/session_statement.h"

namespace firesteel::connect {

Rows answer_catalog(Message catalog, Call& call);
Rows run_session_statement(const sql::SessionStatement& statement, Call& call);

// describe.cpp
Rows run(const sql::DescribeDatabase& describe, Call& call);
Rows run(const sql::DescribeTable& describe, Call& call);
Rows run(const sql::DescribeQuery& describe, Call& call);
Rows run(const sql::ShowColumns& show, Call& call);
Rows run(const sql::ShowPartitions& show, Call& call);
Rows run(const sql::ShowProperties& show, Call& call);
// As it was declared, so also VARCHAR(n).
std::string declared_type(const Field& field);

// show_create.cpp
Rows run(const sql::ShowCreateTable& show, Call& call);

// catalog_names.cpp

// A temporary view has no more than a name and columns, and its database is empty unless it is global.
struct Described {
  plan::StoredTable table;
  bool is_temporary = false;
};

Described describe_table(const ast::Name& name, Call& call);
bool table_exists(const ast::Name& name, Call& call);
// What is listed with `database`, in Spark's order, and for temporary views without columns. An empty name stands for
// the current database.
std::vector<Described> list_tables(const ast::Name& database, const std::optional<std::string>& pattern,
                                   bool only_views, Call& call);
std::vector<std::string> list_databases(const std::optional<std::string>& pattern, Call& call);
std::vector<std::string> list_functions(sql::ShowNames::Of of, const std::optional<std::string>& pattern, Call& call);
plan::StoredDatabase require_database(const ast::Name& name, Call& call);
void use_database(const ast::Name& name, Call& call);

// `pattern` has `*` for any text and `|` between alternatives.
bool matches_pattern(std::string_view name, const std::optional<std::string>& pattern);
// Hides the value of a setting or property that may be a secret, as Spark does.
std::string redacted(const std::string& key, const std::string& value);

}  // namespace firesteel::connect
