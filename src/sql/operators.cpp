#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "runtime/text/utf8.h"
#include "sql/grammar.h"
#include "sql/literals.h"

namespace firesteel::sql {
namespace {

using ast::call;
using ast::ExprPtr;

struct BinaryOperator {
  std::string_view spellings;
  int precedence;
  const char* function;
  bool negated = false;
};

constexpr std::array<BinaryOperator, 20> binary_operators = {{
    {"*", 7, "*"},     {"/", 7, "/"},       {"%", 7, "%"},      {"DIV", 7, "div"}, {"+", 6, "+"},
    {"-", 6, "-"},     {"||", 6, "concat"}, {"<<", 5, "<<"},    {">>", 5, ">>"},   {">>>", 5, ">>>"},
    {"&", 4, "&"},     {"^", 3, "^"},       {"|", 2, "|"},      {"= ==", 1, "=="}, {"<> !=", 1, "==", true},
    {"<=>", 1, "<=>"}, {"<", 1, "<"},       {"<= !>", 1, "<="}, {">", 1, ">"},     {">= !<", 1, ">="},
}};

ExprPtr negate_if(bool negated, ExprPtr condition) {
  if (!negated) return condition;
  const ast::Position position = condition->position;
  return std::make_shared<const ast::Expr>(ast::Expr{ast::Call{"not"}, {std::move(condition)}, position});
}

ExprPtr read_unary(Input& in) {
  const bool is_negative_number = in.at("-") && in.peek(1).kind == TokenKind::Number;
  if (is_negative_number || !in.peek().is_one_of("- + ~")) return read_operand(in);
  const Cursor::Nested nested(in);
  const Token& sign = in.next();
  return placed(sign, call(sign.is("-") ? "-" : sign.is("+") ? "positive" : "~", {read_unary(in)}));
}

const BinaryOperator* operator_at(const Token& token) {
  if (token.is_one_of(", )")) return nullptr;
  const auto* found =
      std::ranges::find_if(binary_operators, [&](const BinaryOperator& op) { return token.is_one_of(op.spellings); });
  return found != binary_operators.end() ? found : nullptr;
}

ExprPtr read_binary(Input& in, int min_precedence) {
  const Token& start = in.peek();
  ExprPtr left = read_unary(in);
  for (const BinaryOperator* op = operator_at(in.peek()); op != nullptr && op->precedence >= min_precedence;
       op = operator_at(in.peek())) {
    in.next();
    left = negate_if(op->negated, placed(start, call(op->function, {left, read_binary(in, op->precedence + 1)})));
    in.add_level();
  }
  return left;
}

// Spark balances a chain of AND or OR, which shows in the column's name.
ExprPtr balanced(const char* function, std::span<const ExprPtr> operands) {
  if (operands.size() == 1) return operands[0];
  const size_t half = (operands.size() + 1) / 2;
  return call(function, {balanced(function, operands.first(half)), balanced(function, operands.subspan(half))});
}

ExprPtr read_between(Input& in, ExprPtr value) {
  ExprPtr lower = read_value_expression(in);
  in.expect("AND");
  return call("between", {std::move(value), std::move(lower), read_value_expression(in)});
}

ExprPtr read_in(Input& in, const ExprPtr& value) {
  if (in.at_query_in_parentheses()) {
    return ast::make(ast::Subquery{plan::SubqueryKind::In, read_query_in_parentheses(in)}, row_values(value));
  }
  in.expect("(");
  if (in.at(")")) {
    throw in.error(in.peek(), "INVALID_SQL_SYNTAX.EMPTY_IN_PREDICATE",
                   "Invalid SQL syntax: IN predicate requires at least one value.");
  }
  ast::Exprs arguments = read_expressions(in);
  in.expect(")");
  arguments.insert(arguments.begin(), value);
  return call("in", std::move(arguments));
}

// LIKE ANY (...) and LIKE ALL (...)
ExprPtr read_like_many(Input& in, ExprPtr value, bool negated, bool ignores_case) {
  const bool all = in.next().is("ALL");
  in.expect("(");
  ast::Exprs patterns = read_expressions(in);
  in.expect(")");
  const bool constant = std::ranges::all_of(patterns, [](const ExprPtr& pattern) {
    const auto* literal = pattern->as<ast::Literal>();
    return literal != nullptr && literal->type.is(TypeId::String);
  });
  if (constant && !ignores_case) {
    patterns.insert(patterns.begin(), std::move(value));
    return call(std::string(negated ? "not" : "") + (all ? "likeall" : "likeany"), std::move(patterns));
  }
  for (ExprPtr& pattern : patterns)
    pattern = negate_if(negated, call(ignores_case ? "ilike" : "like", {value, pattern}));
  return balanced(all ? "and" : "or", patterns);
}

ExprPtr read_like(Input& in, ExprPtr value, bool negated) {
  const bool ignores_case = in.next().is("ILIKE");
  if (in.peek().is_one_of("ANY SOME ALL") && in.at("(", 1)) {
    return read_like_many(in, std::move(value), negated, ignores_case);
  }
  ast::Exprs arguments = {std::move(value), read_value_expression(in)};
  if (in.at("ESCAPE") && in.peek(1).kind == TokenKind::String) {
    const Token& keyword = in.next();
    std::string escape = read_string(in);
    if (runtime::count_code_points(escape) != 1) {
      throw in.error(
          keyword, "INVALID_ESC",
          "Found an invalid escape string: '" + escape + "'. The escape string must contain only one character.");
    }
    arguments.push_back(string_literal(std::move(escape)));
  }
  return negate_if(negated, call(ignores_case ? "ilike" : "like", std::move(arguments)));
}

ExprPtr read_is(Input& in, ExprPtr value) {
  const bool negated = in.accept("NOT");
  if (in.accept("NULL") || in.accept("UNKNOWN")) return call(negated ? "isnotnull" : "isnull", {std::move(value)});
  if (in.peek().is_one_of("TRUE FALSE")) {
    return negate_if(negated, call("<=>", {std::move(value), ast::literal(TypeId::Boolean, {in.next().is("TRUE")})}));
  }
  in.expect("DISTINCT FROM");
  return negate_if(!negated, call("<=>", {std::move(value), read_value_expression(in)}));
}

ExprPtr read_predicate(Input& in, ExprPtr value) {
  if (in.accept("IS")) return read_is(in, std::move(value));
  if (!in.peek(in.at("NOT") ? 1 : 0).is_one_of("BETWEEN IN LIKE ILIKE RLIKE REGEXP")) return value;
  const bool negated = in.accept("NOT");
  if (in.peek().is_one_of("LIKE ILIKE")) return read_like(in, std::move(value), negated);
  if (in.accept("BETWEEN")) return negate_if(negated, read_between(in, std::move(value)));
  if (in.accept("IN")) return negate_if(negated, read_in(in, value));
  in.next();
  return negate_if(negated, call("rlike", {std::move(value), read_value_expression(in)}));
}

ExprPtr read_negation(Input& in) {
  const Cursor::Nested nested(in);
  const Token& start = in.peek();
  if (in.accept("NOT") || in.accept("!")) return placed(start, call("not", {read_negation(in)}));
  const ExprPtr value = read_value_expression(in);
  const Token& keyword = in.peek();
  const ExprPtr predicate = read_predicate(in, value);
  return predicate == value ? value : placed(keyword, predicate);
}

ExprPtr read_conjunction(Input& in) {
  const Token& start = in.peek();
  ast::Exprs operands;
  do operands.push_back(read_negation(in));
  while (in.accept("AND"));
  return operands.size() == 1 ? operands[0] : placed(start, balanced("and", operands));
}

}  // namespace

ExprPtr read_value_expression(Input& in) { return read_binary(in, 0); }

ExprPtr read_expression(Input& in) {
  const Token& start = in.peek();
  ast::Exprs operands;
  do operands.push_back(read_conjunction(in));
  while (in.accept("OR"));
  return operands.size() == 1 ? operands[0] : placed(start, balanced("or", operands));
}

}  // namespace firesteel::sql
