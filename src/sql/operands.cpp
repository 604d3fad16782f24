#include <fmt/core.h>

#include <utility>

#include "sql/grammar.h"
#include "sql/literals.h"
#include "sql/types.h"

namespace firesteel::sql {
namespace {

using ast::ExprPtr;

Error unbound_parameter(std::string_view name) {
  return analysis_error("UNBOUND_SQL_PARAMETER",
                        fmt::format("Found the unbound parameter: {}. Please, fix `args` and provide a mapping of the "
                                    "parameter to either a SQL literal or collection constructor functions such as "
                                    "`map()`, `array()`, `struct()`.",
                                    name));
}

ExprPtr read_parameter(Input& in) {
  if (in.accept("?")) {
    const size_t index = in.positional_used++;
    if (index >= in.parameters.positional.size()) throw unbound_parameter(fmt::format("_{}", index));
    return in.parameters.positional[index];
  }
  in.expect(":");
  const std::string name = in.name();
  const auto found = in.parameters.named.find(name);
  if (found == in.parameters.named.end()) throw unbound_parameter(name);
  return found->second;
}

ExprPtr read_star(Input& in, ast::Name qualifier) {
  ast::Star star{.qualifier = std::move(qualifier)};
  if (in.at("EXCEPT (") && !in.at_wrapped_query(1)) {
    in.expect("EXCEPT (");
    star.except = in.comma_separated([&] { return in.dotted_name(); });
    in.expect(")");
  }
  return ast::make(std::move(star));
}

ExprPtr read_lambda(Input& in, std::vector<std::string> parameters) {
  in.expect("->");
  return ast::make(ast::Lambda{std::move(parameters)}, {read_expression(in)});
}

ExprPtr read_parenthesized(Input& in) {
  if (in.at_query_in_parentheses()) {
    return ast::make(ast::Subquery{plan::SubqueryKind::Scalar, read_query_in_parentheses(in)});
  }
  if (in.at("->", in.past_parentheses())) return read_lambda(in, in.names_in_parentheses());
  in.expect("(");
  ast::Exprs values = in.comma_separated([&] { return read_named_expression(in); });
  const bool is_row = values.size() > 1;
  if (!is_row && values[0]->as<ast::Alias>() != nullptr) throw in.syntax_error();
  in.expect(")");
  return is_row ? ast::call(std::string(row_constructor), std::move(values)) : values[0];
}

bool at_case(const Cursor& in) {
  const Token& after = in.peek(1);
  const bool is_column = after.kind == TokenKind::End || after.is_one_of("FROM AS IS IN AND OR") ||
                         (after.kind == TokenKind::Symbol && !after.is_one_of("( - + ~ ! ? :"));
  return in.at("CASE") && !is_column;
}

ExprPtr read_case(Input& in) {
  in.expect("CASE");
  const ExprPtr subject = in.at("WHEN") ? nullptr : read_expression(in);
  ast::Exprs arguments;
  do {
    in.expect("WHEN");
    const ExprPtr condition = read_expression(in);
    arguments.push_back(subject ? ast::call("==", {subject, condition}) : condition);
    in.expect("THEN");
    arguments.push_back(read_expression(in));
  } while (in.at("WHEN"));
  if (in.accept("ELSE")) arguments.push_back(read_expression(in));
  in.expect("END");
  return ast::call("when", std::move(arguments));
}

ExprPtr read_after_name(Input& in) {
  if (in.at("->", 1)) return read_lambda(in, {in.name()});
  const Token& first = in.peek();
  ast::Name name = read_name(in);
  if (in.at("(")) return read_call(in, first, name);
  if (in.accept(". *")) return read_star(in, std::move(name));
  return ast::make(ast::Column{std::move(name)});
}

ExprPtr read_primary(Input& in) {
  const Token& token = in.peek();
  if (token.kind == TokenKind::String) return string_literal(read_string(in));
  if (token.kind == TokenKind::Number || token.is("-")) return read_number(in);
  if (token.is("(")) return read_parenthesized(in);
  if (in.accept("*")) return read_star(in, {});
  if (in.accept("NULL")) return ast::literal(TypeId::Null, {});
  if (token.is_one_of("TRUE FALSE")) return ast::literal(TypeId::Boolean, {in.next().is("TRUE")});
  if (at_case(in)) return read_case(in);
  if (at_interval(in)) return read_interval(in);
  if (token.is("EXISTS") && in.at_wrapped_query(1)) {
    in.next();
    return ast::make(ast::Subquery{plan::SubqueryKind::Exists, read_query_in_parentheses(in)});
  }
  if (token.is_name() && in.peek(1).kind == TokenKind::String) return read_typed_literal(in);
  return read_after_name(in);
}

// After the colon of v:a.b[0]['c']. The last key names the result.
ExprPtr read_variant_path(Input& in, const ExprPtr& variant) {
  std::string path = "$";
  std::string name;
  const auto add_key = [&](const std::string& key) {
    if (key.find('\'') != std::string::npos) throw unsupported("a quote in a key of a path into a VARIANT");
    path += "['" + (name = key) + "']";
  };
  if (!in.at("[")) add_key(in.name());
  while (in.at(".") || in.at("[")) {
    if (in.next().is(".")) {
      add_key(in.name());
      continue;
    }
    const ExprPtr step = read_operand(in);
    const auto* literal = step->as<ast::Literal>();
    if (literal == nullptr || (!literal->type.is(TypeId::String) && !literal->type.is(TypeId::Int)))
      throw in.syntax_error();
    literal->type.is(TypeId::String) ? add_key(literal->value.text())
                                     : void(path += fmt::format("[{}]", literal->value.integer()));
    in.expect("]");
  }
  const ExprPtr value = ast::call("variant_get", {variant, string_literal(path)});
  return name.empty() ? value : ast::make(ast::Alias{{name}}, {value});
}

ExprPtr read_postfixes(Input& in, const Token& start, ExprPtr value) {
  for (;; value = placed(start, value), in.add_level()) {
    if (in.accept("[")) {
      const Cursor::Nested nested(in);
      value = ast::make(ast::Extract{}, {value, read_value_expression(in)});
      in.expect("]");
    } else if (in.accept(".")) {
      value = ast::make(ast::Extract{}, {value, string_literal(in.name())});
    } else if (in.accept("::")) {
      value = ast::make(ast::Cast{read_type(in, SizedStrings::AsString)}, {value});
    } else if (in.at("COLLATE") && in.peek(1).is_name() && !in.at("FROM", 1)) {
      throw unsupported("collations");
    } else if (in.accept(":")) {
      value = read_variant_path(in, value);
    } else {
      return value;
    }
  }
}

// What can follow an alias, and so shows that a keyword before it was one.
bool ends_item(const Token& token) { return token.kind == TokenKind::End || token.is_one_of(", ) ;"); }

}  // namespace

ExprPtr read_operand(Input& in) {
  const Token& start = in.peek();
  if (start.is_one_of("? :")) return read_postfixes(in, start, read_parameter(in));  // Its value is not from this text.
  return read_postfixes(in, start, placed(start, read_primary(in)));
}

ast::Exprs read_expressions(Input& in) {
  return in.comma_separated([&] { return read_expression(in); });
}

bool at_alias(const Cursor& in) {
  const Token& word = in.peek();
  const Token& after = in.peek(1);
  if (!word.is_name()) return false;
  if (word.is_one_of("GROUP ORDER SORT CLUSTER DISTRIBUTE")) return !after.is("BY");
  if (word.is_one_of("PIVOT UNPIVOT TABLESAMPLE")) return !after.is_one_of("( INCLUDE EXCLUDE");
  if (word.is("WINDOW")) return !at_window_clause(in);
  if (word.is_one_of("FROM WHERE HAVING QUALIFY LIMIT OFFSET LATERAL UNION INTERSECT EXCEPT MINUS SELECT FOR")) {
    return ends_item(after) || after.is("FROM");
  }
  return true;
}

ExprPtr read_named_expression(Input& in) {
  ExprPtr value = read_expression(in);
  const bool has_as = in.accept("AS");
  if (in.at("(")) return ast::make(ast::Alias{in.names_in_parentheses()}, {std::move(value)});
  return has_as || at_alias(in) ? ast::make(ast::Alias{{in.name()}}, {std::move(value)}) : value;
}

ast::Name read_name(Input& in) {
  if (!in.accept("IDENTIFIER (")) return in.dotted_name();
  const ExprPtr argument = read_expression(in);
  in.expect(")");
  const auto* literal = argument->as<ast::Literal>();
  if (literal == nullptr || !literal->type.is(TypeId::String) || literal->value.is_null()) {
    throw unsupported("IDENTIFIER of anything but a string or a parameter");
  }
  return parse_identifier(literal->value.text());
}

ast::Exprs row_values(const ExprPtr& row) {
  const auto* call = row->as<ast::Call>();
  if (call == nullptr || (call->name != row_constructor && call->name != "struct")) return {row};
  ast::Exprs values = row->children;
  for (ExprPtr& value : values) {
    if (value->as<ast::Alias>() != nullptr) value = ExprPtr(value->children[0]);
  }
  return values;
}

}  // namespace firesteel::sql
