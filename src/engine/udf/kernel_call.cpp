#include "engine/udf/kernel_call.h"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <thread>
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

bool is_auto(const UdfRunner& runner) { return runner.settings().text("spark.firesteel.compile") == "auto"; }

// A kernel as the threads of one query share it.
class QueryKernel {
 public:
  QueryKernel(const std::shared_ptr<const compiler::Program>& program, const UdfRunner& runner)
      : kernel_(codegen::kernel_for(program)), runner_(runner) {}

  // The cores on which DuckDB does not run the kernel are taken to be idle.
  codegen::KernelRunner for_thread() const {
    const int64_t cores =
        std::min<int64_t>(runner_.settings().default_parallelism(), std::thread::hardware_concurrency());
    const auto idle_cores = [cores, token = token_] {
      return static_cast<size_t>(std::max<int64_t>(cores - (token.use_count() - 1), 0));
    };
    return {kernel_, runner_.cancellation(),
            is_auto(runner_) ? codegen::Execution::Adaptive : codegen::Execution::MachineCode, idle_cores};
  }

 private:
  std::shared_ptr<const codegen::Kernel> kernel_;
  const UdfRunner& runner_;
  std::shared_ptr<const char> token_ = std::make_shared<const char>();  // Each runner holds a copy, which counts them.
};

// What one thread has of a compiled UDF.
class ThreadKernel {
 public:
  ThreadKernel(std::shared_ptr<RunningUdf> udf, const QueryKernel& kernel, const UdfRunner& runner)
      : udf_(std::move(udf)), runner_(runner), is_auto_(is_auto(runner)), kernel_(kernel.for_thread()) {}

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

// What one thread has of UDFs that are fused. A batch from which a row exits goes to the members' own kernels, which
// know whose row that is.
class ThreadFusion {
 public:
  ThreadFusion(const QueryKernel& kernel, std::vector<ScalarCall> members, DataType result)
      : kernel_(kernel.for_thread()), members_(std::move(members)), result_(std::move(result)) {}

  void run(const Batch& arguments, ColumnWriter& result) {
    if (batches_to_skip_ > 0) {
      --batches_to_skip_;
    } else if (run_together(arguments, result)) {
      return;
    }
    size_t first = 0;
    for (size_t i = 0; i < members_.size(); ++i) {
      if (i == alone_.size()) alone_.push_back(members_[i].for_thread());
      const size_t count = members_[i].arguments.size();
      alone_[i]({arguments.columns.subspan(first, count), arguments.rows}, result.child(i));
      first += count;
    }
  }

 private:
  bool run_together(const Batch& arguments, ColumnWriter& result) {
    OwnedColumn trial(result_, arguments.rows);
    if (!kernel_.run(arguments, trial).exits.empty()) {
      batches_to_skip_ = std::exchange(next_pause_, 2 * next_pause_ + 1);
      return false;
    }
    next_pause_ = 0;
    const ColumnView view = trial.view();
    for (size_t i = 0; i < members_.size(); ++i)
      copy_rows(members_[i].result, view.children[i], 0, result.child(i), 0, arguments.rows);
    return true;
  }

  codegen::KernelRunner kernel_;
  std::vector<ScalarCall> members_;
  DataType result_;
  std::vector<plan::VectorFunction> alone_;
  size_t batches_to_skip_ = 0;
  size_t next_pause_ = 0;
};

template <class ForThread>
plan::VectorFunction as_function(std::shared_ptr<ForThread> state) {
  return [state = std::move(state)](const Batch& arguments, ColumnWriter& result) { state->run(arguments, result); };
}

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
  call.for_thread = [udf, kernel = std::make_shared<QueryKernel>(std::get<0>(udf->verdict), runner), &runner] {
    return as_function(std::make_shared<ThreadKernel>(udf, *kernel, runner));
  };
  return call;
}

ScalarCall fused_call(const std::shared_ptr<const compiler::Program>& program, std::vector<ScalarCall> members,
                      const UdfRunner& runner) {
  std::vector<DataType> arguments;
  std::vector<Field> fields;
  for (const ScalarCall& member : members) {
    arguments.insert(arguments.end(), member.arguments.begin(), member.arguments.end());
    fields.push_back({std::to_string(fields.size()), member.result});
  }
  const DataType result = DataType::structure(std::move(fields));
  return {std::move(arguments), result,
          [kernel = std::make_shared<QueryKernel>(program, runner), members = std::move(members), result] {
            return as_function(std::make_shared<ThreadFusion>(*kernel, members, result));
          }};
}

}  // namespace firesteel::engine
