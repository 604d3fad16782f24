#include "engine/lowering/placed_rows.h"

#include <algorithm>
#include <numeric>

#include "engine/duck/vectors.h"

namespace firesteel::engine {

PlaceColumns::PlaceColumns(RowSource& source, const Needs& needs, const Partitioning& partitions)
    : first_column_(source.columns.size()), placement_{.partitions = {partitions.count, {}, partitions.is_adaptive}} {
  const auto add = [&](TypeId type) {
    const plan::ColumnId id = plan::new_column_id();
    source.columns.emplace_back(column_name(id), type);
    return id;
  };
  if (needs.order || source.columns.empty())
    placement_.order.keys = {{.column = add(TypeId::Long), .is_ordinal = true}};
  if (needs.index && !partitions.is_adaptive) placement_.index = add(TypeId::Long);
  if (needs.partition && partitions.count > 1) placement_.partitions.column = add(TypeId::Int);
}

void PlaceColumns::write(duck::DataChunk& chunk, const RowRun& run) const {
  size_t column = first_column_;
  const auto count_from = [&](int64_t first) {
    fill_vector(chunk, column++, TypeId::Long, run.count,
                [&](ColumnWriter& to) { std::iota(to.cells<int64_t>(), to.cells<int64_t>() + run.count, first); });
  };
  if (!placement_.order.keys.empty()) count_from(run.ordinal);
  if (placement_.index) count_from(run.index);
  if (!placement_.partitions.column) return;
  fill_vector(chunk, column, TypeId::Int, run.count,
              [&](ColumnWriter& to) { std::fill_n(to.cells<int32_t>(), run.count, run.partition); });
}

}  // namespace firesteel::engine
