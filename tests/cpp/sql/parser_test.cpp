#include "sql/parser.h"

#include <gtest/gtest.h>

#include <random>

#include "common/error.h"
#include "sql/lexer.h"

namespace firesteel::sql {
namespace {

ast::ExprPtr expression(std::string_view text) { return parse_expression(text, plan::Settings()); }

ast::RelationPtr query(std::string_view text, const Parameters& parameters = {}) {
  return std::get<ast::RelationPtr>(parse_statement(text, parameters, plan::Settings()));
}

// Calls, columns and whole numbers in prefix form.
std::string shape(const ast::ExprPtr& expr) {
  if (const auto* column = expr->as<ast::Column>()) return column->name.back();
  if (const auto* literal = expr->as<ast::Literal>()) {
    return literal->type.is_integral() ? std::to_string(literal->value.integer()) : literal->type.simple_string();
  }
  std::string text = "(";
  text += expr->as<ast::Call>() != nullptr   ? expr->as<ast::Call>()->name
          : expr->as<ast::Cast>() != nullptr ? "cast"
                                             : "_";
  for (const ast::ExprPtr& child : expr->children) text += " " + shape(child);
  return text + ")";
}

std::string condition_of(std::string_view statement) {
  try {
    parse_statement(statement, {}, plan::Settings());
  } catch (const Error& error) {
    return error.condition();
  }
  return "no error";
}

std::string repeated(std::string_view text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += text;
  return result;
}

TEST(Expressions, BindAsInSpark) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"a << 1 + 1 & 2", "(& (<< a (+ 1 1)) 2)"},
      {"a - b - c * d div e", "(- (- a b) (div (* c d) e))"},
      {"a | b ^ c = d", "(== (| a (^ b c)) d)"},
      {"not a = b and c or d", "(or (and (not (== a b)) c) d)"},
      {"a or b or c or d or e", "(or (or (or a b) c) (or d e))"},
      {"a not between 1 and 2 and b", "(and (not (between a 1 2)) b)"},
      {"a < b is true", "(<=> (< a b) boolean)"},
      {"1 -1", "(- 1 1)"},
      {"- -1", "(- -1)"},
      {"-1::string", "(cast -1)"},
      {"-a::string", "(- (cast a))"},
      {"case a when 1 then 2 else 3 end", "(when (== a 1) 2 3)"},
      {"trim(leading a from b)", "(ltrim a b)"},
      {"substring(trim(a from b), 1)", "(substring (trim a b) 1)"},
      {"position(a in b)", "(locate a b)"},
      {"count(*) /* a /* nested */ comment */ -- and more", "(count 1)"},
      {"values + 1a", "(+ values 1a)"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(shape(expression(text)), expected) << text;
}

TEST(Literals, HaveSparksTypes) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"-2147483648", "int"},
      {"2147483648", "bigint"},
      {"9223372036854775808", "decimal(19,0)"},
      {"-128y", "tinyint"},
      {"1.", "decimal(1,0)"},
      {"0.00", "decimal(2,2)"},
      {"001.5", "decimal(2,1)"},
      {"1e2bd", "decimal(3,0)"},
      {"1.5e-3BD", "decimal(4,4)"},
      {"1.e1", "double"},
      {"1f", "float"},
      {"interval 1 week", "interval day"},
      {"interval 1 hour 1 day", "interval day to hour"},
      {"interval 'interval 1 year 1 month'", "interval year to month"},
  };
  for (const auto& [text, type] : cases) EXPECT_EQ(expression(text)->as<ast::Literal>()->type.simple_string(), type);
}

