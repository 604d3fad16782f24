// Functions that take a lambda. DuckDB runs its body on all the elements of a vector at once.

#include <fmt/core.h>

#include <algorithm>

#include "functions/library/collections.h"
#include "functions/registry.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

// The body of `lambda` with `values` in the place of its parameters.
ExprPtr body_on(const ExprPtr& lambda, const Exprs& values) {
  const auto& parameters = lambda->as<plan::Lambda>()->parameters;
  return plan::rewrite(lambda->children[0], [&](const ExprPtr& part) -> ExprPtr {
    if (!part->has(plan::HasColumn)) return part;
    const auto* column = part->as<plan::ColumnRef>();
    const auto found = column != nullptr ? std::ranges::find(parameters, column->id) : parameters.end();
    return found != parameters.end() ? retype(values[found - parameters.begin()], part->type, part->nullable) : nullptr;
  });
}

ExprPtr variable(const Field& field) { return plan::column_ref(plan::new_column_id(), field.type, field.nullable); }

ExprPtr make_lambda(const Exprs& variables, const ExprPtr& body) {
  plan::Lambda lambda;
  for (const ExprPtr& parameter : variables) lambda.parameters.push_back(parameter->as<plan::ColumnRef>()->id);
  return plan::make_expr(std::move(lambda), {body}, body->type, body->nullable);
}

// The call's last argument, on these values.
ExprPtr call_lambda(Call& call, const Exprs& values, size_t required) {
  std::vector<Field> parameters;
  for (const ExprPtr& value : values) parameters.push_back({"", value->type, value->nullable});
  return body_on(call.lambda(call.size() - 1, std::move(parameters), required), values);
}

ExprPtr as_condition(const Call& call, const ExprPtr& body) {
  if (!body->type.is(TypeId::Boolean) && !body->type.is(TypeId::Null)) throw call.wrong_type(1, R"("BOOLEAN")");
  return call.cast(body, TypeId::Boolean);
}

ExprPtr field_of(const Call& call, const ExprPtr& item, size_t index) {
  return extract({item}, {text_literal(item->type.fields()[index].name)}, call.context()).expr;
}

ExprPtr map_elements(const ExprPtr& array, const Exprs& variables, const ExprPtr& body) {
  return sql_call("transform", "list_transform($0, $1)", {array, make_lambda(variables, body)},
                  DataType::array(body->type, body->nullable), array->nullable ? Nullable : NeverNull);
}

ExprPtr keep_elements(const ExprPtr& array, const Exprs& variables, const ExprPtr& condition) {
  return sql_call("filter", "list_filter($0, $1)", {array, make_lambda(variables, condition)}, array->type,
                  array->nullable ? Nullable : NeverNull);
}

ExprPtr transform_or_filter(Call& call) {
  Exprs variables = {variable(call.array(0)->type.element()), variable({"", TypeId::Long, false})};
  const ExprPtr from_zero = sql_call("element_index", "CAST($0 - 1 AS $T)", {variables[1]}, TypeId::Int);
  const ExprPtr body = call_lambda(call, {variables[0], from_zero}, 1);
  variables.resize(call.source().arguments[1].lambda_parameters);
  return call.name() == "filter" ? keep_elements(call[0], variables, as_condition(call, body))
                                 : map_elements(call[0], variables, body);
}

ExprPtr exists_or_forall(Call& call) {
  const ExprPtr element = variable(call.array(0)->type.element());
  const ExprPtr condition = as_condition(call, call_lambda(call, {element}, 1));
  const auto decided_by = [&](bool decisive, const ExprPtr& tests) {
    const ExprPtr found = call.invoke("array_contains", {tests, boolean_literal(decisive)});
    return decisive ? found : call.invoke("not", {found});
  };
  const bool is_exists = call.name() == "exists";
  if (!condition->has(plan::CanFail)) return decided_by(is_exists, map_elements(call[0], {element}, condition));
  // Spark stops at the first element that decides, so the later ones must not fail.
  const ExprPtr so_far = variable({"", TypeId::Boolean, condition->nullable});
  const ExprPtr step = make_lambda({so_far, element}, call.invoke(is_exists ? "or" : "and", {so_far, condition}));
  return call.sql("list_reduce($0, $1, $2)", {call[0], step, boolean_literal(!is_exists)}, TypeId::Boolean);
}

ExprPtr aggregate(Call& call) {
  const DataType state = call.type(1).as_nullable();
  const Exprs variables = {variable({"", state, true}), variable(call.array(0)->type.element())};
  const ExprPtr merged = body_on(call.lambda(2, {{"", state, true}, call.type(0).element()}, 2), variables);
  if (!merged->type.same_shape(state)) throw call.wrong_type(2, quoted_type(call.type(1)));
  ExprPtr folded =
      call.sql("list_reduce($0, $1, $2)", {call[0], make_lambda(variables, merged), call[1]}, state, Nullable);
  if (call.size() == 3) {
    call.set_text(call.text().substr(0, call.text().size() - 1) +
                  ", lambdafunction(namedlambdavariable(), namedlambdavariable()))");
    return folded;
  }
  const ExprPtr finished = call_lambda(call, {variables[0]}, 1);
  return call.sql("CASE WHEN $0 IS NOT NULL THEN list_transform([$1], $2)[1] END",
                  {call[0], folded, make_lambda({variables[0]}, finished)}, finished->type,
                  call[0]->nullable || finished->nullable ? Nullable : NeverNull);
}

ExprPtr zip_with(Call& call) {
  const auto unnamed = [&](size_t index) { return Argument{{call.array(index), call.text(index)}}; };
  const ExprPtr pairs = bind({"arrays_zip", {unnamed(0), unnamed(1)}}, call.context()).expr;
  const ExprPtr pair = variable(pairs->type.element());
  return map_elements(pairs, {pair}, call_lambda(call, {field_of(call, pair, 0), field_of(call, pair, 1)}, 2));
}

