#include "codegen/row_team.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "codegen/batch_loop.h"
#include "common/owned_column.h"

namespace firesteel::codegen {
namespace {

using namespace std::chrono_literals;

// A few times what it takes to start a thread.
constexpr auto least_work_for_a_thread = 200us;

// The rows that a helper has done, in a column of its own, as threads cannot share a ColumnWriter.
struct Share {
  std::unique_ptr<OwnedColumn> results;
  std::vector<std::pair<size_t, size_t>> runs;
};

}  // namespace

RowTeam::RowTeam(const Kernel& kernel, const Cancellation& cancellation, Execution execution, IdleCores idle_cores)
    : kernel_(kernel),
      cancellation_(cancellation),
      execution_(execution),
      // Output keeps the order of the rows.
      idle_cores_(writes_output(*kernel.program) ? nullptr : std::move(idle_cores)),
      own_(kernel, cancellation, execution) {}

bool RowTeam::run(const Batch& arguments, ColumnWriter& result, KernelOutcome& outcome) {
  own_.start(arguments, result);
  bool all_must_exit = false;
  for (size_t done = 0; done < arguments.rows;) {
    const size_t helpers = helpers_for(arguments.rows - done);
    if (helpers > 0) {
      all_must_exit = share(arguments, done, helpers, result, outcome);
      break;
    }
    // The steps grow for as long as little is known of the rows.
    const MachineCode* code = kernel_.code_so_far();
    const bool is_whole = !idle_cores_ || (code != nullptr && code->lanes != nullptr);
    done = run_timed(done, is_whole ? arguments.rows : std::min(arguments.rows, done + 1 + 2 * rows_timed_));
  }
  return own_.finish(outcome) || all_must_exit;
}

size_t RowTeam::run_timed(size_t first, size_t end) {
  const bool had_code = kernel_.code_so_far() != nullptr;
  const auto start = std::chrono::steady_clock::now();
  own_.run(first, end);
  const Nanoseconds taken = std::chrono::steady_clock::now() - start;
  rows_timed_ += end - first;
  if (had_code != (kernel_.code_so_far() != nullptr)) return end;  // LLVM's time is not the rows'.
  // A very short time is partly the clock's own, and only an upper bound.
  time_per_row_ = taken > 2us ? taken / (end - first) : std::min(time_per_row_, taken / (end - first));
  return end;
}

size_t RowTeam::helpers_for(size_t rows) const {
  const auto threads = std::min(rows, static_cast<size_t>(time_per_row_ * rows / least_work_for_a_thread));
  // The first rows also pay for what is prepared lazily.
  const bool is_known = rows_timed_ >= 64 || time_per_row_ * rows_timed_ > 2ms;
  return idle_cores_ && is_known && threads > 1 ? std::min(threads - 1, idle_cores_()) : 0;
}

bool RowTeam::share(const Batch& arguments, size_t first, size_t helpers, ColumnWriter& result,
                    KernelOutcome& outcome) {
  constexpr size_t turns_for_each = 16;
  const DataType& type = kernel_.program->result->type;
  const size_t step = 1 + (arguments.rows - first) / ((helpers + 1) * turns_for_each);
  std::atomic<size_t> next = first;
  const auto take_turns = [&](const auto& run) {
    for (size_t start = 0; (start = next.fetch_add(step)) < arguments.rows;)
      run(start, std::min(start + step, arguments.rows));
  };
  while (helpers_.size() < helpers) helpers_.emplace_back(kernel_, cancellation_, execution_);
  std::vector<std::future<Share>> shares;  // Each waits for its thread when it is destroyed.
  shares.reserve(helpers);
  for (size_t i = 0; i < helpers; ++i) {
    shares.push_back(std::async(std::launch::async, [&, helper = &helpers_[i]] {
      Share mine{std::make_unique<OwnedColumn>(type, arguments.rows)};
      helper->start(arguments, *mine.results);
      take_turns([&](size_t start, size_t end) {
        helper->run(start, end);
        mine.runs.emplace_back(start, end);
      });
      return mine;
    }));
  }
  take_turns([&](size_t start, size_t end) { run_timed(start, end); });

  bool all_must_exit = false;
  for (size_t i = 0; i < helpers; ++i) {
    const Share done = shares[i].get();
    const ColumnView view = done.results->view();
    for (const auto& [start, end] : done.runs) copy_rows(type, view, start, result, start, end - start);
    all_must_exit |= helpers_[i].finish(outcome);
  }
  return all_must_exit;
}

}  // namespace firesteel::codegen
