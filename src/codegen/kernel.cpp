#include "codegen/kernel.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <numeric>
#include <utility>

#include "codegen/batch_loop.h"
#include "codegen/interpreter.h"
#include "codegen/jit.h"
#include "codegen/lane_runner.h"
#include "codegen/repeated_values.h"
#include "common/owned_column.h"

namespace firesteel::codegen {

class Kernel {
 public:
  explicit Kernel(std::shared_ptr<const compiler::Program> compiled)
      : program(std::move(compiled)), needs_validity(codegen::needs_validity(*program)) {}

  bool has_code() const { return has_code_.load(std::memory_order_acquire); }
  const MachineCode& code() const {
    if (has_code()) return code_;
    const std::lock_guard lock(mutex_);
    if (!has_code()) code_ = generate(*program);
    has_code_.store(true, std::memory_order_release);
    return code_;
  }

  std::shared_ptr<const compiler::Program> program;
  bool needs_validity;

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<bool> has_code_ = false;
  mutable MachineCode code_{};
};

namespace {

// In instructions, which take the interpreter some 5 ns each. LLVM takes about 8 ms, and 0.1 ms for each in the
// program.
int64_t fuel_for(const compiler::Program& program, Execution execution) {
  if (execution != Execution::Adaptive) return execution == Execution::Interpreted ? INT64_MAX : 0;
  int64_t fuel = 400'000;
  for (const compiler::Function& function : program.specialised) fuel += 5'000 * static_cast<int64_t>(function.size());
  return fuel;
}

bool try_to_add(AccumulatorSum& to, const python::Addition& addition) {
  if (double* sum = std::get_if<double>(&to.sum)) return *sum += addition.term.to_float(), true;
  int64_t sum = 0;
  if (addition.term.is(python::Kind::Float) ||
      __builtin_add_overflow(std::get<int64_t>(to.sum), addition.term.as_int(), &sum))
    return false;
  to.sum = sum;
  return true;
}

void sum_up(std::span<const python::Addition> additions, std::vector<AccumulatorSum>& sums) {
  sums.clear();
  for (const python::Addition& addition : additions) {
    const auto last = std::ranges::find(sums.rbegin(), sums.rend(), addition.accumulator, &AccumulatorSum::accumulator);
    if (last != sums.rend() && try_to_add(*last, addition)) continue;
    sums.push_back({addition.accumulator, addition.term.as_int()});
    if (addition.term.is(python::Kind::Float)) sums.back().sum = addition.term.as_float();
  }
}

// The most recently used kernels.
class KernelCache {
 public:
  std::shared_ptr<const Kernel> find(const std::string& fingerprint) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(kernels_, [&](auto& each) { return each->program->fingerprint == fingerprint; });
    if (found == kernels_.end()) return nullptr;
    kernels_.splice(kernels_.begin(), kernels_, found);
    return kernels_.front();
  }

  void add(std::shared_ptr<const Kernel> kernel) {
    const std::lock_guard lock(mutex_);
    kernels_.push_front(std::move(kernel));
    size_t count = 0;
    size_t bytes = 0;
    kernels_.remove_if([&](const auto& each) {
      bytes += each->program->constant_bytes;
      ++count;
      return count > max_kernels || (count > 1 && bytes > max_constant_bytes);
    });
  }

 private:
  static constexpr size_t max_kernels = 256;
  static constexpr size_t max_constant_bytes = size_t{256} << 20;

  std::mutex mutex_;
  std::list<std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace

std::shared_ptr<const Kernel> kernel_for(const std::shared_ptr<const compiler::Program>& program) {
  static auto* const cache = new KernelCache;  // Never freed, like the code that it holds.
  if (auto known = cache->find(program->fingerprint)) return known;
  auto kernel = std::make_shared<const Kernel>(program);
  cache->add(kernel);
  return kernel;
}

void generate_code(const Kernel& kernel) { kernel.code(); }

void note_effects(BatchFrame* frame) { frame->before_row = frame->context->effects().mark(); }

void exit_row(BatchFrame* frame) {
  const bool has_exited = frame->context->status() == python::Context::Status::Exited;
  frame->all_must_exit |= has_exited && frame->context->exit_reason() == python::exit_with_batch;
  frame->context->recover();
  frame->context->effects().go_back(frame->before_row);
  frame->exits->push_back(static_cast<uint32_t>(frame->row));
}

void throw_cancelled(BatchFrame* frame) {
  frame->context->poll();
  throw internal_error("a kernel stopped though its query goes on");
}

struct KernelRunner::State {
  State(std::shared_ptr<const Kernel> to_run, const Cancellation& query, Execution how)
      : kernel(std::move(to_run)),
        cancellation(query),
        execution(how),
        context(kernel->program->constants.python_minor(), &query),
        interpreter(*kernel->program, fuel_for(*kernel->program, how)) {
    context.set_local_zone(kernel->program->constants.local_zone());
  }

  void run(const Batch& arguments, ColumnWriter& result);
  void run_machine_code(BatchFrame& frame, const Batch& arguments, size_t first);
  void run_rows(BatchFrame& frame, size_t first, size_t end);
  void run_all_or_none(const Batch& arguments, ColumnWriter& result);
  bool run_once_for_each_value(const Batch& arguments, ColumnWriter& result);
  void exit_all(size_t rows, ColumnWriter& result);