ExprPtr over_entries(Call& call) {
  const ExprPtr entries = call.invoke("map_entries", {call.map(0)});
  const ExprPtr entry = variable(entries->type.element());
  Exprs sides = {field_of(call, entry, 0), field_of(call, entry, 1)};
  const ExprPtr body = call_lambda(call, sides, 2);
  if (call.name() == "map_filter")
    return call.invoke("map_from_entries", {keep_elements(entries, {entry}, as_condition(call, body))});
  sides[call.name() == "transform_keys" ? 0 : 1] = body;
  return call.invoke("map_from_entries", {map_elements(entries, {entry}, call.invoke("struct", sides))});
}

ExprPtr map_zip_with(Call& call) {
  const ExprPtr keys =
      call.invoke("array_union", {call.invoke("map_keys", {call.map(0)}), call.invoke("map_keys", {call.map(1)})});
  const ExprPtr key = variable({"", keys->type.element().type, false});
  const ExprPtr value =
      call_lambda(call, {key, call.invoke("element_at", {call[0], key}), call.invoke("element_at", {call[1], key})}, 3);
  return call.invoke("map_from_entries", {map_elements(keys, {key}, call.invoke("struct", {key, value}))});
}

// Whether element `y` goes before element `x`. Like Java's sort, it asks only whether the later is less than the
// earlier.
ExprPtr goes_before(Call& call, const Exprs& y, const Exprs& x) {
  const ExprPtr is_earlier = call.invoke("<", {y[1], x[1]});
  const ExprPtr order =
      call_lambda(call, {call.invoke("if", {is_earlier, x[0], y[0]}), call.invoke("if", {is_earlier, y[0], x[0]})}, 2);
  if (!order->type.is(TypeId::Int)) {
    throw call.mismatch("UNEXPECTED_RETURN_TYPE",
                        fmt::format(R"(The `lambdafunction` requires return "INT" type, but the actual is {} type.)",
                                    quoted_type(order->type)));
  }
  const ExprPtr swaps = call.dynamic(
      {order}, TypeId::Boolean,
      [](const Row& row) {
        if (row[0].is_null())
          throw Error(
              ErrorKind::Execution, "COMPARATOR_RETURNS_NULL",
              "The comparator has returned a NULL. It should return a negative number, zero or a positive number.");
        row.result.set(row[0].as<int32_t>() < 0);
      },
      SeesNulls | NeverNull | MayFail);
  return call.sql("CASE WHEN $0 = $1 THEN false ELSE $2 <> $3 END", {x[1], y[1], is_earlier, swaps}, TypeId::Boolean);
}

ExprPtr within_sort_limit(Call& call, const ExprPtr& array) {
  static constexpr size_t most = 10'000;
  return call.dynamic(
      {array}, array->type,
      [type = array->type](const Row& row) {
        if (row[0].elements().size > most)
          throw Error(ErrorKind::Runtime, "FIRESTEEL_LIMIT",
                      fmt::format("array_sort with a comparator takes at most {} elements.", most));
        row.result.copy(type, row[0]);
      },
      MayFail);
}

ExprPtr str_to_map(Call& call) {
  call.set_default(1, text_literal(","));
  call.set_default(2, text_literal(":"));
  const ExprPtr pairs = call.invoke("split", {call.as(0, TypeId::String), call[1]});
  const ExprPtr pair = variable(pairs->type.element());
  const ExprPtr halves = call.invoke("split", {pair, call[2], integer_literal(2)});
  const ExprPtr entry = call.invoke(
      "struct", {call.invoke("get", {halves, integer_literal(0)}), call.invoke("get", {halves, integer_literal(1)})});
  return call.invoke("map_from_entries", {map_elements(pairs, {pair}, entry)});
}

constexpr Function functions[] = {
    {"transform", 2, 2, transform_or_filter}, {"filter", 2, 2, transform_or_filter},
    {"exists", 2, 2, exists_or_forall},       {"forall", 2, 2, exists_or_forall},
    {"aggregate, reduce", 3, 4, aggregate},   {"zip_with", 3, 3, zip_with},
    {"map_filter", 2, 2, over_entries},       {"transform_keys", 2, 2, over_entries},
    {"transform_values", 2, 2, over_entries}, {"map_zip_with", 3, 3, map_zip_with},
    {"str_to_map", 1, 3, str_to_map},
};

}  // namespace

const Family lambda_family{"Functions over each element", functions};

// A lambda runs only on whole vectors, so each element is compared with all others to find its rank.
ExprPtr sort_by_comparator(Call& call) {
  const DataType type = call.array(0)->type;
  const ExprPtr array = variable({"", type, call[0]->nullable});
  const auto element_and_index = [&] { return Exprs{variable(type.element()), variable({"", TypeId::Long, false})}; };
  const Exprs x = element_and_index();
  const Exprs y = element_and_index();
  const ExprPtr ranks =
      map_elements(array, x, call.invoke("array_size", {keep_elements(array, y, goes_before(call, y, x))}));
  const ExprPtr sorted = call.dynamic({array, ranks}, type, [type](const Row& row) {
    std::vector<std::pair<int32_t, size_t>> order;
    for (const Ref rank : row[1].elements()) order.emplace_back(rank.as<int32_t>(), order.size());
    std::ranges::sort(order);
    Slot next = row.result.make_list(order.size());
    for (const auto& [rank, index] : order) (next++).copy(type.element().type, row[0].elements()[index]);
  });
  return call.sql("list_transform([$0], $1)[1]", {within_sort_limit(call, call[0]), make_lambda({array}, sorted)},
                  type);
}

}  // namespace firesteel::functions
