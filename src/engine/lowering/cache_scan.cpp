// Rows that are computed first, and kept: those of a cache, and the levels of a recursive query.

#include <fmt/core.h>

#include <algorithm>

#include "engine/cached_rows.h"
#include "engine/lowering/lowering.h"
#include "engine/udf/udf_runner.h"
#include "plan/walk.h"
#include "workers/ledger.h"
#include "workers/worker_pool.h"

namespace firesteel::engine {
namespace {

using namespace plan;

CachedRows::Contents compute(Lowering& lowering, const Node& source, bool keeps_partitions) {
  // The rows stay, whatever becomes of the query, and so must what their UDFs add to accumulators.
  workers::Ledger::Entry updates(lowering.udfs.workers().ledger(), lowering.query.cancellation());
  Fragment rows = lowering.lower(source, {.order = true, .partition = keeps_partitions});
  drop_arbitrary_order(rows.placement);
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

struct KeptRun {
  RowRun place;
  std::shared_ptr<const RowBuffer> rows;
};

// `columns` are those of the runs.
Fragment read_kept(Lowering& lowering, const Node& node, const std::vector<ColumnId>& columns,
                   std::vector<KeptRun> runs, const Partitioning& partitions, const Needs& needs) {
  RowSource source{.rows = 0, .pieces = runs.size()};
  for (const KeptRun& run : runs) source.rows += run.rows->rows();
  std::vector<size_t> positions;
  for (const ColumnPtr& column : node.output) {
    positions.push_back(std::ranges::find(columns, column->id) - columns.begin());
    source.columns.emplace_back(column_name(column->id), column->field.type);
  }
  const PlaceColumns place(source, needs, partitions);
  source.open = [runs = std::move(runs), positions, place](size_t piece) -> PieceReader {
    const auto cursor = std::make_shared<RowBuffer::Cursor>(*runs[piece].rows);
    return place.reader(runs[piece].place, [&positions, cursor](duck::DataChunk& chunk) -> size_t {
      if (!cursor->next()) return 0;
      for (size_t i = 0; i < positions.size(); ++i)
        chunk.GetVector(i).Reference(cursor->chunk().GetVector(positions[i]));
      return cursor->chunk().GetRowCount();
    });
  };
  return {lowering.query.add(std::move(source)), place.placement()};
}

PlanPtr side_of(const Node& recursion, size_t side) {
  const size_t width = recursion.defined.size();
  Columns columns;
  for (const ExprPtr& column : std::span(recursion.exprs).subspan(side * width, width))
    columns.push_back(make_column(column->as<ColumnRef>()->id, {.type = column->type}));
  return select_columns(recursion.inputs[side], std::move(columns));
}

PlanPtr step_after(const Node& recursion, const std::shared_ptr<CachedRows>& level) {
  return rewrite_plan(side_of(recursion, 1), [&](const PlanPtr& node) -> PlanPtr {
    const auto* scan = node->as<CacheScan>();
    if (scan == nullptr || scan->columns != recursion.as<Recursion>()->previous) return nullptr;
    return make_node({.kind = CacheScan{level, nullptr, scan->columns}, .output = node->output});
  });
}

void check_limit(const Settings& settings, std::string_view what, int64_t count) {
  const std::string key = fmt::format("spark.sql.cteRecursion{}Limit", what);
  if (settings.number(key) == -1 || count <= settings.number(key)) return;
  throw Error(ErrorKind::Execution, what == "Row" ? "RECURSION_ROW_LIMIT_EXCEEDED" : "RECURSION_LEVEL_LIMIT_EXCEEDED",
              fmt::format("The recursive query has not ended within its limit of {}, which {} sets.",
                          settings.number(key), key));
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const CacheScan& scan, const Needs& needs) {
  const CachedRows::ContentsPtr contents =
      scan.rows->fill([&] { return compute(lowering, *scan.source, true); }, lowering.query.cancellation());
  std::vector<KeptRun> runs;
  for (const BufferedRun& run : contents->runs) runs.push_back({run.place, {contents, &run.rows}});
  Fragment rows = read_kept(lowering, node, scan.columns, std::move(runs), contents->placement.partitions, needs);
  rows.placement.order.was_asked_for = contents->placement.order.was_asked_for;
  return rows;
}

Fragment lower(Lowering& lowering, const Node& node, const Recursion& recursion, const Needs& needs) {
  std::vector<KeptRun> runs;
  int64_t rows = 0;
  PlanPtr next = side_of(node, 0);
  for (int64_t levels = 1; !recursion.enough_rows || rows < *recursion.enough_rows; ++levels) {
    const auto level = std::make_shared<CachedRows>(nullptr);
    const CachedRows::ContentsPtr contents =
        level->fill([&] { return compute(lowering, *next, false); }, lowering.query.cancellation());
    if (contents->rows == 0) break;
    for (const BufferedRun& run : contents->runs) {
      runs.push_back({{.ordinal = rows, .index = rows}, {contents, &run.rows}});
      rows += static_cast<int64_t>(run.rows.rows());
    }
    check_limit(lowering.settings, "Level", levels);
    if (!recursion.enough_rows) check_limit(lowering.settings, "Row", rows);
    next = step_after(node, level);
  }
  std::vector<ColumnId> columns;
  for (const ColumnPtr& column : node.defined) columns.push_back(column->id);
  return read_kept(lowering, node, columns, std::move(runs), Placement::shuffled().partitions, needs);
}

}  // namespace firesteel::engine
