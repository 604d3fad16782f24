#pragma once

// What is measured of one query while it is profiled.

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/insight/outline.h"

namespace firesteel::engine {

// On the clock of Python's time.monotonic.
inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// What threads have read of a RowSource.
struct SourceTally {
  explicit SourceTally(size_t pieces) : seconds(pieces) {}

  std::atomic<uint64_t> rows = 0;
  std::atomic<size_t> opened = 0;
  std::vector<double> seconds;  // by piece, each of which one thread reads
};

// What threads have done in one kernel.
struct KernelTally {
  std::atomic<uint64_t> rows = 0;
  std::atomic<double> seconds = 0;  // with those that LLVM took, and the rows that left
  double generation_seconds = 0;
  size_t udfs = 1;  // that were fused into it
};

struct Source {
  std::string sql;
  std::shared_ptr<SourceTally> tally;
};

struct ScanMeasures {
  std::vector<std::string> paths;  // of the files that no partition filter has dropped
  uint64_t bytes = 0;              // of those
  uint64_t stored_rows = 0;        // where the format tells
  uint64_t bytes_read = 0;
  uint64_t row_groups = 0;
  uint64_t row_groups_read = 0;
};

struct OperatorMeasures {
  bool was_lowered = false;
  bool was_skipped = false;  // nothing could see the order or the partitions that it gives
  double seconds = 0;        // of all threads
  std::optional<uint64_t> rows;
  std::vector<uint64_t> input_rows;  // of a join, as DuckDB ordered it

  std::vector<Source> sources;
  std::string table;  // where its rows are kept, if they are
  std::unordered_map<const plan::Expr*, std::shared_ptr<KernelTally>> kernels;
  std::optional<ScanMeasures> scan;
  std::vector<size_t> piece_rows;  // that the workers of a Python stage were given
  size_t largest_group = 0;
};

struct Measures {
  Outline outline;
  std::vector<OperatorMeasures> operators;  // one for each of the outline's
  double result_seconds = 0;                // of all that belongs to no operator
  uint64_t bytes_spilled = 0;
};

// Shares out DuckDB's profile of a statement. `owner` is the operator that ran it, unless it gives the query's result.
void attribute(const std::string& profile_path, const std::string& sql, std::optional<size_t> owner,
               Measures& measures);

}  // namespace firesteel::engine
