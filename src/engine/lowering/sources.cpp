// Ranges and local data.

#include <algorithm>
#include <utility>

#include "engine/duck/vectors.h"
#include "engine/lowering/lowering.h"
#include "engine/lowering/placed_rows.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// How Spark shares out rows: in batches of `batch` rows, as evenly as those allow.
struct Slicing {
  int64_t rows;
  int64_t partitions;
  int64_t batch = 1;
  bool is_adaptive = false;

  Int128 batches() const { return (Int128{rows} + batch - 1) / batch; }
  int64_t start_of(int64_t partition) const { return static_cast<int64_t>(partition * batches() / partitions * batch); }
  int64_t partition_of(int64_t row) const {
    return static_cast<int64_t>(((Int128{row / batch} + 1) * partitions - 1) / batches());
  }
};

using WriteRows = std::function<void(duck::DataChunk& chunk, int64_t first_row, size_t count)>;

Fragment add_source(Lowering& lowering, const Columns& columns, const Slicing& slicing, const Needs& needs,
                    WriteRows write) {
  constexpr int64_t most_pieces = 1'000'000;
  const int64_t piece_rows = std::max(rows_per_piece, slicing.rows / most_pieces);
  RowSource source{.rows = static_cast<size_t>(slicing.rows),
                   .pieces = static_cast<size_t>((Int128{slicing.rows} + piece_rows - 1) / piece_rows)};
  for (const ColumnPtr& column : columns) source.columns.emplace_back(column_name(column->id), column->field.type);
  const PlaceColumns place(source, needs, {.count = slicing.partitions, .is_adaptive = slicing.is_adaptive});
  const bool sees_partitions = needs.partition || needs.index;

  source.open = [=, write = std::move(write)](size_t piece) -> PieceReader {
    const int64_t start = static_cast<int64_t>(piece) * piece_rows;
    return [&, row = start, end = start + std::min(piece_rows, slicing.rows - start)](duck::DataChunk& chunk) mutable {
      if (row == end) return;
      RowRun run{.ordinal = row, .count = std::min<size_t>(end - row, chunk.GetCapacity())};
      if (sees_partitions) {
        run.partition = static_cast<int32_t>(slicing.partition_of(row));
        run.index = row - slicing.start_of(run.partition);
        run.count = std::min<size_t>(run.count, slicing.start_of(run.partition + 1) - row);
      }
      write(chunk, row, run.count);
      place.write(chunk, run);
      row += static_cast<int64_t>(run.count);
    };
  };
  return {lowering.query.add(std::move(source)), place.placement()};
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const Range& range, const Needs& needs) {
  const auto write = [range, has_id = !node.output.empty()](duck::DataChunk& chunk, int64_t first_row, size_t count) {
    if (!has_id) return;
    fill_vector(chunk, 0, TypeId::Long, count, [&](ColumnWriter& to) {
      // Unsigned, as the step past the last value may overflow.
      const auto step = static_cast<uint64_t>(range.step);
      uint64_t value = static_cast<uint64_t>(range.start) + static_cast<uint64_t>(first_row) * step;
      for (uint64_t& cell : std::span(to.cells<uint64_t>(), count)) cell = std::exchange(value, value + step);
    });
  };
  return add_source(lowering, node.output, {range.rows, range.partitions}, needs, write);
}

Fragment lower(Lowering& lowering, const Node& node, const LocalScan& scan, const Needs& needs) {
  const std::vector<ColumnView> all = scan.table->views();
  std::vector<std::pair<DataType, ColumnView>> columns;
  for (const ColumnPtr& column : node.output) {
    columns.emplace_back(column->field.type, all[std::ranges::find(scan.columns, column->id) - scan.columns.begin()]);
  }
  const auto write = [table = scan.table, columns](duck::DataChunk& chunk, int64_t first_row, size_t count) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const auto& [type, view] = columns[i];
      fill_vector(chunk, i, type, count, [&](ColumnWriter& to) { copy_rows(type, view, first_row, to, 0, count); });
    }
  };
  // As SparkContext.parallelize batches a list.
  constexpr int64_t largest_batch = 1024;
  const auto rows = static_cast<int64_t>(scan.table->rows());
  const int64_t partitions = scan.partitions.value_or(1);
  const Slicing slicing{rows, partitions, std::clamp<int64_t>(rows / partitions, 1, largest_batch), !scan.partitions};
  return add_source(lowering, node.output, slicing, needs, write);
}

}  // namespace firesteel::engine
