#include "codegen/kernel.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <numeric>
#include <utility>

#include "codegen/batch_loop.h"
#include "codegen/jit.h"
#include "codegen/repeated_values.h"
#include "common/owned_column.h"

namespace firesteel::codegen {

class Kernel {
 public:
  explicit Kernel(std::shared_ptr<const compiler::Program> compiled)
      : program(std::move(compiled)), code(generate(*program)), needs_validity(codegen::needs_validity(*program)) {}

  std::shared_ptr<const compiler::Program> program;
  MachineCode code;
  bool needs_validity;
};

namespace {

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

void note_output(BatchFrame* frame) { frame->output_before_row = frame->context->output().size(); }

void exit_row(BatchFrame* frame) {
  const bool has_exited = frame->context->status() == python::Context::Status::Exited;
  frame->all_must_exit |= has_exited && frame->context->exit_reason() == python::exit_with_batch;
  frame->context->recover();
  frame->context->output().resize(frame->output_before_row);
  frame->exits->push_back(static_cast<uint32_t>(frame->row));
}

void throw_cancelled(BatchFrame* frame) {
  frame->context->poll();
  throw internal_error("a kernel stopped though its query goes on");
}

struct KernelRunner::State {
  State(std::shared_ptr<const Kernel> to_run, const Cancellation& query)
      : kernel(std::move(to_run)), cancellation(query), context(kernel->program->constants.python_minor(), &query) {
    context.set_local_zone(kernel->program->constants.local_zone());
  }

  void run(const Batch& arguments, ColumnWriter& result);
  void run_all_or_none(const Batch& arguments, ColumnWriter& result);
  bool run_once_for_each_value(const Batch& arguments, ColumnWriter& result);
  void exit_all(size_t rows, ColumnWriter& result);

  std::shared_ptr<const Kernel> kernel;
  const Cancellation& cancellation;
  python::Context context;
  std::vector<InputColumn> inputs;
  RepeatedValues repeated;
  KernelOutcome outcome;
  bool all_must_exit = false;
};

KernelRunner::KernelRunner(std::shared_ptr<const Kernel> kernel, const Cancellation& cancellation)
    : state_(std::make_unique<State>(std::move(kernel), cancellation)) {}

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
  context.output().clear();
  context.trim_prepared();
  BatchFrame frame{.context = &context,
                   .cancelled = &cancellation.flag(),
                   .inputs = inputs.data(),
                   .is_dense = is_dense ? 1U : 0U,
                   .result = &result,
                   .result_cells = result.cells<char>(),
                   .result_validity = kernel->needs_validity ? result.validity() : nullptr,
                   .exits = &outcome.exits};
  for (size_t first = 0; first < arguments.rows; first = frame.row + 1) {
    context.start_row();
    try {
      kernel->code.function(&frame, first, arguments.rows);
    } catch (const python::RowTooLarge&) {
      exit_row(&frame);
    }
  }
  std::swap(outcome.output, context.output());
  all_must_exit = frame.all_must_exit;
}

bool KernelRunner::State::run_once_for_each_value(const Batch& arguments, ColumnWriter& result) {
  const compiler::Program& program = *kernel->program;
  const bool may_pay = program.is_pure && arguments.columns.size() == 1 && arguments.rows > 0 &&
                       program.arguments.at(0)->storage == Storage::Text && program.result->storage < Storage::List;
  if (!may_pay || !repeated.find(arguments.columns[0], arguments.rows)) return false;
  ColumnView distinct = arguments.columns[0];
  distinct.selection = repeated.cells().data();
  OwnedColumn results(program.result->type, repeated.cells().size());
  run({{&distinct, 1}, results.rows()}, results);
  const std::vector<uint32_t> exited = std::exchange(outcome.exits, {});
  repeated.spread(program.result->type, results.view(), exited, result, outcome.exits);
  return true;
}

// pandas picks dtypes for a whole batch, so a worker must see all of it or none.
void KernelRunner::State::run_all_or_none(const Batch& arguments, ColumnWriter& result) {
  const DataType& type = kernel->program->result->type;
  if (storage_of(type) < Storage::List) {
    run(arguments, result);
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
