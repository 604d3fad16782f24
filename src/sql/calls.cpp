#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/names.h"
#include "sql/grammar.h"
#include "sql/literals.h"
#include "sql/types.h"

namespace firesteel::sql {
namespace {

using ast::ExprPtr;

// Whether `keyword` stands between the parentheses here, outside any inner ones and before any comma.
bool has_keyword(const Cursor& in, std::string_view keyword) {
  const size_t end = in.past_parentheses();
  int open_cases = 0;
  for (size_t ahead = 1; ahead < end; ahead = in.at("(", ahead) ? in.past_parentheses(ahead) : ahead + 1) {
    const Token& token = in.peek(ahead);
    if (token.is("CASE")) ++open_cases;
    if (token.is("END") && open_cases > 0) --open_cases;
    if (token.is(",")) return false;
    if (open_cases == 0 && token.is(keyword)) return true;
  }
  return false;
}

ExprPtr read_cast(Input& in, const Token& name) {
  ExprPtr value = read_expression(in);
  in.expect("AS");
  const plan::CastMode mode = name.is("CAST") ? plan::CastMode::Session : plan::CastMode::Try;
  return ast::make(ast::Cast{read_type(in, SizedStrings::AsString), mode}, {std::move(value)});
}

ExprPtr read_struct(Input& in, const Token& /*name*/) {
  if (in.at(")")) return ast::call("struct");
  return ast::call("struct", in.comma_separated([&] { return read_named_expression(in); }));
}

ExprPtr read_extract(Input& in, const Token& /*name*/) {
  ExprPtr field = string_literal(in.name());
  in.expect("FROM");
  return ast::call("extract", {std::move(field), read_value_expression(in)});
}

ExprPtr read_substring(Input& in, const Token& /*name*/) {
  ast::Exprs arguments = {read_value_expression(in)};
  in.expect("FROM");
  arguments.push_back(read_value_expression(in));
  if (in.accept("FOR") || in.accept(",")) arguments.push_back(read_value_expression(in));
  return ast::call("substring", std::move(arguments));
}

ExprPtr read_trim(Input& in, const Token& /*name*/) {
  const char* function = in.at("LEADING") ? "ltrim" : in.at("TRAILING") ? "rtrim" : "trim";
  if (in.peek().is_one_of("LEADING TRAILING BOTH")) in.next();
  ast::Exprs arguments;
  if (!in.at("FROM")) arguments.push_back(read_value_expression(in));
  in.expect("FROM");
  arguments.push_back(read_value_expression(in));
  return ast::call(function, std::move(arguments));
}

ExprPtr read_position(Input& in, const Token& /*name*/) {
  ExprPtr part = read_value_expression(in);
  in.expect("IN");
  return ast::call("locate", {std::move(part), read_value_expression(in)});
}

ExprPtr read_overlay(Input& in, const Token& /*name*/) {
  ast::Exprs arguments = {read_value_expression(in)};
  for (const char* keyword : {"PLACING", "FROM"}) {
    in.expect(keyword);
    arguments.push_back(read_value_expression(in));
  }
  if (in.accept("FOR")) arguments.push_back(read_value_expression(in));
  return ast::call("overlay", std::move(arguments));
}

// Calls with a syntax of their own between the parentheses.
struct SpecialForm {
  std::string_view names;
  std::string_view keyword;  // that tells it from a plain call of the same name, if there is such a call
  ExprPtr (*read)(Input&, const Token& name);
};

constexpr std::array<SpecialForm, 7> special_forms = {{
    {"CAST TRY_CAST", "", read_cast},
    {"STRUCT", "", read_struct},
    {"EXTRACT", "FROM", read_extract},
    {"SUBSTR SUBSTRING", "FROM", read_substring},
    {"TRIM", "FROM", read_trim},
    {"POSITION", "IN", read_position},
    {"OVERLAY", "PLACING", read_overlay},
}};

// One key, or several in parentheses.
ast::Exprs read_table_keys(Input& in, ast::Exprs (*read_list)(Input&), ExprPtr (*read_one)(Input&)) {
  const size_t after = in.at("(") ? in.past_parentheses() : 0;
  if (after == 0 || !in.peek(after).is_one_of(") , ORDER SORT")) return {read_one(in)};
  in.expect("(");
  ast::Exprs keys = read_list(in);
  in.expect(")");
  return keys;
}

ExprPtr read_table_argument(Input& in) {
  ast::TableArgument table;
  if (in.at_query_in_parentheses()) {
    table.query = read_query_in_parentheses(in);
  } else {
    in.expect("(");
    table.query = read_table_name(in);
    in.expect(")");
  }
  table.single_partition = in.accept("WITH SINGLE PARTITION");
  if (!table.single_partition && (in.accept("PARTITION BY") || in.accept("DISTRIBUTE BY")))
    table.partition_by = read_table_keys(in, read_expressions, read_expression);
  if ((table.single_partition || !table.partition_by.empty()) && (in.accept("ORDER BY") || in.accept("SORT BY")))
    table.order_by = read_table_keys(in, read_sort_keys, read_sort_key);
  return ast::make(std::move(table));
}

ExprPtr read_argument_value(Input& in) {
  return in.at("TABLE (") && in.accept("TABLE") ? read_table_argument(in) : read_expression(in);
}

ExprPtr read_argument(Input& in) {
  if (!in.peek().is_name() || !in.at("=>", 1)) return read_argument_value(in);
  ast::NamedArgument keyword{in.name()};
  in.next();
  return ast::make(std::move(keyword), {read_argument_value(in)});
}

ast::Exprs read_argument_list(Input& in) {
  return in.at(")") ? ast::Exprs() : in.comma_separated([&] { return read_argument(in); });
}

void read_null_treatment(Input& in, ast::Call& call) {
  if (in.accept("IGNORE NULLS")) call.ignore_nulls = true;
  if (in.accept("RESPECT NULLS")) call.ignore_nulls = false;
}

// In timestampadd(DAY, 1, t) and its synonyms, DAY is no column.
void rewrite_unit_argument(const Token& name, const Token& unit, ast::Call& call, ast::Exprs& arguments) {
  const bool adds = name.is_one_of("TIMESTAMPADD DATEADD DATE_ADD");
  if (!adds && !name.is_one_of("TIMESTAMPDIFF DATEDIFF DATE_DIFF TIMEDIFF")) return;
  if (arguments.size() != 3 || arguments[0]->as<ast::Column>() == nullptr) return;
  if (!unit.is_one_of("YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND")) return;
  call.name = adds ? "timestampadd" : "timestampdiff";
  arguments[0] = string_literal(std::string(unit.text));
}

void rewrite_count_of_star(const ast::Call& call, ast::Exprs& arguments) {
  if (ascii_lower(call.name) != "count" || call.distinct || arguments.size() != 1) return;
  const auto* star = arguments[0]->as<ast::Star>();
  if (star == nullptr || !star->except.empty()) return;
  if (!star->qualifier.empty()) {
    throw analysis_error("INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT",
                         fmt::format("count({}.*) is not allowed. Use count(*) or expand the columns manually, e.g. "
                                     "count(col1, col2).",
                                     quoted_name(star->qualifier.back())));
  }
  arguments[0] = ast::literal(TypeId::Int, {int64_t{1}});
}

ExprPtr read_plain_call(Input& in, const Token& name_token, std::string name) {
  ast::Call call{.name = std::move(name)};
  in.expect("(");
  call.distinct = read_quantifier(in);
  const Token& first_argument = in.peek();
  ast::Exprs arguments = read_argument_list(in);
  if (name_token.is_one_of("FIRST LAST ANY_VALUE")) read_null_treatment(in, call);
  in.expect(")");
  rewrite_unit_argument(name_token, first_argument, call, arguments);
  rewrite_count_of_star(call, arguments);

  if (in.accept("WITHIN GROUP")) {
    in.expect("( ORDER BY");
    call.within_group = read_sort_keys(in);
    in.expect(")");
  }
  if (in.accept("FILTER ( WHERE")) {
    call.filter = read_expression(in);
    in.expect(")");
  }
  read_null_treatment(in, call);
  ExprPtr function = placed(name_token, ast::make(std::move(call), std::move(arguments)));
  return in.accept("OVER") ? read_over(in, std::move(function)) : function;
}

}  // namespace

bool read_quantifier(Cursor& in) {
  const Token& after = in.peek(1);
  const bool is_column = after.kind == TokenKind::End || after.is_one_of(", ) . FROM AS");
  return in.peek().is_one_of("DISTINCT ALL") && !is_column && in.next().is("DISTINCT");
}

ast::Exprs read_arguments(Input& in) {
  in.expect("(");
  ast::Exprs arguments = read_argument_list(in);
  in.expect(")");
  return arguments;
}

ExprPtr read_call(Input& in, const Token& first, const ast::Name& name) {
  if (name.size() > 1) throw unsupported(fmt::format("the qualified function name {}", fmt::join(name, ".")));
  const auto* form = std::ranges::find_if(special_forms, [&](const SpecialForm& candidate) {
    return first.is_one_of(candidate.names) && (candidate.keyword.empty() || has_keyword(in, candidate.keyword));
  });
  if (form == special_forms.end()) return read_plain_call(in, first, name[0]);
  const Cursor::Nested nested(in);
  in.expect("(");
  ExprPtr result = form->read(in, first);
  in.expect(")");
  return result;
}

}  // namespace firesteel::sql
