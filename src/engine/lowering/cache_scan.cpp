#include <algorithm>

#include "engine/cached_rows.h"
#include "engine/lowering/lowering.h"
#include "engine/udf/udf_runner.h"
#include "workers/ledger.h"
#include "workers/worker_pool.h"

namespace firesteel::engine {
namespace {

using namespace plan;

CachedRows::Contents compute(Lowering& lowering, const Node& source) {
  // The rows stay, whatever becomes of the query, and so must what their UDFs add to accumulators.
  workers::Ledger::Entry updates(lowering.udfs.workers().ledger(), lowering.query.cancellation());
  const Fragment rows = lowering.lower(source, {.order = true, .partition = true});
  Texts columns;
  std::vector<DataType> types;
  for (const ColumnPtr& column : source.output) {
    columns.push_back(column_name(column->id));
    types.push_back(column->field.type);
  }
  CachedRows::Contents contents{buffer_runs(lowering.query, rows, columns, types, rows_per_piece), rows.placement};
  for (const BufferedRun& run : contents.runs) contents.rows += run.rows.rows();
  contents.ends_in_repartition = ends_in_repartition(source);
  updates.commit();
  return contents;
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const CacheScan& scan, const Needs& needs) {
  const CachedRows::ContentsPtr contents =
      scan.rows->fill([&] { return compute(lowering, *scan.source); }, lowering.query.cancellation());
  RowSource source{.rows = contents->rows, .pieces = contents->runs.size()};
  std::vector<size_t> positions;
  for (const ColumnPtr& column : node.output) {
    positions.push_back(std::ranges::find(scan.columns, column->id) - scan.columns.begin());
    source.columns.emplace_back(column_name(column->id), column->field.type);
  }
  const PlaceColumns place(source, needs, contents->placement.partitions);
  source.open = [contents, positions, place](size_t piece) -> PieceReader {
    const BufferedRun& run = contents->runs[piece];
    return place.reader(
        run.place,
        [&positions, cursor = std::make_shared<RowBuffer::Cursor>(run.rows)](duck::DataChunk& chunk) -> size_t {
          if (!cursor->next()) return 0;
          for (size_t i = 0; i < positions.size(); ++i)
            chunk.GetVector(i).Reference(cursor->chunk().GetVector(positions[i]));
          return cursor->chunk().GetRowCount();
        });
  };
  Placement placement = place.placement();
  placement.order.was_asked_for = contents->placement.order.was_asked_for;
  return {lowering.query.add(std::move(source)), placement};
}

Fragment lower(Lowering& /*lowering*/, const Node& /*node*/, const Recursion& /*recursion*/, const Needs& /*needs*/) {
  throw unsupported("WITH RECURSIVE");
}

}  // namespace firesteel::engine
