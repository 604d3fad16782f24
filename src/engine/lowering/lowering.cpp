#include "engine/lowering/lowering.h"

#include <algorithm>

#include "engine/cached_rows.h"
#include "engine/insight/recording.h"
#include "plan/file_set.h"
#include "plan/rdd_rows.h"

namespace firesteel::engine {

Fragment Lowering::lower(const plan::Node& node, const Needs& needs) {
  query.cancellation().throw_if_cancelled();
  const recorded::OperatorScope scope(node);
  return scope.result(std::visit([&](const auto& kind) { return engine::lower(*this, node, kind, needs); }, node.kind),
                      needs);
}

Fragment Lowering::keep(const Fragment& rows, const plan::Columns& columns) {
  Fragment kept{query.keep(SelectList().pass(columns).pass(rows.placement).from(rows.from)), rows.placement};
  kept.placement.order.arrives = rows.placement.order.keys.empty();
  return kept;
}

bool Lowering::surely_fits_in_memory(const plan::Node& node) {
  constexpr double generous_row_size = 256;
  const double rows = estimate_rows(node);
  return rows <= few_rows || rows * generous_row_size < static_cast<double>(query.memory_limit());
}

std::string Lowering::statement(const plan::Node& plan) {
  Texts columns;
  for (const plan::ColumnPtr& column : plan.output) columns.push_back(column_name(column->id));
  Fragment rows = lower(plan, {.order = true});
  drop_arbitrary_order(rows.placement);
  return final_select(rows, columns);
}

Placement by_keys(const plan::Node& node, const Needs& needs, std::span<const plan::ColumnPtr> keys) {
  Placement placement = Placement::shuffled();
  if (!needs.order || keys.empty()) return placement;
  placement.order = {.arrives = false, .is_arbitrary = estimate_rows(node) > few_rows};
  for (const plan::ColumnPtr& key : keys) placement.order.keys.push_back({key->id});
  return placement;
}

bool ends_in_repartition(const plan::Node& node) {
  using namespace plan;
  if (const auto* scan = node.as<CacheScan>()) {
    const CachedRows::ContentsPtr contents = scan->rows->contents();
    return contents ? contents->ends_in_repartition : ends_in_repartition(*scan->source);
  }
  if (const auto* repartition = node.as<Repartition>()) return repartition->count.has_value();
  const bool keeps_partitions = node.is<Project>() || node.is<Filter>() || node.is<EvalUdfs>() || node.is<Generate>() ||
                                (node.is<Sort>() && !node.as<Sort>()->global);
  return keeps_partitions && ends_in_repartition(*node.input());
}

double estimate_rows(const plan::Node& node) {
  if (const auto* range = node.as<plan::Range>()) return static_cast<double>(range->rows);
  if (const auto* scan = node.as<plan::LocalScan>()) return static_cast<double>(scan->table->rows());
  if (const auto* scan = node.as<plan::RddScan>()) return scan->rows->estimate_rows();
  if (const auto* scan = node.as<plan::CacheScan>(); scan != nullptr && scan->rows) {
    const plan::CachedRows::ContentsPtr contents = scan->rows->contents();
    return contents ? static_cast<double>(contents->rows) : estimate_rows(*scan->source);
  }
  double rows = 0;
  if (const auto* scan = node.as<plan::FileScan>()) {
    constexpr double bytes_per_row = 16;
    for (const plan::DataFile& file : scan->files->files) rows += static_cast<double>(file.size) / bytes_per_row;
  }
  for (const plan::PlanPtr& input : node.inputs) rows += estimate_rows(*input);
  const auto* limit = node.as<plan::Limit>();
  return limit != nullptr && limit->count ? std::min(rows, static_cast<double>(*limit->count)) : rows;
}

}  // namespace firesteel::engine
