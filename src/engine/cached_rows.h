#pragma once

#include <mutex>

#include "engine/lowering/placed_rows.h"

namespace firesteel::plan {

// The rows of a cached DataFrame or of a checkpoint, computed by the first query that reads them. Plans know only its
// name. Threads may share it.
struct CachedRows {
 public:
  struct Contents {
    std::vector<engine::BufferedRun> runs;
    engine::Placement placement;  // but for its columns
    size_t rows = 0;
    bool ends_in_repartition = false;
  };
  using ContentsPtr = std::shared_ptr<const Contents>;

  explicit CachedRows(PlanPtr plan) : plan_(std::move(plan)) {}

  // What is yet to be computed: null once the rows are there.
  PlanPtr pending() const;
  // Null until then.
  ContentsPtr contents() const;
  // One thread at a time gets to `compute`, until one succeeds.
  ContentsPtr fill(const std::function<Contents()>& compute, const Cancellation& cancellation);

 private:
  std::timed_mutex computing_;
  mutable std::mutex mutex_;
  PlanPtr plan_;
  ContentsPtr contents_;
};

}  // namespace firesteel::plan
