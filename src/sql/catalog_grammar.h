#pragma once

// The rules for statements about databases, tables and views. Each statement's begins after its leading keywords.

#include "plan/catalog_command.h"
#include "sql/grammar.h"

namespace firesteel::sql {

inline constexpr std::string_view database_words = "DATABASE SCHEMA NAMESPACE";

// catalog_clauses.cpp
std::string read_property_key(Input& in);
// In parentheses.
plan::Properties read_properties(Input& in);
// Refuses the keys that have clauses of their own.
plan::Properties read_table_properties(Input& in);
// Empty unless PARTITION comes next.
ast::PartitionSpec read_partition_clause(Input& in);
Field read_column_definition(Input& in);
// The text from the token at `first` to the last one that was read.
std::string text_since(const Cursor& in, size_t first);
// Whether the clause begins here. Refuses it if it was `seen` before.
bool accept_once(Input& in, std::string_view clause, std::vector<std::string_view>& seen);

// create_statements.cpp
std::string read_location(Input& in);
Statement read_create_database(Input& in);
Statement read_create_table(Input& in, bool is_external);
Statement read_replace_table(Input& in);
Statement read_create_view(Input& in, ast::DefineView view);
void read_view_query(Input& in, ast::DefineView& view);

// alter_statements.cpp
Statement read_alter_database(Input& in);
Statement read_alter_table(Input& in, bool is_view);
Statement read_comment_on(Input& in);
Statement read_repair_table(Input& in);

// data_statements.cpp
Statement read_insert(Input& in);
Statement read_analyze(Input& in);
Statement read_cache_table(Input& in);
Statement read_refresh(Input& in);

}  // namespace firesteel::sql
