#include "engine/lowering/stage_builder.h"
#include "plan/python_map.h"

namespace firesteel::engine {

using namespace plan;

Fragment lower(Lowering& lowering, const Node& node, const MapPartitions& partitions, const Needs& needs) {
  const PythonMap& map = *partitions.map;
  const std::span exprs(node.exprs);
  StageBuilder stage(lowering, node.input(), node.exprs, needs);
  if (map.keys) stage.group_by(exprs.first(*map.keys + map.order.size()), map.order);

  workers::UdfInvocation invocation{.chain = {map.function}, .keywords = map.keywords};
  const auto arguments = exprs.last(map.arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    invocation.argument_columns.push_back(stage.send(*arguments[i], map.arguments[i]));
  stage.task().invocations = {std::move(invocation)};
  stage.task().details = map.details;

  Columns results = node.defined;
  if (!has_shape(*map.function, FunctionShape::Table)) {
    for (const ExprPtr& key : exprs.first(map.keys.value_or(0))) stage.send_companion(*key);
    return stage.finish(results);
  }
  ColumnSet present = ids_of(results);
  for (const ColumnPtr& column : node.output) {
    if (!present.insert(column->id).second) continue;
    stage.send_companion(*column->ref);
    results.push_back(column);
  }
  return stage.finish(results);
}

}  // namespace firesteel::engine
