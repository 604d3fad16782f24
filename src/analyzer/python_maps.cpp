// mapInPandas, applyInPandas, cogroup and their Arrow forms.

#include <fmt/core.h>

#include "analyzer/aggregate.h"
#include "analyzer/python_functions.h"
#include "analyzer/scope.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

struct Grouped {
  PlanPtr rows;
  Columns columns;  // those that the function sees
  std::vector<Operand> keys;
};

Grouped resolve_keys(Analysis& analysis, const ast::RelationPtr& relation, const ast::Exprs& keys) {
  const PlanPtr input = analysis.relation(relation);
  Scope scope(analysis, input);
  std::vector<Operand> values = scope.resolve_all(keys);
  for (const Operand& key : values) reject(key, HasAggregate | HasWindow | HasGenerator, "GROUP BY");
  return {scope.input(), input->output, std::move(values)};
}

// The keys, whether this is the right side, and then the columns of both sides, of which the other's are null.
PlanPtr padded(const Analysis& analysis, const std::vector<Grouped>& sides, size_t side) {
  std::vector<SelectItem> items;
  for (const Operand& key : sides[side].keys) items.push_back(aliased(key, "key"));
  items.push_back(aliased(analysis.literal(TypeId::Boolean, {side == 1}), "is_right"));
  for (size_t owner = 0; owner < sides.size(); ++owner) {
    for (const ColumnPtr& column : sides[owner].columns)
      items.push_back(aliased({owner == side ? column->ref : literal(column->field.type, {})}, column->field.name));
  }
  return project(sides[side].rows, std::move(items));
}

// A pair of groups is one group of a union, with the left side's rows first.
PlanPtr cogroup(Analysis& analysis, const PythonFunctionPtr& function, const std::vector<Grouped>& sides) {
  const size_t keys = sides[0].keys.size();
  if (keys != sides[1].keys.size()) {
    throw Error(
        ErrorKind::IllegalArgument, "",
        fmt::format("requirement failed: Cogroup keys must have same size: {} != {}", keys, sides[1].keys.size()));
  }
  const PlanPtr both = resolve(analysis, ast::SetOperation{SetOperator::Union, true}, padded(analysis, sides, 0),
                               padded(analysis, sides, 1));
  PythonMap map{.function = function,
                .keys = keys,
                .order = {SortDirection()},
                .arguments = {both->output[keys]->field},
                .details = {{"left_columns", std::to_string(sides[0].columns.size())}}};
  for (const Grouped& side : sides) {
    for (const ColumnPtr& column : side.columns) map.arguments.push_back(column->field);
  }
  Exprs exprs;
  for (size_t i = 0; i < keys; ++i) exprs.push_back(grouping_key(operand_of(both->output[i])));
  exprs.push_back(both->output[keys]->ref);
  for (size_t i = keys; i < both->output.size(); ++i) exprs.push_back(both->output[i]->ref);
  return map_in_python(std::move(map), both, std::move(exprs));
}

}  // namespace

PlanPtr map_in_python(PythonMap map, const PlanPtr& input, Exprs exprs) {
  Columns columns;
  for (const Field& field : map.function->return_type.fields()) columns.push_back(make_column(new_column_id(), field));
  const MapPartitions kind{std::make_shared<const PythonMap>(std::move(map))};
  return make_node({kind, {input}, std::move(exprs), columns, columns});
}

PlanPtr resolve(Analysis& analysis, const ast::MapInPython& map, const std::vector<ast::RelationPtr>& inputs) {
  std::vector<Grouped> sides;
  for (size_t i = 0; i < inputs.size(); ++i)
    sides.push_back(resolve_keys(analysis, inputs[i], map.keys.empty() ? ast::Exprs() : map.keys[i]));
  if (sides.size() == 2) return cogroup(analysis, map.function, sides);

  const Grouped& input = sides.front();
  Exprs exprs;
  for (const Operand& key : input.keys) exprs.push_back(grouping_key(key));
  for (const ColumnPtr& column : input.columns) exprs.push_back(column->ref);
  const auto keys = map.keys.empty() ? std::nullopt : std::optional(input.keys.size());
  return map_in_python({.function = map.function, .keys = keys, .arguments = fields_of(input.columns)}, input.rows,
                       std::move(exprs));
}

}  // namespace firesteel::analyzer
