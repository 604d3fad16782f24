#include "engine/lowering/placed_rows.h"

#include <algorithm>
#include <numeric>

#include "engine/duck/vectors.h"

namespace firesteel::engine {

std::vector<BufferedRun> buffer_runs(Query& query, const Fragment& fragment, Texts columns, std::vector<DataType> types,
                                     size_t most_rows) {
  const std::optional<plan::ColumnId>& partition = fragment.placement.partitions.column;
  columns.push_back(partition ? column_name(*partition) : "0::INTEGER");
  types.emplace_back(TypeId::Int);
  std::vector<BufferedRun> runs;
  RowRun next{};
  read_runs(query, final_select(fragment, columns), types, 1, most_rows, [&](const Value::List& key, RowBuffer rows) {
    const auto id = static_cast<int32_t>(key[0].integer());
    if (id != next.partition) next = {.ordinal = next.ordinal, .partition = id};
    const auto count = static_cast<int64_t>(rows.rows());
    runs.push_back({next, std::move(rows)});
    next.ordinal += count;
    next.index += count;
  });
  return runs;
}

PieceReader PlaceColumns::reader(const RowRun& run, std::function<size_t(duck::DataChunk&)> read) const {
  return [this, next = run, read = std::move(read)](duck::DataChunk& chunk) mutable {
    next.count = read(chunk);
    if (next.count > 0) write(chunk, next);
    next.ordinal += static_cast<int64_t>(next.count);
    next.index += static_cast<int64_t>(next.count);
  };
}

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
