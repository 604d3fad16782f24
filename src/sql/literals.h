#pragma once

#include <string>

#include "plan/ast_expression.h"
#include "sql/cursor.h"

namespace firesteel::sql {

// One string, or several side by side.
std::string read_string(Cursor& in);
std::string read_string_token(Cursor& in);
// With its minus sign, if any.
ast::ExprPtr read_number(Cursor& in);
// DATE '2020-01-01' and its kin.
ast::ExprPtr read_typed_literal(Cursor& in);

bool at_interval(const Cursor& in);
ast::ExprPtr read_interval(Cursor& in);

ast::ExprPtr string_literal(std::string text);
Error invalid_typed_literal(const Cursor& in, const Token& type, std::string_view value);

}  // namespace firesteel::sql
