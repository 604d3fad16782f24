#pragma once

#include "engine/duck/callbacks.h"
#include "engine/lowering/fragment.h"

namespace firesteel::engine {

// Neighbouring rows of one partition.
struct RowRun {
  int64_t ordinal;  // of the first
  int64_t index;    // of the first, in the partition
  int32_t partition;
  size_t count;
};

// The columns by which a RowSource of ours tells where its rows stand.
class PlaceColumns {
 public:
  // Adds them to the source, which is then sure to have a column.
  PlaceColumns(RowSource& source, const Needs& needs, const Partitioning& partitions);

  const Placement& placement() const { return placement_; }
  void write(duck::DataChunk& chunk, const RowRun& run) const;

 private:
  size_t first_column_;
  Placement placement_;
};

}  // namespace firesteel::engine
