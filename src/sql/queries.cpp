#include <fmt/core.h>

#include <set>
#include <utility>

#include "common/names.h"
#include "sql/grammar.h"

namespace firesteel::sql {
namespace {

using ast::relation;
using ast::RelationPtr;

std::vector<ast::Hint> read_hints(Input& in) {
  std::vector<ast::Hint> hints;
  while (in.accept("/*+")) {
    do {
      ast::Hint& hint = hints.emplace_back(ast::Hint{in.name()});
      if (in.at("(")) hint.parameters = read_arguments(in);
      in.accept(",");
      in.add_level();
    } while (!in.accept("*/"));
  }
  return hints;
}

// WHERE, GROUP BY and HAVING
RelationPtr read_selection(Input& in, RelationPtr rows, ast::Exprs columns) {
  if (in.accept("WHERE")) rows = relation(ast::Filter{read_expression(in)}, {rows});
  const bool is_grouped = in.accept("GROUP BY");
  if (!is_grouped && !in.at("HAVING")) return relation(ast::Select{std::move(columns)}, {std::move(rows)});
  ast::Aggregate aggregate = is_grouped ? read_grouping(in) : ast::Aggregate{.from_sql = true};
  aggregate.columns = std::move(columns);
  rows = relation(std::move(aggregate), {rows});
  return in.accept("HAVING") ? relation(ast::Filter{read_expression(in), true}, {std::move(rows)}) : rows;
}

// `source` is set in the form `FROM t SELECT a`.
RelationPtr read_select(Input& in, RelationPtr source) {
  const size_t first_window_use = in.undefined_windows.size();
  in.expect("SELECT");
  if (in.at("TRANSFORM (") && in.peek(in.past_parentheses(1)).is_one_of("USING RECORDWRITER")) {
    throw unsupported("SELECT TRANSFORM with a script");
  }
  std::vector<ast::Hint> hints = read_hints(in);
  const bool distinct = read_quantifier(in);
  ast::Exprs columns = in.comma_separated([&] { return read_named_expression(in); });
  if (!source) source = in.at("FROM") ? read_from_clause(in) : relation(ast::OneRow());
  RelationPtr rows = read_selection(in, read_lateral_views(in, std::move(source)), std::move(columns));
  const Windows windows = read_window_clause(in);
  if (in.accept("QUALIFY")) rows = relation(ast::Qualify{read_expression(in)}, {rows});
  define_windows(in, windows, first_window_use);
  if (distinct) rows = relation(ast::Deduplicate(), {rows});
  for (size_t i = hints.size(); i-- > 0;) rows = relation(std::move(hints[i]), {rows});
  return rows;
}

RelationPtr read_simple_query(Input& in) {
  const Cursor::Nested nested(in);
  if (in.at("(")) return read_query_in_parentheses(in);
  if (in.accept("VALUES")) return read_inline_table(in);
  if (in.accept("TABLE")) return read_table_name(in);
  if (in.at("INSERT")) throw unsupported("the SQL statement INSERT inside a query");
  if (!in.at("FROM")) return read_select(in, nullptr);
  RelationPtr source = read_from_clause(in);
  if (in.at("INSERT")) throw unsupported("the SQL statement FROM ... INSERT");
  return in.at("SELECT") ? read_select(in, std::move(source)) : source;
}

ast::SetOperation read_set_quantifier(Input& in, plan::SetOperator op) {
  in.add_level();
  return {.op = op, .all = !in.accept("DISTINCT") && in.accept("ALL")};
}

RelationPtr read_intersections(Input& in) {
  RelationPtr left = read_simple_query(in);
  while (in.accept("INTERSECT")) {
    const ast::SetOperation operation = read_set_quantifier(in, plan::SetOperator::Intersect);
    left = relation(operation, {left, read_simple_query(in)});
  }
  return left;
}

RelationPtr read_set_operations(Input& in) {
  RelationPtr left = read_intersections(in);
  while (in.peek().is_one_of("UNION EXCEPT MINUS")) {
    const plan::SetOperator op = in.next().is("UNION") ? plan::SetOperator::Union : plan::SetOperator::Except;
    const ast::SetOperation operation = read_set_quantifier(in, op);
    left = relation(operation, {left, read_intersections(in)});
  }
  return left;
}

RelationPtr distributed(RelationPtr rows, ast::Exprs keys) {
  return relation(ast::Repartition{.keys = std::move(keys)}, {std::move(rows)});
}

RelationPtr sorted(RelationPtr rows, ast::Exprs keys, bool global) {
  return relation(ast::Sort{.keys = std::move(keys), .global = global, .from_sql = true}, {std::move(rows)});
}

RelationPtr read_ordering(Input& in, RelationPtr rows) {
  if (in.accept("ORDER BY")) {
    rows = sorted(rows, read_sort_keys(in), true);
  } else if (in.accept("CLUSTER BY")) {
    const ast::Exprs keys = read_expressions(in);
    rows = sorted(distributed(rows, keys), keys, false);
  } else {
    if (in.accept("DISTRIBUTE BY")) rows = distributed(rows, read_expressions(in));
    if (in.accept("SORT BY")) rows = sorted(rows, read_sort_keys(in), false);
  }
  if (in.at("CLUSTER BY") || in.at("DISTRIBUTE BY") || in.at("SORT BY")) {
    throw in.error(in.peek(), "UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES",
                   "The feature is not supported: Combination of ORDER BY/SORT BY/DISTRIBUTE BY/CLUSTER BY.");
  }
  return rows;
}

RelationPtr read_limit(Input& in, RelationPtr rows) {
  const ast::ExprPtr limit = !in.accept("LIMIT ALL") && in.accept("LIMIT") ? read_expression(in) : nullptr;
  if (in.accept("OFFSET")) rows = relation(ast::Offset{read_expression(in)}, {rows});
  return limit ? relation(ast::Limit{limit}, {std::move(rows)}) : rows;
}

}  // namespace

ast::With read_named_queries(Input& in) {
  ast::With with{.recursive = !in.peek(1).is_one_of("AS (") && in.accept("RECURSIVE")};
  std::set<std::string> seen;
  do {
    const Token& place = in.peek();
    std::string name = in.name();
    if (!seen.insert(ascii_lower(name)).second) {
      throw in.error(place, "DUPLICATED_CTE_NAMES",
                     fmt::format("CTE definition can't have duplicate names: {}.", quoted_name(ascii_lower(name))));
    }
    std::vector<std::string> columns;
    if (in.at("(") && !in.at_wrapped_query()) columns = in.names_in_parentheses();
    if (in.at("MAX RECURSION LEVEL")) throw unsupported("MAX RECURSION LEVEL");
    in.accept("AS");
    RelationPtr query = read_query_in_parentheses(in);
    if (!columns.empty()) query = relation(ast::RenameAll{std::move(columns)}, {query});
    with.queries.emplace_back(std::move(name), std::move(query));
  } while (in.accept(","));
  return with;
}

RelationPtr read_query(Input& in) {
  const Cursor::Nested nested(in);
  ast::With with = in.accept("WITH") ? read_named_queries(in) : ast::With();
  const size_t first_window_use = in.undefined_windows.size();
  RelationPtr rows = read_ordering(in, read_set_operations(in));
  define_windows(in, read_window_clause(in), first_window_use);
  rows = read_limit(in, std::move(rows));
  if (in.peek().is_one_of("|> |")) throw unsupported("SQL's pipe syntax");
  return with.queries.empty() ? rows : relation(std::move(with), {std::move(rows)});
}

RelationPtr read_query_in_parentheses(Input& in) {
  in.expect("(");
  RelationPtr query = read_query(in);
  in.expect(")");
  return query;
}

}  // namespace firesteel::sql
