#pragma once

// Spark SQL text to unresolved plans. Errors are Spark's, and point at the place in the text.

#include <map>
#include <string>
#include <string_view>
#include <variant>

#include "plan/ast_relation.h"
#include "plan/settings.h"
#include "sql/session_statement.h"

namespace firesteel::sql {

// What `?` and `:name` stand for.
struct Parameters {
  ast::Exprs positional;
  std::map<std::string, ast::ExprPtr> named;
};

using Statement = std::variant<ast::RelationPtr, ast::Command, ast::CatalogCommand, SessionStatement>;

// The query that a statement is or runs, if any.
ast::RelationPtr* query_of(Statement& statement);

Statement parse_statement(std::string_view text, const Parameters& parameters, const plan::Settings& settings);
// The text of a stored view, in which variables have been replaced already.
ast::RelationPtr parse_query(std::string_view text, const plan::Settings& settings);
// May end in an alias, as in selectExpr.
ast::ExprPtr parse_expression(std::string_view text, const plan::Settings& settings);
DataType parse_data_type(std::string_view text);
// "a int, b string" as a struct, or any one type.
DataType parse_schema(std::string_view text);
// What col() takes: parts between dots, which need backticks only around a dot or a backtick.
ast::Name parse_column_name(std::string_view text);
// A table or view.
ast::Name parse_identifier(std::string_view text);

}  // namespace firesteel::sql
