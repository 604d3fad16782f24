#pragma once

#include <chrono>
#include <deque>

#include "codegen/row_runner.h"

namespace firesteel::codegen {

// Does a batch's rows, and times them. Where they are slow and cores are idle, as with a small input, other threads
// take some of them.
class RowTeam {
 public:
  using Nanoseconds = std::chrono::duration<double, std::nano>;

  RowTeam(const Kernel& kernel, const Cancellation& cancellation, Execution execution, IdleCores idle_cores);

  // Returns whether all of the batch must exit.
  bool run(const Batch& arguments, ColumnWriter& result, KernelOutcome& outcome);
  // Of the latest rows, on one thread.
  Nanoseconds time_per_row() const { return time_per_row_; }

 private:
  size_t run_timed(size_t first, size_t end);
  size_t helpers_for(size_t rows) const;
  bool share(const Batch& arguments, size_t first, size_t helpers, ColumnWriter& result, KernelOutcome& outcome);

  const Kernel& kernel_;
  const Cancellation& cancellation_;
  Execution execution_;
  IdleCores idle_cores_;
  RowRunner own_;
  std::deque<RowRunner> helpers_;
  size_t rows_timed_ = 0;
  Nanoseconds time_per_row_{};
};

}  // namespace firesteel::codegen