  std::shared_ptr<const Kernel> kernel;
  const Cancellation& cancellation;
  Execution execution;
  python::Context context;
  Interpreter interpreter;
  LaneRunner lanes;
  std::vector<InputColumn> inputs;
  RepeatedValues repeated;
  KernelOutcome outcome;
  bool all_must_exit = false;
};

KernelRunner::KernelRunner(std::shared_ptr<const Kernel> kernel, const Cancellation& cancellation, Execution execution)
    : state_(std::make_unique<State>(std::move(kernel), cancellation, execution)) {}

KernelRunner::~KernelRunner() = default;

void KernelRunner::State::run(const Batch& arguments, ColumnWriter& result) {
  cancellation.throw_if_cancelled();
  if (arguments.columns.size() != kernel->program->arguments.size()) {
    throw internal_error("a kernel was given the wrong number of columns");
  }
  inputs.clear();
  bool is_dense = true;
  for (const ColumnView& column : arguments.columns) {
    inputs.push_back({column.cells, column.validity, column.selection, &column});
    is_dense &= column.validity == nullptr && column.selection == nullptr;
  }
  outcome.exits.clear();
  context.effects().go_back({});
  context.trim_prepared();
  BatchFrame frame{.context = &context,
                   .cancelled = &cancellation.flag(),
                   .inputs = inputs.data(),
                   .is_dense = is_dense ? 1U : 0U,
                   .result = &result,
                   .result_cells = result.cells<char>(),
                   .result_validity = kernel->needs_validity ? result.validity() : nullptr,
                   .exits = &outcome.exits};
  const bool interprets = execution == Execution::Interpreted || !kernel->has_code();
  const size_t done = interprets ? interpreter.run(frame, arguments.rows) : 0;
  if (done < arguments.rows) run_machine_code(frame, arguments, done);
  std::swap(outcome.output, context.effects().output);
  sum_up(context.effects().additions, outcome.sums);
  all_must_exit = frame.all_must_exit;
}

void KernelRunner::State::run_machine_code(BatchFrame& frame, const Batch& arguments, size_t first) {
  const MachineCode& code = kernel->code();
  if (code.lanes == nullptr || first > 0 || !lanes.is_worth_trying()) return run_rows(frame, first, arguments.rows);
  for (const uint32_t row : lanes.run(*kernel->program, code, arguments, *frame.result)) run_rows(frame, row, row + 1);
}

void KernelRunner::State::run_rows(BatchFrame& frame, size_t first, size_t end) {
  const BatchFunction function = kernel->code().function;
  for (; first < end; first = frame.row + 1) {
    context.start_row();
    try {
      function(&frame, first, end);
    } catch (const python::RowTooLarge&) {
      exit_row(&frame);
    }
  }
}

bool KernelRunner::State::run_once_for_each_value(const Batch& arguments, ColumnWriter& result) {
  const compiler::Program& program = *kernel->program;
  const bool has_lanes = kernel->has_code() && kernel->code().lanes != nullptr;  // They are faster still.
  if (!program.is_pure || has_lanes || program.result->storage >= Storage::List || !repeated.find(arguments))
    return false;
  const Batch distinct = repeated.distinct();
  OwnedColumn results(program.result->type, distinct.rows);
  run(distinct, results);
  const std::vector<uint32_t> exited = std::exchange(outcome.exits, {});
  repeated.spread(program.result->type, results.view(), exited, result, outcome.exits);
  return true;
}

// pandas picks dtypes for a whole batch, so a worker must see all of it or none.
void KernelRunner::State::run_all_or_none(const Batch& arguments, ColumnWriter& result) {
  const DataType& type = kernel->program->result->type;
  if (storage_of(type) < Storage::List) {
    if (!run_once_for_each_value(arguments, result)) run(arguments, result);
  } else {
    OwnedColumn trial(type, arguments.rows);
    run(arguments, trial);
    if (outcome.exits.empty()) copy_rows(type, trial.view(), 0, result, 0, arguments.rows);
  }
  all_must_exit = !outcome.exits.empty();
}

void KernelRunner::State::exit_all(size_t rows, ColumnWriter& result) {
  constexpr size_t bits = 64;
  if (kernel->program->result->storage < Storage::List)
    std::fill_n(result.validity(), (rows + bits - 1) / bits, ~uint64_t{0});
  outcome.exits.resize(rows);
  std::iota(outcome.exits.begin(), outcome.exits.end(), 0);
  outcome.output.clear();
  outcome.sums.clear();
}

const KernelOutcome& KernelRunner::run(const Batch& arguments, ColumnWriter& result) {
  if (state_->kernel->program->result->contract == python::Contract::Pandas) {
    state_->run_all_or_none(arguments, result);
  } else if (!state_->run_once_for_each_value(arguments, result)) {
    state_->run(arguments, result);
  }
  if (state_->all_must_exit) state_->exit_all(arguments.rows, result);
  return state_->outcome;
}

}  // namespace firesteel::codegen
