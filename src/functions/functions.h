#pragma once

// Spark's functions, operators and casts: their type rules, their names in a schema, and how they are computed.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/ast_expression.h"
#include "plan/expression.h"
#include "plan/settings.h"

namespace firesteel::functions {

// A resolved expression, with the text that Spark would name its column by.
struct Operand {
  plan::ExprPtr expr;
  std::string text;                 // "(price * 2)"
  std::optional<std::string> name;  // of a column, field or alias: what struct() calls the field
};

struct Argument : Operand {
  // Set instead of `expr` for a lambda. Given the types and nullability of its parameters, resolves it to a
  // plan::Lambda.
  std::function<Operand(const std::vector<Field>& parameters)> lambda;
  size_t lambda_parameters = 0;
  std::string keyword;  // for `name => value`
};

struct FunctionCall {
  std::string name;
  std::vector<Argument> arguments;
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  std::vector<std::pair<Operand, plan::SortDirection>> within_group;
};

struct Context {
  const plan::Settings& settings;
};

// Checks and coerces the arguments. An aggregate or window function may come back as scalar calls over several
// plan::AggregateCall; the analyzer gives each of them the filter and the window.
// Throws Spark's error for an unknown name, and unsupported() for a function of Spark's that is not built.
Operand bind(const FunctionCall& call, const Context& context);

bool is_aggregate(std::string_view name);

struct FunctionFamily {
  std::string_view title;
  std::vector<std::string_view> names;
};

// Every name that `bind` takes.
std::vector<FunctionFamily> list_functions();

Operand literal(const DataType& type, const Value& value, const Context& context);
// The cast that the user asked for.
Operand explicit_cast(const Operand& value, const DataType& type, plan::CastMode mode, const Context& context);
// A cast that the analyzer adds. It changes nothing but the declared type where the shapes are the same.
plan::ExprPtr implicit_cast(const plan::ExprPtr& value, const DataType& type, const Context& context);
// The type in which values of both meet in a UNION or a CASE.
std::optional<DataType> wider_type(const DataType& a, const DataType& b, const Context& context);

// base.field, base[index] and base[key]
Operand extract(const Operand& base, const Operand& key, const Context& context);
// withField, or dropFields when there is no value.
Operand update_field(const Operand& base, const ast::Name& field, const std::optional<Operand>& value,
                     const Context& context);

// Logical AND that does not run `b` where that could fail and `a` is false.
plan::ExprPtr conjunction(const plan::ExprPtr& a, const plan::ExprPtr& b);
// Makes -0.0 into 0.0, at any depth, as Spark does to the keys of a group. Other types pass unchanged.
plan::ExprPtr normalize_key(const plan::ExprPtr& key);
// A key by which DuckDB sorts as Spark sorts `key`. Most types pass unchanged. Refuses a type without an order.
plan::ExprPtr sort_key(const Operand& key);

}  // namespace firesteel::functions
