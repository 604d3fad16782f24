#pragma once

#include "engine/duck/row_buffer.h"
#include "engine/lowering/fragment.h"

namespace firesteel::engine {

// Neighbouring rows of one partition.
struct RowRun {
  int64_t ordinal;  // of the first
  int64_t index;    // of the first, in the partition
  int32_t partition;
  size_t count;
};

// Threads share the work of a source by pieces of about this size, whatever its partitions.
inline constexpr int64_t rows_per_piece = 60 * 2048;

struct BufferedRun {
  RowRun place;
  RowBuffer rows;
};

// Runs the fragment for these of its columns, and cuts the rows after each partition and after `most_rows`.
std::vector<BufferedRun> buffer_runs(Query& query, const Fragment& fragment, Texts columns, std::vector<DataType> types,
                                     size_t most_rows);

// The columns by which a RowSource of ours tells where its rows stand.
class PlaceColumns {
 public:
  // Adds them to the source, which is then sure to have a column.
  PlaceColumns(RowSource& source, const Needs& needs, const Partitioning& partitions);

  const Placement& placement() const { return placement_; }
  void write(duck::DataChunk& chunk, const RowRun& run) const;
  // `read` fills the other columns with the next rows of `run`, and tells how many those are.
  PieceReader reader(const RowRun& run, std::function<size_t(duck::DataChunk&)> read) const;

 private:
  size_t first_column_;
  Placement placement_;
};

}  // namespace firesteel::engine
