#pragma once

// The rules of the grammar that call one another across files.

#include <map>
#include <memory>

#include "plan/ast_relation.h"
#include "sql/cursor.h"
#include "sql/parser.h"

namespace firesteel::sql {

// `OVER name`, to be filled in by a WINDOW clause that comes later in the text.
struct WindowUse {
  std::string name;
  std::shared_ptr<ast::Expr> over;
};

// A cursor, with what expressions and queries need to remember.
struct Input : Cursor {
  Input(std::string_view source, const Parameters& parameters, bool case_sensitive)
      : Cursor(source), parameters(parameters), case_sensitive(case_sensitive) {}

  const Parameters& parameters;
  bool case_sensitive;
  size_t positional_used = 0;
  std::vector<WindowUse> undefined_windows;
};

// Gives `node` the position of `token`, unless it has one.
template <class Node>
std::shared_ptr<const Node> placed(const Token& token, std::shared_ptr<const Node> node) {
  if (node->position.line != 0) return node;
  auto copy = std::make_shared<Node>(*node);
  copy->position = token.position;
  return copy;
}

// The Call that `(a, b)` becomes.
inline constexpr std::string_view row_constructor = "row constructor";

// operators.cpp
ast::ExprPtr read_expression(Input& in);
// Stops before AND, OR, IN, LIKE, IS and BETWEEN.
ast::ExprPtr read_value_expression(Input& in);

// operands.cpp
ast::ExprPtr read_operand(Input& in);
ast::Exprs read_expressions(Input& in);
// An expression and its alias, if any.
ast::ExprPtr read_named_expression(Input& in);
// Whether the name here is an alias, rather than the keyword of a clause that follows.
bool at_alias(const Cursor& in);
// A table's or column's name, written out or as IDENTIFIER('name').
ast::Name read_name(Input& in);
// The values of `(a, b)` or struct(a, b), or else the one value.
ast::Exprs row_values(const ast::ExprPtr& row);

// calls.cpp
ast::ExprPtr read_call(Input& in, const Token& first, const ast::Name& name);
// In parentheses.
ast::Exprs read_arguments(Input& in);
// DISTINCT or ALL, and whether it was DISTINCT.
bool read_quantifier(Cursor& in);

// session_statements.cpp
std::optional<SessionStatement> read_session_statement(Input& in);

// windows.cpp
ast::ExprPtr read_sort_key(Input& in);
ast::Exprs read_sort_keys(Input& in);
// After OVER.
ast::ExprPtr read_over(Input& in, ast::ExprPtr function);
bool at_window_clause(const Cursor& in);
using Windows = std::map<std::string, ast::Over>;
// Empty where there is no such clause.
Windows read_window_clause(Input& in);
// Fills in the uses since `undefined_windows` had the size `first_use`.
void define_windows(Input& in, const Windows& definitions, size_t first_use);
void require_defined_windows(const Input& in);

// queries.cpp
// After WITH.
ast::With read_named_queries(Input& in);
ast::RelationPtr read_query(Input& in);
ast::RelationPtr read_query_in_parentheses(Input& in);

// from_clause.cpp
ast::RelationPtr read_from_clause(Input& in);
// After VALUES.
ast::RelationPtr read_inline_table(Input& in);
ast::RelationPtr read_table_name(Input& in);
ast::RelationPtr read_lateral_views(Input& in, ast::RelationPtr input);

// grouping.cpp: after GROUP BY. Leaves the columns empty.
ast::Aggregate read_grouping(Input& in);

}  // namespace firesteel::sql
