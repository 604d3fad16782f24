#include <algorithm>

#include "engine/cache.h"
#include "engine/lowering/lowering.h"

namespace firesteel::engine {
namespace {

using namespace plan;

std::shared_ptr<const CachedRows::Contents> contents_of(Lowering& lowering, const CacheScan& scan) {
  const std::scoped_lock lock(scan.rows->mutex);
  if (scan.rows->contents) return scan.rows->contents;
  const Fragment rows = lowering.lower(*scan.source, {.order = true, .partition = true});
  Texts columns;
  std::vector<DataType> types;
  for (const ColumnPtr& column : scan.source->output) {
    columns.push_back(column_name(column->id));
    types.push_back(column->field.type);
  }
  return scan.rows->contents = std::make_shared<const CachedRows::Contents>(
             CachedRows::Contents{buffer_runs(lowering.query, rows, columns, types, rows_per_piece), rows.placement});
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const CacheScan& scan, const Needs& needs) {
  const std::shared_ptr<const CachedRows::Contents> contents = contents_of(lowering, scan);
  RowSource source{.pieces = contents->runs.size()};
  for (const BufferedRun& run : contents->runs) source.rows += run.rows.rows();
  std::vector<size_t> positions;
  for (const ColumnPtr& column : node.output) {
    const Columns& stored = scan.source->output;
    positions.push_back(std::ranges::find(stored, column->id, [](const ColumnPtr& each) { return each->id; }) -
                        stored.begin());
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
