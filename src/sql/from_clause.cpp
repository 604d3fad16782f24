#include <fmt/core.h>

#include <array>
#include <random>
#include <utility>

#include "common/names.h"
#include "runtime/number/float_text.h"
#include "sql/grammar.h"
#include "sql/literals.h"

namespace firesteel::sql {
namespace {

using ast::relation;
using ast::RelationPtr;
using plan::JoinType;

// The only words that cannot be a table's alias.
constexpr std::string_view join_words =
    "ANTI CROSS EXCEPT FULL INNER INTERSECT JOIN LATERAL LEFT MINUS NATURAL ON RIGHT SEMI UNION USING";

bool at_table_alias(const Cursor& in) { return at_alias(in) && !in.peek().is_one_of(join_words); }

RelationPtr read_table_alias(Input& in, RelationPtr table, const char* otherwise = nullptr) {
  if (!in.accept("AS") && !at_table_alias(in)) {
    return otherwise != nullptr ? relation(ast::TableAlias{otherwise}, {std::move(table)}) : table;
  }
  if (in.peek().is_one_of(join_words)) throw in.syntax_error();
  ast::TableAlias alias{in.name()};
  if (in.at("(")) table = relation(ast::RenameAll{in.names_in_parentheses()}, {table});
  return relation(std::move(alias), {std::move(table)});
}

double read_plain_number(Input& in) {
  const auto number = runtime::parse_double(in.peek().text);
  if (!number) throw in.syntax_error();
  in.next();
  return *number;
}

double read_fraction(Input& in) {
  const Token& start = in.peek();
  double fraction = 0;
  if (in.accept("BUCKET")) {
    fraction = read_plain_number(in);
    in.expect("OUT OF");
    fraction /= read_plain_number(in);
  } else {
    fraction = read_plain_number(in) / 100;
    in.expect("PERCENT");
  }
  if (fraction <= 1) return fraction;
  throw in.error(start, "INVALID_TABLESAMPLE_FRACTION",
                 fmt::format("Sampling fraction ({}) must be on interval [0, 1].", fraction));
}

int64_t read_seed(Input& in) {
  if (!in.accept("REPEATABLE (")) return std::random_device()();
  const ast::ExprPtr seed = read_number(in);
  if (!seed->as<ast::Literal>()->type.is_integral()) throw in.syntax_error();
  in.expect(")");
  return seed->as<ast::Literal>()->value.integer();
}

RelationPtr read_sample(Input& in, RelationPtr table) {
  if (!in.accept("TABLESAMPLE (")) return table;
  if (in.at("BUCKET") || in.at("PERCENT", 1)) {
    const double fraction = read_fraction(in);
    in.expect(")");
    return relation(ast::Sample{.lower = 0, .upper = fraction, .seed = read_seed(in)}, {std::move(table)});
  }
  ast::Limit limit{read_expression(in)};
  in.expect("ROWS )");
  read_seed(in);
  return relation(std::move(limit), {std::move(table)});
}

RelationPtr named_table(ast::Name name) {
  if (name.size() == 2 && Token{TokenKind::Word, name[0]}.is_one_of("CSV JSON ORC PARQUET TEXT")) {
    return relation(ast::ReadFiles{.format = ascii_lower(name[0]), .paths = {name[1]}});
  }
  return relation(ast::NamedTable{std::move(name)});
}

RelationPtr read_joins(Input& in, RelationPtr left);

bool at_inline_table(const Cursor& in) {
  const Token& after = in.peek(1);
  if (!in.at("VALUES") || after.kind == TokenKind::End || after.is_one_of(", ) . ;")) return false;
  return !after.is_name() || after.is_one_of("NULL TRUE FALSE CASE INTERVAL") || in.at("(", 2) ||
         in.peek(2).kind == TokenKind::String;
}

RelationPtr read_table(Input& in) {
  const Cursor::Nested nested(in);
  if (in.at_query_in_parentheses()) {
    return read_table_alias(in, read_sample(in, read_query_in_parentheses(in)), "__auto_generated_subquery_name");
  }
  if (in.accept("(")) {
    RelationPtr joined = read_joins(in, read_table(in));
    in.expect(")");
    return read_table_alias(in, read_sample(in, std::move(joined)));
  }
  if (at_inline_table(in)) {
    in.next();
    return read_inline_table(in);
  }
  if (in.peek().is_name() && in.at("(", 1) && !in.at("IDENTIFIER")) {
    const Token& start = in.peek();
    return read_table_alias(in, placed(start, relation(ast::TableFunction{in.name(), read_arguments(in)})));
  }
  RelationPtr table = read_table_name(in);
  if (in.at("AS OF", 1) || in.at("AS OF", 2)) throw unsupported("time travel");
  if (in.at("WITH (")) throw unsupported("options on a table");
  return read_table_alias(in, read_sample(in, std::move(table)));
}

std::optional<JoinType> read_join_type(Input& in) {
  static constexpr std::array<std::pair<std::string_view, JoinType>, 13> spellings = {{
      {"JOIN", JoinType::Inner},
      {"INNER JOIN", JoinType::Inner},
      {"CROSS JOIN", JoinType::Cross},
      {"LEFT JOIN", JoinType::Left},
      {"LEFT OUTER JOIN", JoinType::Left},
      {"RIGHT JOIN", JoinType::Right},
      {"RIGHT OUTER JOIN", JoinType::Right},
      {"FULL JOIN", JoinType::Full},
      {"FULL OUTER JOIN", JoinType::Full},
      {"SEMI JOIN", JoinType::Semi},
      {"LEFT SEMI JOIN", JoinType::Semi},
      {"ANTI JOIN", JoinType::Anti},
      {"LEFT ANTI JOIN", JoinType::Anti},
  }};
  for (const auto& [phrase, type] : spellings) {
    if (in.accept(phrase)) return type;
  }
  return std::nullopt;
}

void check_join(const Cursor& in, const Token& start, const ast::Join& join) {
  if (join.natural && (join.lateral || join.type == JoinType::Cross)) {
    throw in.error(start, "INCOMPATIBLE_JOIN_TYPES",
                   fmt::format("The join types NATURAL and {} are incompatible.", join.lateral ? "LATERAL" : "CROSS"));
  }
  if (!join.lateral) return;
  if (!join.using_columns.empty()) {
    throw in.error(start, "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING",
                   "The feature is not supported: JOIN USING with LATERAL correlation.");
  }
  if (join.type != JoinType::Inner && join.type != JoinType::Cross && join.type != JoinType::Left) {
    throw in.error(start, "INVALID_LATERAL_JOIN_TYPE",
                   "A lateral join must be INNER, LEFT OUTER or CROSS, as its right side depends on its left.");
  }
}

// Nothing where no join follows.
RelationPtr read_join(Input& in, const RelationPtr& left) {
  const Token& start = in.peek();
  const bool natural = in.accept("NATURAL");
  const auto type = read_join_type(in);
  if (!type && natural) throw in.syntax_error();
  if (!type) return nullptr;
  ast::Join join{.type = *type, .natural = natural, .lateral = in.accept("LATERAL")};
  RelationPtr right = read_table(in);
  if (!natural && in.accept("ON")) {
    join.condition = read_expression(in);
  } else if (!natural && in.accept("USING")) {
    join.using_columns = in.names_in_parentheses();
  }
  check_join(in, start, join);
  return relation(std::move(join), {left, std::move(right)});
}

ast::Exprs read_named_expressions(Input& in) {
  return in.comma_separated([&] { return read_named_expression(in); });
}

RelationPtr read_pivot(Input& in, RelationPtr input) {
  ast::Pivot pivot;
  pivot.aggregates = read_named_expressions(in);
  in.expect("FOR");
  ast::Exprs columns;
  for (std::string& name : in.at("(") ? in.names_in_parentheses() : std::vector{in.name()}) {
    columns.push_back(ast::make(ast::Column{{std::move(name)}}));
  }
  pivot.column = columns.size() == 1 ? columns[0] : ast::call(std::string(row_constructor), columns);
  in.expect("IN (");
  pivot.values = read_named_expressions(in);
  in.expect(") )");
  return relation(std::move(pivot), {std::move(input)});
}

RelationPtr read_unpivot(Input& in, RelationPtr input) {
  ast::Unpivot unpivot;
  unpivot.keep_nulls = in.accept("INCLUDE NULLS");
  if (!unpivot.keep_nulls) in.accept("EXCLUDE NULLS");
  in.expect("(");
  if (in.at("(")) throw unsupported("UNPIVOT into several value columns");
  unpivot.value_name = in.name();
  in.expect("FOR");
  unpivot.variable_name = in.name();
  in.expect("IN (");
  unpivot.values = in.comma_separated([&] {
    ast::ExprPtr column = ast::make(ast::Column{in.dotted_name()});
    return in.accept("AS") || in.peek().is_name() ? ast::make(ast::Alias{{in.name()}}, {column}) : column;
  });
  in.expect(") )");
  return read_table_alias(in, relation(std::move(unpivot), {std::move(input)}));
}

RelationPtr read_joins(Input& in, RelationPtr left) {
  for (;; in.add_level()) {
    if (in.accept("PIVOT (")) {
      left = read_pivot(in, std::move(left));
    } else if (in.accept("UNPIVOT")) {
      left = read_unpivot(in, std::move(left));
    } else if (RelationPtr joined = read_join(in, left)) {
      left = std::move(joined);
    } else {
      return left;
    }
  }
}

}  // namespace

RelationPtr read_table_name(Input& in) {
  const Token& start = in.peek();
  return placed(start, named_table(read_name(in)));
}

RelationPtr read_inline_table(Input& in) {
  ast::Values values{in.comma_separated([&] { return row_values(read_expression(in)); })};
  return read_table_alias(in, relation(std::move(values)));
}

RelationPtr read_lateral_views(Input& in, RelationPtr input) {
  while (in.accept("LATERAL VIEW")) {
    ast::LateralView view;
    view.outer = !in.at("(", 1) && in.accept("OUTER");
    const std::string function = in.name();
    view.generator = ast::call(function, read_arguments(in));
    view.alias = in.name();
    if (in.accept("AS") || at_table_alias(in)) view.names = in.comma_separated([&] { return in.name(); });
    input = relation(std::move(view), {input});
    in.add_level();
  }
  return input;
}

RelationPtr read_from_clause(Input& in) {
  in.expect("FROM");
  in.accept("LATERAL");  // The first table has nothing to its left to see.
  RelationPtr tables = read_joins(in, read_table(in));
  // In `a, b JOIN c` the join's left side is `a, b`.
  while (in.accept(",")) {
    const ast::Join join{.type = JoinType::Inner, .lateral = in.accept("LATERAL")};
    tables = read_joins(in, relation(join, {tables, read_table(in)}));
    in.add_level();
  }
  return read_lateral_views(in, std::move(tables));
}

}  // namespace firesteel::sql
