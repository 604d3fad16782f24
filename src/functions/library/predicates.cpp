// Comparisons and logic stay plain SQL, so that DuckDB can push them into scans and join on them.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "functions/ordering.h"
#include "functions/registry.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

DataType comparison_type(const Call& call, bool is_equality) {
  const DataType& left = call.type(0);
  const DataType& right = call.type(1);
  if (is_equality && !call.ansi()) {
    if (left.is(TypeId::Boolean) && right.is_numeric()) return right;
    if (right.is(TypeId::Boolean) && left.is_numeric()) return left;
  }
  const std::optional<DataType> type = operator_type(left, right, call.ansi());
  if (!type) throw call.different_types(left, right);
  call.require_orderable(*type);
  return *type;
}

// Beside a decimal, an integer literal has only the digits that it needs. This spares the column a cast.
bool fits_decimal_beside(const Call& call, size_t side) {
  const Value* value = literal_value(call[side]);
  const DataType& other = call.type(1 - side);
  return value != nullptr && !value->is_null() && call.type(side).is_integral() && other.is(TypeId::Decimal) &&
         runtime::count_digits(Int128{value->integer()}) <= other.precision() - other.scale();
}

ExprPtr comparison(Call& call, std::string_view symbol, std::string_view sql, int properties = 0) {
  if (call.name() != "equal_null") call.show_infix(symbol);
  const bool is_equality = symbol == "=" || symbol == "<=>";
  const DataType type = fits_decimal_beside(call, 0)   ? call.type(1)
                        : fits_decimal_beside(call, 1) ? call.type(0)
                                                       : comparison_type(call, is_equality);
  Exprs sides = call.arguments();
  for (ExprPtr& side : sides) side = is_equality ? call.cast(side, type) : order_key(call.cast(side, type));
  return sql_call(symbol, sql, std::move(sides), TypeId::Boolean, properties);
}

ExprPtr equal(Call& call) { return comparison(call, "=", "$0 = $1"); }
ExprPtr equal_or_both_null(Call& call) { return comparison(call, "<=>", "$0 IS NOT DISTINCT FROM $1", NeverNull); }
ExprPtr inequality(Call& call) { return comparison(call, call.name(), fmt::format("$0 {} $1", call.name())); }

ExprPtr negation(const ExprPtr& value) { return sql_call("not", "NOT $0", {value}, TypeId::Boolean); }

ExprPtr unequal(Call& call) {
  const ExprPtr equality = equal(call);
  call.set_text(fmt::format("(NOT {})", call.text()));
  return negation(equality);
}

// DuckDB may run either side of an OR on any row, so terms that can fail go into a CASE. Once all have run, they can
// run again to tell false from null.
ExprPtr disjunction(const ExprPtr& a, const ExprPtr& b) {
  if (!b->has(plan::CanFail)) return sql_call("or", "$0 OR $1", {a, b}, TypeId::Boolean);
  Exprs terms;
  for (const ExprPtr& side : {a, b}) {
    for (const ExprPtr& term : is_call_of(side, "guarded_or") ? side->children : Exprs{side}) terms.push_back(term);
  }
  std::string tests;
  std::string any;
  for (size_t i = 0; i + 1 < terms.size(); ++i) {
    tests += fmt::format("WHEN ${} THEN true ", i);
    any += fmt::format("${} OR ", i);
  }
  return sql_call("guarded_or",
                  sharing_first(fmt::format("CASE {}ELSE {}${} END", tests, any, terms.size() - 1), terms), terms,
                  TypeId::Boolean);
}

ExprPtr connective(Call& call) {
  const bool is_and = call.name() == "and";
  call.show_infix(is_and ? "AND" : "OR");
  const std::optional<DataType> type = common_type(call.type(0), call.type(1), call.ansi());
  if (!type) throw call.different_types(call.type(0), call.type(1));
  if (!type->is(TypeId::Boolean) && !type->is(TypeId::Null)) {
    throw call.mismatch(
        "BINARY_OP_WRONG_TYPE",
        fmt::format("the binary operator requires the input type \"BOOLEAN\", not {}.", quoted_type(*type)));
  }
  return (is_and ? conjunction : disjunction)(call.cast(call[0], TypeId::Boolean), call.cast(call[1], TypeId::Boolean));
}

ExprPtr logical_not(Call& call) {
  call.set_text(fmt::format("(NOT {})", call.text(0)));
  return negation(call.as(0, TypeId::Boolean));
}

ExprPtr null_test(Call& call) {
  const std::string_view test = call.name() == "isnull" ? "IS NULL" : "IS NOT NULL";
  call.set_text(fmt::format("({} {})", call.text(0), test));
  return call.sql(fmt::format("$0 {}", test), {call[0]}, TypeId::Boolean, NeverNull);
}

ExprPtr is_nan(Call& call) {
  const ExprPtr value = call.type(0).is_floating() ? call[0] : call.as(0, TypeId::Double);
  return call.sql("coalesce(isnan($0), false)", {value}, TypeId::Boolean, NeverNull);
}

ExprPtr in_list(Call& call) {
  std::string list;
  for (size_t i = 1; i < call.size(); ++i) list += (i > 1 ? ", " : "") + call.text(i);
  call.set_text(fmt::format("({} IN ({}))", call.text(0), list));
  if (call.size() == 1) return retype(boolean_literal(false), TypeId::Boolean, call[0]->nullable);
  Exprs values = call.arguments();
  const auto has_same_shape = [&](const ExprPtr& value) { return value->type.same_shape(call.type(0)); };
  if (!std::ranges::all_of(values, has_same_shape)) values = call.unify(std::move(values));
  call.require_orderable(values[0]->type);
  return call.sql(fmt::format("$0 IN ({})", placeholders(call.size() - 1, 1)), std::move(values), TypeId::Boolean);
}

ExprPtr between(Call& call) {
  return conjunction(call.invoke(">=", {call[0], call[1]}), call.invoke("<=", {call[0], call[2]}));
}

constexpr Function functions[] = {
    {"=, ==", 2, 2, equal},        {"!=, <>", 2, 2, unequal},      {"<=>, equal_null", 2, 2, equal_or_both_null},
    {"<", 2, 2, inequality},       {"<=", 2, 2, inequality},       {">", 2, 2, inequality},
    {">=", 2, 2, inequality},      {"and", 2, 2, connective},      {"or", 2, 2, connective},
    {"not, !", 1, 1, logical_not}, {"isnull", 1, 1, null_test},    {"isnotnull", 1, 1, null_test},
    {"isnan", 1, 1, is_nan},       {"in", 1, any_number, in_list}, {"between", 3, 3, between},
};

}  // namespace

const Family predicate_family{"Comparisons and logic", functions};

// As with OR, but the optimizer takes this apart, so it keeps two sides. A chain leans right, as the left is repeated.
ExprPtr conjunction(const ExprPtr& a, const ExprPtr& b) {
  if (!b->has(plan::CanFail)) return sql_call("and", "$0 AND $1", {a, b}, TypeId::Boolean);
  const std::string guarded = "$0 AND CASE WHEN NOT $0 THEN false ELSE $1 END";
  if (!a->has(plan::CanFail)) return sql_call("and", guarded, {a, b}, TypeId::Boolean);
  if (is_call_of(a, "and")) return conjunction(a->children[0], conjunction(a->children[1], b));
  return sql_call("and", sharing_first(guarded, {a, b}), {a, b}, TypeId::Boolean);
}

}  // namespace firesteel::functions