TEST(Literals, HaveSparksValues) {
  const auto value = [](const char* text) { return expression(text)->as<ast::Literal>()->value; };
  EXPECT_EQ(value(R"('\u00e9\101\%\q\ud83d\ude00' "a""b" r'\n')").text(), "éA\\%q😀a\"b\\n");
  EXPECT_EQ(value(R"('\u12\400\f\ud83d')").text(), "u12400f?");
  EXPECT_EQ(value("x'141'").text(), "\001A");
  EXPECT_EQ(value("interval -'1 2:3:4.5' day to second").integer(), -93'784'500'000);
  EXPECT_EQ(value("interval - '-1' day -2 minutes").integer(), 86'280'000'000);
  EXPECT_EQ(value("interval '1.1234567' second").integer(), 1'123'456);
  EXPECT_EQ(value("interval '1-2' year to month").integer(), 14);
}

TEST(Types, AreReadAloneOrAsASchema) {
  EXPECT_EQ(parse_data_type("map<int,array<array<numeric(5)>>>").simple_string(),
            "map<int,array<array<decimal(5,0)>>>");
  EXPECT_EQ(parse_schema("int: long not null, `a b` struct<>").sql(), "STRUCT<int: BIGINT NOT NULL, `a b`: STRUCT<>>");
  EXPECT_EQ(parse_schema("interval day to hour").simple_string(), "interval day to hour");
  EXPECT_EQ(parse_schema("a int comment 'x\"'").fields()[0].metadata, R"({"comment":"x\""})");
}

TEST(Names, OfColumnsNeedFewBackticks) {
  EXPECT_EQ(parse_column_name("a b.`c.``d`"), (ast::Name{"a b", "c.`d"}));
  for (const char* bad : {"a.", "`a", "a`b", ".a", "a..b", "`a`b"}) EXPECT_THROW(parse_column_name(bad), Error) << bad;
}

TEST(Queries, ParenthesesHoldQueriesOrExpressions) {
  const auto column = [](const char* text) { return std::get<ast::Select>(query(text)->kind).columns[0]; };
  EXPECT_NE(column("select ((select 1) union (select 2))")->as<ast::Subquery>(), nullptr);
  EXPECT_EQ(shape(column("select ((select 1) + 2)")), "(+ (_) 2)");
  EXPECT_EQ(shape(column("select a in ((select 1))")), "(in a (_))");
}

TEST(Queries, GroupingSetsMultiply) {
  const auto aggregate = std::get<ast::Aggregate>(query("select 1 from t group by a, rollup(b, (A, c))")->kind);
  EXPECT_EQ(aggregate.keys.size(), 3);
  EXPECT_EQ(aggregate.grouping_sets, (std::vector<std::vector<size_t>>{{0, 1, 2}, {0, 1}, {0}}));
}

TEST(Queries, NamedWindowsAreFilledIn) {
  const auto select =
      std::get<ast::Select>(query("select f() over v from t window v as w, w as (order by a, b)")->kind);
  EXPECT_EQ(select.columns[0]->as<ast::Over>()->order_by.size(), 2);
}

TEST(Queries, ParametersAreValuesAndNeverText) {
  const ast::ExprPtr value = expression("'1; drop view v'");
  const auto select = std::get<ast::Select>(query("select ?, :x", {{value}, {{"x", value}}})->kind);
  EXPECT_EQ(select.columns, (ast::Exprs{value, value}));
}

TEST(Errors, HaveSparksConditions) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {" ", "PARSE_EMPTY_STATEMENT"},
      {"selec 1", "PARSE_SYNTAX_ERROR"},
      {"select 'a", "PARSE_SYNTAX_ERROR"},
      {"select 1; select 2", "PARSE_SYNTAX_ERROR"},
      {"select 1 /* x", "UNCLOSED_BRACKETED_COMMENT"},
      {"select 128y", "INVALID_NUMERIC_LITERAL_RANGE"},
      {"select é", "INVALID_IDENTIFIER"},
      {"select cast(1 as foo)", "UNSUPPORTED_DATATYPE"},
      {"select x'zz'", "INVALID_TYPED_LITERAL"},
      {"select ?", "UNBOUND_SQL_PARAMETER"},
      {"select f() over w", "MISSING_WINDOW_SPECIFICATION"},
      {"with x as (select 1), X as (select 2) table x", "DUPLICATED_CTE_NAMES"},
      {"update t set a = 1", "FIRESTEEL_UNSUPPORTED"},
  };
  for (const auto& [text, condition] : cases) EXPECT_EQ(condition_of(text), condition) << text;
}

