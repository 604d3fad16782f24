#include "jni/kernel_task.h"

#include <numeric>

#include "jni/bounded_column.h"
#include "jni/unsafe_rows.h"

namespace firesteel::jni {
namespace {

constexpr size_t max_result_bytes = size_t{128} << 20;

void require_packable(const DataType& type) {
  if (!can_pack(type)) throw std::runtime_error("has a column of type " + type.simple_string());
}

}  // namespace

CompiledUdf::CompiledUdf(std::string_view snapshot, compiler::UdfSignature udf_signature)
    : signature(std::move(udf_signature)) {
  for (const compiler::UdfArgument& argument : signature.arguments) require_packable(argument.type);
  require_packable(signature.result);
  OwnStack(compiler_stack_bytes).run([&] {
    auto verdict = compiler::compile(snapshot, signature);
    if (const auto* refusal = std::get_if<compiler::NotCompiled>(&verdict)) throw std::runtime_error(refusal->reason);
    program = std::get<0>(std::move(verdict));
  });
  if (compiler::to_text(*program).find("= native.numpy_loop ") != std::string::npos) {
    throw std::runtime_error("calls numpy's own loop for exp, log, a power or trigonometry, which a JVM lacks");
  }
}

KernelTask::KernelTask(const CompiledUdf& udf, bool is_auto)
    : result_type_(udf.signature.result),
      is_auto_(is_auto),
      stack_(kernel_stack_bytes),
      kernel_(codegen::kernel_for(udf.program)),
      arguments_(udf.signature.arguments.size()) {
  for (const compiler::UdfArgument& argument : udf.signature.arguments) {
    unpackers_.push_back(std::make_unique<Unpacker>(argument.type));
  }
}

void KernelTask::run(size_t rows) {
  if (is_auto_ && exit_rate_.is_too_high()) return exit_all(rows);
  try {
    stack_.run([&] { run_kernel(rows); });
  } catch (const MalformedText&) {
    exit_all(rows);
  } catch (const OverBudget&) {
    exit_all(rows);
  }
  exit_rate_.note(rows, outcome_->exits.size());
}

void KernelTask::run_kernel(size_t rows) {
  std::vector<ColumnView> columns;
  columns.reserve(arguments_.size());
  for (size_t i = 0; i < arguments_.size(); ++i) columns.push_back(unpackers_[i]->view(arguments_[i]));
  OwnedColumn values(result_type_, rows);
  size_t budget = max_result_bytes;
  BoundedColumn bounded(result_type_, values, budget);
  const auto execution = is_auto_ ? codegen::Execution::Adaptive : codegen::Execution::MachineCode;
  if (!runner_) runner_.emplace(kernel_, cancellation_, execution);
  outcome_ = &runner_->run({columns, rows}, bounded);
  result_.states.assign(rows, CellState::Value);
  for (const uint32_t row : outcome_->exits) result_.states[row] = CellState::Exit;
  pack(result_type_, values.view(), max_result_bytes, result_);
}

void KernelTask::exit_all(size_t rows) {
  runner_.reset();  // It may have stopped within a row.
  result_ = {.states = std::vector(rows, CellState::Exit)};
  all_exit_.exits.resize(rows);
  std::iota(all_exit_.exits.begin(), all_exit_.exits.end(), 0);
  outcome_ = &all_exit_;
}

}  // namespace firesteel::jni
