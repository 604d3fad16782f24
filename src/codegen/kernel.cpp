#include "codegen/kernel.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "codegen/known_results.h"
#include "codegen/repeated_values.h"
#include "codegen/row_team.h"
#include "common/error.h"

namespace firesteel::codegen {

// Each of these steps hands fewer rows to the next.
struct KernelRunner::State {
  State(std::shared_ptr<const Kernel> to_run, const Cancellation& query, Execution execution, IdleCores idle_cores)
      : kernel(std::move(to_run)),
        program(*kernel->program),
        cancellation(query),
        team(*kernel, query, execution, std::move(idle_cores)) {}

  void run_all_or_none(const Batch& arguments, ColumnWriter& result);
  void run_distinct_cells(const Batch& arguments, ColumnWriter& result);
  void run_unknown_values(const Batch& arguments, ColumnWriter& result);
  void exit_all(size_t rows, ColumnWriter& result);

  bool has_lanes() const { return kernel->code_so_far() != nullptr && kernel->code_so_far()->lanes != nullptr; }

  std::shared_ptr<const Kernel> kernel;
  const compiler::Program& program;
  const Cancellation& cancellation;
  RepeatedValues repeated;
  std::optional<KnownResults> known;
  RowTeam team;
  KernelOutcome outcome;
  bool all_must_exit = false;
};

KernelRunner::KernelRunner(std::shared_ptr<const Kernel> kernel, const Cancellation& cancellation, Execution execution,
                           IdleCores idle_cores)
    : state_(std::make_unique<State>(std::move(kernel), cancellation, execution, std::move(idle_cores))) {}

KernelRunner::~KernelRunner() = default;

// pandas picks dtypes for a whole batch, so a worker must see all of it or none.
void KernelRunner::State::run_all_or_none(const Batch& arguments, ColumnWriter& result) {
  const DataType& type = program.result->type;
  if (program.result->storage < Storage::List) {
    run_distinct_cells(arguments, result);
  } else {
    OwnedColumn trial(type, arguments.rows);
    run_distinct_cells(arguments, trial);
    if (outcome.exits.empty()) copy_rows(type, trial.view(), 0, result, 0, arguments.rows);
  }
  all_must_exit = !outcome.exits.empty();
}

void KernelRunner::State::run_distinct_cells(const Batch& arguments, ColumnWriter& result) {
  if (!program.is_pure || has_lanes() || program.result->storage >= Storage::List || !repeated.find(arguments))
    return run_unknown_values(arguments, result);
  const Batch distinct = repeated.distinct();
  OwnedColumn results(program.result->type, distinct.rows);
  run_unknown_values(distinct, results);
  const std::vector<uint32_t> exited = std::exchange(outcome.exits, {});
  repeated.spread(program.result->type, results.view(), exited, result, outcome.exits);
}

void KernelRunner::State::run_unknown_values(const Batch& arguments, ColumnWriter& result) {
  constexpr RowTeam::Nanoseconds time_to_look_up(30);
  const bool is_slow = team.time_per_row() > time_to_look_up * arguments.columns.size() && !has_lanes();
  if (is_slow && !known && KnownResults::suits(program)) known.emplace(program);
  if (!is_slow || !known || !known->is_worth_trying()) {
    all_must_exit = team.run(arguments, result, outcome);
    return;
  }
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const Batch unknown = known->look_up(arguments);
  OwnedColumn results(program.result->type, unknown.rows);
  const Clock::time_point looked_up = Clock::now();
  all_must_exit = team.run(unknown, results, outcome);
  const Clock::time_point ran = Clock::now();
  known->learn(results.view(), std::exchange(outcome.exits, {}));
  known->spread(result, outcome.exits);
  known->judge((looked_up - start) + (Clock::now() - ran), team.time_per_row());
  if (all_must_exit) known->forget();  // A later batch with that value must exit as a whole too.
}

void KernelRunner::State::exit_all(size_t rows, ColumnWriter& result) {
  constexpr size_t bits = 64;
  if (program.result->storage < Storage::List) std::fill_n(result.validity(), (rows + bits - 1) / bits, ~uint64_t{0});
  outcome.exits.resize(rows);
  std::iota(outcome.exits.begin(), outcome.exits.end(), 0);
  outcome.output.clear();
  outcome.sums.clear();
}

const KernelOutcome& KernelRunner::run(const Batch& arguments, ColumnWriter& result) {
  State& state = *state_;
  state.cancellation.throw_if_cancelled();
  if (arguments.columns.size() != state.program.arguments.size())
    throw internal_error("a kernel was given the wrong number of columns");
  state.outcome = {};
  if (state.program.result->contract == python::Contract::Pandas) {
    state.run_all_or_none(arguments, result);
  } else {
    state.run_distinct_cells(arguments, result);
  }
  if (state.all_must_exit) state.exit_all(arguments.rows, result);
  return state.outcome;
}

}  // namespace firesteel::codegen
