#include <fmt/core.h>

#include <algorithm>

#include "functions/ordering.h"
#include "functions/registry.h"

namespace firesteel::functions {
namespace {

bool is_nullable(const ExprPtr& value) { return value->nullable; }

ExprPtr condition(const Call& call, size_t index) {
  if (!call.type(index).is(TypeId::Boolean) && !call.type(index).is(TypeId::Null))
    throw call.wrong_type(index, R"("BOOLEAN")");
  return call.as(index, TypeId::Boolean);
}

// The arguments are conditions and values in turn, and then perhaps the value for all else.
ExprPtr choose(const Call& call) {
  Exprs values;
  for (size_t i = 0; i < call.size(); ++i) {
    if (i % 2 == 1 || i + 1 == call.size()) values.push_back(call[i]);
  }
  values = call.unify(std::move(values));
  std::string sql = "CASE";
  Exprs arguments;
  bool nullable = call.size() % 2 == 0 || values.back()->nullable;
  bool reachable = true;
  bool reachable_null = false;
  for (size_t i = 0; i + 1 < call.size(); i += 2) {
    sql += fmt::format(" WHEN ${} THEN ${}", i, i + 1);
    arguments.insert(arguments.end(), {condition(call, i), values[i / 2]});
    reachable_null |= reachable && values[i / 2]->nullable;
    reachable &= call.name() == "if" || call.text(i) != "true" || !call.is_written_literal(i);
  }
  nullable = reachable_null || (reachable && nullable);
  if (call.size() % 2 == 1) {
    sql += fmt::format(" ELSE ${}", arguments.size());
    arguments.push_back(values.back());
  }
  return sql_call("when", sql + " END", std::move(arguments), values[0]->type, nullable ? Nullable : NeverNull);
}

ExprPtr when(Call& call) {
  std::string text = "CASE";
  for (size_t i = 0; i < call.size(); ++i)
    text += (i % 2 == 1 ? " THEN " : i + 1 == call.size() ? " ELSE " : " WHEN ") + call.text(i);
  call.set_text(text + " END");
  return choose(call);
}

ExprPtr if_else(Call& call) {
  call.set_text(fmt::format("(IF({}, {}, {}))", call.text(0), call.text(1), call.text(2)));
  return choose(call);
}

// As with AND, a value that can fail goes into a CASE, which repeats the value before it.
ExprPtr first_present(const Exprs& values) {
  Exprs rest;
  const auto of_rest = [&] {
    const int nullability = std::ranges::all_of(rest, is_nullable) ? Nullable : NeverNull;
    if (rest.size() == 1) return rest[0];
    return sql_call("coalesce", fmt::format("coalesce({})", placeholders(rest.size())), {rest.rbegin(), rest.rend()},
                    values[0]->type, nullability);
  };
  for (auto value = values.rbegin(); value != values.rend(); ++value) {
    if (rest.empty() || !rest.back()->has(plan::CanFail)) {
      rest.push_back(*value);
    } else {
      const ExprPtr later = of_rest();
      rest = {sql_call("coalesce", sharing_first("coalesce($0, CASE WHEN $0 IS NULL THEN $1 END)", {*value, later}),
                       {*value, later}, later->type, (*value)->nullable && later->nullable ? Nullable : NeverNull)};
    }
  }
  return of_rest();
}

ExprPtr coalesce(Call& call) { return first_present(call.unify(call.arguments())); }

ExprPtr null_if(Call& call) {
  const ExprPtr are_equal = call.invoke("=", {call[0], call[1]});
  const DataType type = call.type(0);
  // Unless a cast comes between them, a row function can do without repeating the value.
  if (are_equal->children[0] != call[0] || call[0]->size == 1) {
    return call.sql("CASE WHEN $0 THEN NULL ELSE $1 END", {are_equal, call[0]}, type, Nullable);
  }
  return call.dynamic(
      are_equal->children, type,
      [type](const Row& row) {
        compare(type, row[0], row[1]) == 0 ? row.result.set_null() : row.result.copy(type, row[0]);
      },
      Nullable | SeesNulls);
}

ExprPtr null_if_zero(Call& call) { return call.invoke("nullif", {call[0], integer_literal(0)}); }
ExprPtr zero_if_null(Call& call) { return call.invoke("coalesce", {call[0], integer_literal(0)}); }
ExprPtr if_not_null(Call& call) { return call.invoke("if", {call.invoke("isnotnull", {call[0]}), call[1], call[2]}); }

ExprPtr unless_nan(Call& call) {
  const bool is_float =
      call.type(0).is(TypeId::Float) && (call.type(1).is(TypeId::Float) || call.type(1).is(TypeId::Null));
  const DataType type = is_float ? TypeId::Float : TypeId::Double;
  const Exprs values = call.all_as(type);
  return call.sql(sharing_first("CASE WHEN isnan($0) THEN $1 ELSE $0 END", values), values, type);
}

// Both pass over nulls.
ExprPtr extreme(Call& call) {
  const Exprs values = call.unify(call.arguments(), Widening::Decimals);
  const DataType type = values[0]->type;
  call.require_orderable(type);
  const int nullability = std::ranges::all_of(values, is_nullable) ? Nullable : NeverNull;
  if (!type.is_nested())
    return call.sql(fmt::format("{}({})", call.name(), placeholders(values.size())), values, type, nullability);
  return call.dynamic(
      values, type,
      [type, sign = call.name() == "least" ? -1 : 1](const Row& row) {
        Ref best = row[0];
        for (size_t i = 1; i < row.size(); ++i) {
          if (!row[i].is_null() && (best.is_null() || sign * compare(type, row[i], best) > 0)) best = row[i];
        }
        row.result.copy(type, best);
      },
      nullability | SeesNulls);
}

constexpr Function functions[] = {
    {"when", 2, any_number, when},         {"if", 3, 3, if_else},
    {"coalesce", 1, any_number, coalesce}, {"nvl, ifnull", 2, 2, coalesce},
    {"nvl2", 3, 3, if_not_null},           {"nullif", 2, 2, null_if},
    {"nullifzero", 1, 1, null_if_zero},    {"zeroifnull", 1, 1, zero_if_null},
    {"nanvl", 2, 2, unless_nan},           {"greatest", 2, any_number, extreme},
    {"least", 2, any_number, extreme},
};

}  // namespace

const Family conditional_family{"Conditionals", functions};

}  // namespace firesteel::functions
