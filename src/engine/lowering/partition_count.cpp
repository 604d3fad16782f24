#include "engine/lowering/partition_count.h"

#include <algorithm>

#include "plan/python_map.h"

namespace firesteel::engine {
namespace {

using namespace plan;

bool runs_python(const Node& node) {
  return node.is<MapPartitions>() ||
         std::ranges::any_of(node.exprs, [](const ExprPtr& expr) { return expr->has(HasUdf); }) ||
         std::ranges::any_of(node.inputs, [](const PlanPtr& input) { return runs_python(*input); });
}

bool keeps_partitions(const Node& node) {
  if (const auto* python = node.as<MapPartitions>()) return !python->map->keys;
  if (const auto* sort = node.as<Sort>()) return !sort->global;
  return node.is<Project>() || node.is<Filter>() || node.is<EvalUdfs>() || node.is<Generate>();
}

}  // namespace

// Lowering runs what lies below a Python stage, and so is left to the parts of the plan that have none.
std::optional<int64_t> count_partitions(Lowering& lowering, const Node& node) {
  if (keeps_partitions(node)) return count_partitions(lowering, *node.input());
  if (!runs_python(node)) {
    const Partitioning partitions = lowering.lower(node, {}).placement.partitions;
    return partitions.is_adaptive ? std::nullopt : std::optional(partitions.count);
  }
  if (const auto* repartition = node.as<Repartition>()) {
    if (repartition->method != Repartition::Method::Merge) return count_after_shuffle(lowering, node);
    if (repartition->count == 1) return 1;
    const std::optional<int64_t> before = count_partitions(lowering, *node.input());
    return std::min(before, repartition->count);
  }
  const auto* combined = node.as<SetOperation>();
  if (combined == nullptr || combined->op != SetOperator::Union) return std::nullopt;
  int64_t total = 0;
  for (const PlanPtr& input : node.inputs) {
    const std::optional<int64_t> count = count_partitions(lowering, *input);
    if (!count) return std::nullopt;
    total += *count;
  }
  return total;
}

int64_t count_after_shuffle(const Lowering& lowering, const Node& repartition) {
  return repartition.as<Repartition>()->count.value_or(
      estimate_rows(repartition) <= few_rows ? 1 : lowering.settings.default_parallelism());
}

bool keeps_keys_together(const Node& node) {
  if (const auto* scan = node.as<CacheScan>()) return !scan->source || keeps_keys_together(*scan->source);
  return keeps_partitions(node) ? keeps_keys_together(*node.input()) : node.is<Sort>() || node.is<Window>();
}

}  // namespace firesteel::engine
