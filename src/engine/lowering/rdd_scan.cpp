#include <algorithm>

#include "engine/lowering/lowering.h"
#include "engine/lowering/placed_rows.h"
#include "engine/udf/udf_runner.h"
#include "plan/rdd_rows.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// Nobody knows how long a partition is before it has run, so each gets a range of ordinals of its own.
constexpr int ordinal_bits = 40;

struct WantedColumn {
  size_t position;
  DataType type;
};

// Cuts the tables of one partition into chunks.
struct PartitionScan {
  RddRows::Reader next_table;
  RowRun run;
  std::optional<Table> table;
  size_t used = 0;

  void read(duck::DataChunk& chunk, const std::vector<WantedColumn>& columns, const PlaceColumns& place) {
    while (!table || used == table->rows()) {
      table = next_table();
      used = 0;
      if (!table) return;
    }
    run.count = std::min<size_t>(table->rows() - used, chunk.GetCapacity());
    for (size_t i = 0; i < columns.size(); ++i) {
      const DataType& type = columns[i].type;
      const ColumnView view = result_view(*table, columns[i].position, type);
      fill_vector(chunk, i, type, run.count, [&](ColumnWriter& to) { copy_rows(type, view, used, to, 0, run.count); });
    }
    place.write(chunk, run);
    used += run.count;
    run.ordinal += static_cast<int64_t>(run.count);
    run.index += static_cast<int64_t>(run.count);
  }
};

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const RddScan& scan, const Needs& needs) {
  RowSource source{.rows = static_cast<size_t>(scan.rows->estimate_rows()),
                   .pieces = scan.rows->partitions(),
                   .rows_are_exact = false};
  std::vector<WantedColumn> columns;
  for (const ColumnPtr& column : node.output) {
    const size_t position = std::ranges::find(scan.columns, column->id) - scan.columns.begin();
    columns.push_back({position, column->field.type});
    source.columns.emplace_back(column_name(column->id), column->field.type);
  }
  const PlaceColumns place(source, needs, {.count = static_cast<int64_t>(source.pieces)});
  source.open = [open = scan.rows->start(lowering.query.cancellation()), columns, place](size_t piece) -> PieceReader {
    const RowRun first{.ordinal = static_cast<int64_t>(piece) << ordinal_bits,
                       .partition = static_cast<int32_t>(piece)};
    return [&, rows = std::make_shared<PartitionScan>(open(piece), first)](duck::DataChunk& chunk) {
      rows->read(chunk, columns, place);
    };
  };
  return {lowering.query.add(std::move(source)), place.placement()};
}

}  // namespace firesteel::engine
