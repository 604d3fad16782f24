// Operators that order and partition rows.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/aggregate.h"
#include "analyzer/scope.h"
#include "analyzer/window.h"
#include "common/names.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

struct SortKeys {
  Exprs values;
  std::vector<SortDirection> directions;
};

// In SQL, a key may be the position of a column, or ALL.
ast::Exprs sql_sort_keys(const Analysis& analysis, const ast::Exprs& keys, const Columns& columns) {
  ast::Exprs result;
  for (const ast::ExprPtr& key : keys) {
    const auto add_column = [&](size_t index) {
      result.push_back(ast::make(ast::Sorted{sort_direction(key)}, {ast::make(ast::ColumnAt{index})}));
    };
    const ast::ExprPtr value = sort_value(key);
    const auto* literal = value->as<ast::Literal>();
    const auto* column = value->as<ast::Column>();
    if (literal != nullptr && literal->type.is(TypeId::Int)) {
      const int64_t position = literal->value.integer();
      if (position < 1 || position > std::ssize(columns)) {
        throw analysis_error("ORDER_BY_POS_OUT_OF_RANGE",
                             fmt::format("ORDER BY position {} is not in select list (valid range is [1, {}]).",
                                         position, columns.size()));
      }
      add_column(position - 1);
    } else if (keys.size() == 1 && column != nullptr && column->name.size() == 1 &&
               ascii_lower(column->name[0]) == "all" && !analysis.names.find(column->name, columns)) {
      for (size_t i = 0; i < columns.size(); ++i) add_column(i);
    } else {
      result.push_back(key);
    }
  }
  return result;
}

SortKeys resolve_sort_keys(Scope& scope, const ast::Exprs& keys) {
  SortKeys resolved;
  for (const ast::ExprPtr& key : keys) {
    const Operand value = resolve_above_aggregate(scope, sort_value(key));
    reject(value, HasAggregate | HasWindow | HasGenerator, "ORDER BY");
    resolved.values.push_back(functions::sort_key(value));
    resolved.directions.push_back(sort_direction(key));
  }
  return resolved;
}

Operand partition_number(const Analysis& analysis, const Operand& key) {
  if (key.expr->type.is(TypeId::Int))
    return analysis.call("coalesce", {key, analysis.literal(TypeId::Int, {int64_t{0}})});
  throw analysis_error(
      "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
      fmt::format(R"(The id of a partition must be an "INT", but "{}" is a "{}".)", key.text, key.expr->type.sql()));
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::Sort& sort, const PlanPtr& input) {
  Scope scope(analysis, input, Reach::DroppedColumns);
  SortKeys keys =
      resolve_sort_keys(scope, sort.from_sql ? sql_sort_keys(analysis, sort.keys, input->output) : sort.keys);
  return scope.restore_output(same_columns(Sort{keys.directions, sort.global}, scope.input(), keys.values));
}

PlanPtr resolve(Analysis& analysis, const ast::Repartition& repartition, const PlanPtr& input) {
  using Method = Repartition::Method;
  if (repartition.count && *repartition.count <= 0) {
    throw Error(ErrorKind::IllegalArgument, "",
                fmt::format("requirement failed: Number of partitions ({}) must be positive.", *repartition.count));
  }
  if (repartition.keys.empty()) {
    return same_columns(Repartition{repartition.shuffle ? Method::Even : Method::Merge, repartition.count}, input);
  }
  Scope scope(analysis, input, Reach::DroppedColumns);
  if (std::ranges::any_of(repartition.keys,
                          [](const ast::ExprPtr& key) { return key->as<ast::Sorted>() != nullptr; })) {
    SortKeys keys = resolve_sort_keys(scope, repartition.keys);
    const Repartition ranges{Method::Ranges, repartition.count, keys.directions};
    return scope.restore_output(same_columns(ranges, scope.input(), keys.values));
  }
  const std::vector<Operand> keys = scope.resolve_all(repartition.keys);
  const Operand hash = repartition.by_id ? partition_number(analysis, keys.at(0)) : analysis.call("hash", keys);
  reject(hash, HasAggregate | HasWindow | HasGenerator, "DISTRIBUTE BY");
  return scope.restore_output(same_columns(Repartition{Method::Hash, repartition.count}, scope.input(), {hash.expr}));
}

PlanPtr resolve(Analysis& analysis, const ast::Hint& hint, const PlanPtr& input) {
  const std::string name = ascii_lower(hint.name);
  const bool by_range = name == "repartition_by_range";
  // The other hints choose between ways to the same answer, and Spark passes over those that it does not know.
  if (name != "coalesce" && name != "repartition" && !by_range) return input;
  ast::Repartition repartition{.shuffle = name != "coalesce"};
  for (ast::ExprPtr parameter : hint.parameters) {
    const auto* literal = parameter->as<ast::Literal>();
    if (literal != nullptr && literal->type.is_integral() && !literal->value.is_null()) {
      repartition.count = literal->value.integer();
      continue;
    }
    if (literal != nullptr && literal->type.is(TypeId::String))
      parameter = ast::make(ast::Column{{literal->value.text()}});
    repartition.keys.push_back(by_range ? ast::make(ast::Sorted{}, {parameter}) : parameter);
  }
  return resolve(analysis, repartition, input);
}

}  // namespace firesteel::analyzer
