#include "engine/udf/kernel_call.h"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <utility>

#include "arrow/ipc.h"
#include "codegen/exit_rate.h"
#include "codegen/kernel.h"
#include "workers/ledger.h"
#include "workers/worker_pool.h"

namespace firesteel::engine {
namespace {

workers::UdfTask task_for(const plan::Expr& call) {
  const plan::UdfCall& udf = *call.as<plan::UdfCall>();
  workers::UdfTask task{.invocations = {{.chain = functions_of(udf), .keywords = udf.keywords}}};
  for (const plan::ExprPtr& argument : call.children) {
    task.invocations[0].argument_columns.push_back(task.input.size());
    task.input.push_back({"_" + std::to_string(task.input.size()), argument->type});
  }
  return task;
}

// What one thread has of a compiled UDF.
class ThreadKernel {
 public:
  ThreadKernel(std::shared_ptr<RunningUdf> udf, std::shared_ptr<const codegen::Kernel> kernel, const UdfRunner& runner)
      : udf_(std::move(udf)),
        runner_(runner),
        is_auto_(runner.settings().text("spark.firesteel.compile") == "auto"),
        kernel_(std::move(kernel), runner.cancellation(),
                is_auto_ ? codegen::Execution::Adaptive : codegen::Execution::MachineCode) {}

  void run(const Batch& arguments, ColumnWriter& result) {
    if (udf_->left_kernel.load(std::memory_order_relaxed)) {
      std::vector<uint32_t> all(arguments.rows);
      std::iota(all.begin(), all.end(), 0);
      return interpret(arguments, all, result);
    }
    const codegen::KernelOutcome& outcome = kernel_.run(arguments, result);
    if (!outcome.output.empty()) std::fwrite(outcome.output.data(), 1, outcome.output.size(), stderr);
    for (const codegen::AccumulatorSum& each : outcome.sums) {
      std::visit([&](auto sum) { runner_.workers().ledger().add(runner_.cancellation(), each.accumulator, sum); },
                 each.sum);
    }
    exit_rate_.note(arguments.rows, outcome.exits.size());
    if (outcome.exits.empty()) return;
    if (udf_->takes_series()) {
      udf_->needs_batches = true;
      throw RerunInPython();
    }
    if (is_auto_ && exit_rate_.is_too_high()) udf_->left_kernel = true;
    interpret(arguments, outcome.exits, result);
  }

 private:
  void interpret(const Batch& arguments, std::span<const uint32_t> rows, ColumnWriter& result) {
    udf_->exit_rows += rows.size();
    if (!interpreter_) {
      const workers::UdfTask task = task_for(*udf_->call);
      encoder_.emplace(task.input, runner_.settings().time_zone());
      interpreter_ = runner_.workers().start(task, runner_.settings(), runner_.cancellation());
    }
    encoder_->append(arguments, rows);
    std::optional<std::string> input = encoder_->finish();
    const std::optional<Table> values = interpreter_->next([&] { return std::exchange(input, std::nullopt); });
    if (!values || values->rows() != rows.size()) throw internal_error("A worker did not answer for each row.");
    const ColumnView column = result_view(*values, 0, udf_->call->type);
    for (size_t i = 0; i < rows.size(); ++i) copy_rows(udf_->call->type, column, i, result, rows[i], 1);
  }

  std::shared_ptr<RunningUdf> udf_;
  const UdfRunner& runner_;
  bool is_auto_;
  codegen::KernelRunner kernel_;
  codegen::ExitRate exit_rate_;
  std::optional<arrow::BatchEncoder> encoder_;
  std::unique_ptr<workers::UdfRun> interpreter_;  // kept, so that the function is unpickled once
};

}  // namespace

Purity purity_of(const RunningUdf& udf) {
  // Only text is worth a run for each dictionary entry. An exit from a pandas kernel would start the query again.
  const auto is_text = [](const plan::ExprPtr& argument) { return argument->type.is(TypeId::String); };
  const bool may_repeat = std::ranges::any_of(udf.call->children, is_text) && !udf.takes_series();
  return may_repeat && compiler::never_raises(*std::get<0>(udf.verdict)) ? Purity::Infallible : Purity::Volatile;
}

ScalarCall kernel_call(const std::shared_ptr<RunningUdf>& udf, const UdfRunner& runner) {
  ScalarCall call{.result = udf->call->type};
  for (const plan::ExprPtr& argument : udf->call->children) call.arguments.push_back(argument->type);
  call.for_thread = [udf, kernel = codegen::kernel_for(std::get<0>(udf->verdict)), &runner]() -> plan::VectorFunction {
    return [thread = std::make_shared<ThreadKernel>(udf, kernel, runner)](
               const Batch& arguments, ColumnWriter& result) { thread->run(arguments, result); };
  };
  return call;
}

}  // namespace firesteel::engine
