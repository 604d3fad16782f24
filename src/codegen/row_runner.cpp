#include "codegen/row_runner.h"

#include <algorithm>

#include "common/error.h"

namespace firesteel::codegen {
namespace {

// In instructions, which take the interpreter some 5 ns each. LLVM takes about 6 ms, and 0.1 ms for each in the
// program. So a query that ends up waiting for LLVM has already run for half as long.
int64_t fuel_for(const compiler::Program& program, Execution execution) {
  if (execution != Execution::Adaptive) return execution == Execution::Interpreted ? INT64_MAX : 0;
  int64_t fuel = 600'000;
  for (const compiler::Function& function : program.specialised) fuel += 10'000 * static_cast<int64_t>(function.size());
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
  for (const python::Addition& addition : additions) {
    const auto last = std::ranges::find(sums.rbegin(), sums.rend(), addition.accumulator, &AccumulatorSum::accumulator);
    if (last != sums.rend() && try_to_add(*last, addition)) continue;
    sums.push_back({addition.accumulator, addition.term.as_int()});
    if (addition.term.is(python::Kind::Float)) sums.back().sum = addition.term.as_float();
  }
}

}  // namespace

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

RowRunner::RowRunner(const Kernel& kernel, const Cancellation& cancellation, Execution execution)
    : kernel_(kernel),
      execution_(execution),
      context_(kernel.program->constants.python_minor(), &cancellation),
      interpreter_(*kernel.program),
      frame_{.context = &context_, .cancelled = &cancellation.flag(), .exits = &exits_} {
  context_.set_local_zone(kernel.program->constants.local_zone());
  interpreter_.add_fuel(fuel_for(*kernel.program, execution));
}

void RowRunner::start(const Batch& arguments, ColumnWriter& result) {
  arguments_ = arguments;
  inputs_.clear();
  bool is_dense = true;
  for (const ColumnView& column : arguments.columns) {
    inputs_.push_back({column.cells, column.validity, column.selection, &column});
    is_dense &= column.validity == nullptr && column.selection == nullptr;
  }
  exits_.clear();
  context_.effects().go_back({});
  context_.trim_prepared();
  frame_.inputs = inputs_.data();
  frame_.is_dense = is_dense ? 1 : 0;
  frame_.result = &result;
  frame_.result_cells = result.cells<char>();
  frame_.result_validity = kernel_.needs_validity ? result.validity() : nullptr;
  frame_.before_row = {};
  frame_.all_must_exit = false;
}

// Returns the first row that is left. While another thread generates the code, this one keeps going.
size_t RowRunner::interpret(size_t first, size_t end) {
  constexpr int64_t meanwhile = 100'000;
  while (execution_ == Execution::Interpreted || kernel_.code_so_far() == nullptr) {
    first = interpreter_.run(frame_, first, end);
    if (first == end || execution_ != Execution::Adaptive || kernel_.code_without_waiting() != nullptr) break;
    interpreter_.add_fuel(meanwhile);
  }
  return first;
}

void RowRunner::run(size_t first, size_t end) {
  first = interpret(first, end);
  if (first == end) return;
  const MachineCode& code = kernel_.code();
  const bool is_whole_batch = first == 0 && end == arguments_.rows;
  if (code.lanes == nullptr || !is_whole_batch || !lanes_.is_worth_trying()) return run_in_loop(code, first, end);
  for (const uint32_t row : lanes_.run(*kernel_.program, code, arguments_, *frame_.result))
    run_in_loop(code, row, row + 1);
}

void RowRunner::run_in_loop(const MachineCode& code, size_t first, size_t end) {
  for (; first < end; first = frame_.row + 1) {
    context_.start_row();
    try {
      code.function(&frame_, first, end);
    } catch (const python::RowTooLarge&) {
      exit_row(&frame_);
    }
  }
}

bool RowRunner::finish(KernelOutcome& outcome) {
  const bool had_exits = !outcome.exits.empty();
  outcome.exits.insert(outcome.exits.end(), exits_.begin(), exits_.end());
  if (had_exits) std::ranges::sort(outcome.exits);
  outcome.output += context_.effects().output;
  sum_up(context_.effects().additions, outcome.sums);
  return frame_.all_must_exit;
}

}  // namespace firesteel::codegen