TEST(Errors, PointAtThePlace) {
  try {
    query("select a\nfrom t x y\nwhere 1");
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(),
                 "[PARSE_SYNTAX_ERROR] Syntax error at or near 'y'. (line 2, pos 9)\n\n"
                 "== SQL ==\nselect a\nfrom t x y\n---------^^^\nwhere 1\n");
  }
}

TEST(Limits, DeepTextIsRefusedAndWideTextIsRead) {
  for (const char* opening :
       {"(", "not ", "- ", "f(", "a[", "case when ", "cast(", "(select ", "x -> ", "1 + ", "a[0]."}) {
    EXPECT_EQ(condition_of("select " + repeated(opening, 20'000)), "FIRESTEEL_LIMIT") << opening;
  }
  EXPECT_EQ(condition_of("select 1" + repeated(" union select 1", 5000)), "FIRESTEEL_LIMIT");
  EXPECT_EQ(condition_of("select * from " + repeated("(", 5000)), "FIRESTEEL_LIMIT");
  EXPECT_EQ(condition_of("select 1::" + repeated("array<", 5000)), "FIRESTEEL_LIMIT");
  EXPECT_EQ(condition_of("select " + repeated("(", 200) + "1" + repeated(")", 200)), "no error");
  EXPECT_EQ(condition_of("select a" + repeated(" or a = 1 + 1", 20'000) + repeated(", b * 2", 20'000)), "no error");
}

constexpr std::array seeds = {
    "with w(a) as (select /*+ broadcast(t) */ distinct t.*, -1.5e3bd x from t where a like 'x%' escape '/') "
    "select * except (b) from w left join (values (1, 'a'), (2, null) v(a, b)) using (a) order by 1 desc limit 3 "
    "offset 1",
    "select sum(a) filter (where b is not null) over w, first(a ignore nulls) over (partition by b order by c nulls "
    "last "
    "rows between 1 preceding and current row) from t lateral view outer explode(r) e as x window w as (order by a)",
    "select case when a in (select 1) then interval '1 2' day to hour else date '2020-01-01' end, r[0].x::array<int>, "
    "transform(r, (x, i) -> x || r'\\'), extract(year from d), try_cast(a as struct<a: int>) from t group by cube(a, "
    "b) "
    "having exists (table u) union all (select trim(both 'a' from '\\u00e9\\''), interval 1.5 seconds) intersect from "
    "t",
    "create or replace temp view v(a) as select * from range(3) r pivot (sum(a) for (b, c) in ((1, 2) x)) "
    "unpivot (v for k in (a b)), u tablesample (5 percent) repeatable (1) cluster by a;",
};

TEST(Fuzz, MutatedStatementsAreReadOrRefused) {
  std::vector<std::vector<Token>> statements;
  for (const char* seed : seeds) {
    EXPECT_EQ(condition_of(seed), "no error") << seed;
    statements.push_back(tokenize(seed));
  }
  std::mt19937 random(1);
  const auto pick = [&](const auto& items) -> const auto& { return items[random() % items.size()]; };
  int read = 0;
  for (int round = 0; round < 10'000; ++round) {
    std::string text;
    for (const Token& token : pick(statements)) {
      const size_t roll = random() % 150;
      if (roll < 2) text += pick(pick(statements)).text;
      if (roll != 0 && roll != 2) text.append(token.text).append(roll == 3 ? "" : " ");
    }
    if (round % 4 == 0) text[random() % text.size()] = static_cast<char>(random());
    if (round % 16 == 0) text.resize(random() % text.size());
    const std::string condition = condition_of(text);
    ASSERT_NE(condition, "INTERNAL_ERROR") << text;
    read += condition == "no error" ? 1 : 0;
  }
  EXPECT_GT(read, 500);
}

}  // namespace
}  // namespace firesteel::sql
