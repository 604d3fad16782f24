#include "analyzer/by_name.h"

#include <fmt/format.h>

#include <algorithm>

namespace firesteel::analyzer {
namespace {

using namespace plan;

bool names_agree(const DataType& a, const DataType& b) {
  return a.id() != b.id() || std::ranges::equal(a.fields(), b.fields(), [](const Field& x, const Field& y) {
           return x.name == y.name && names_agree(x.type, y.type);
         });
}

Operand match_elements(const Analysis& analysis, const Operand& array, const DataType& model, FieldMatching matching) {
  functions::Argument each;
  each.lambda_parameters = 1;
  each.lambda = [&](const std::vector<Field>& parameters) -> Operand {
    const ColumnPtr element = make_column(new_column_id(), parameters.at(0));
    const ExprPtr body = match_fields(analysis, {element->ref}, model.element().type, matching).expr;
    return {make_expr(Lambda{{element->id}}, {body}, body->type, body->nullable)};
  };
  return functions::bind({.name = "transform", .arguments = {{array}, each}}, analysis.context);
}

Operand match_struct(const Analysis& analysis, const Operand& value, const DataType& model, FieldMatching matching) {
  const auto has = [&](const DataType& type, const std::string& name) {
    return std::ranges::any_of(type.fields(),
                               [&](const Field& field) { return analysis.names.match(field.name, name); });
  };
  const DataType& own = value.expr->type;
  std::vector<Operand> arguments;
  const auto add = [&](const Field& field) {
    const Operand name = analysis.literal(TypeId::String, {field.name});
    arguments.push_back(name);
    if (has(own, field.name)) {
      arguments.push_back(
          match_fields(analysis, functions::extract(value, name, analysis.context), field.type, matching));
    } else if (matching.fills) {
      arguments.push_back(analysis.literal(field.type, {}));
    } else {
      throw analysis_error("FIELD_NOT_FOUND", fmt::format("No such struct field {} in {}.", quoted({field.name}),
                                                          fmt::join(names_of(own.fields()), ", ")));
    }
  };
  std::ranges::for_each(model.fields(), add);
  for (const Field& field : own.fields()) {
    if (matching.keeps_extra && !has(model, field.name)) add(field);
  }
  const Operand matched = analysis.call("named_struct", arguments);
  return value.expr->nullable ? analysis.call("when", {analysis.call("isnotnull", {value}), matched}) : matched;
}

}  // namespace

Operand match_fields(const Analysis& analysis, const Operand& value, const DataType& model, FieldMatching matching) {
  const DataType& type = value.expr->type;
  if (names_agree(type, model)) return value;
  if (type.is(TypeId::Map)) throw unsupported("matching the fields of structs inside a map by name");
  return type.is(TypeId::Array) ? match_elements(analysis, value, model, matching)
                                : match_struct(analysis, value, model, matching);
}

}  // namespace firesteel::analyzer
