#pragma once

// CPython processes that unpickle and run UDFs, under Spark's contract for arguments, results and errors.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/cancellation.h"
#include "common/owned_column.h"
#include "plan/python_function.h"
#include "plan/settings.h"
#include "plan/vocabulary.h"

namespace firesteel::workers {

class Ledger;
class Reserve;

struct UdfInvocation {
  std::vector<plan::PythonFunctionPtr> chain;  // each is given the very object that the one before returned
  std::vector<size_t> argument_columns;        // indexes into UdfTask::input
  std::vector<std::string> keywords;           // one for each argument; empty when passed by position
};

// UDFs of one EvalType over the same rows. Their state starts afresh in each task.
struct UdfTask {
  std::vector<Field> input;
  std::vector<UdfInvocation> invocations;
  int partition = 0;

  std::vector<size_t> group_sizes;  // of neighbouring rows, for a function that takes groups
  // The last so many columns of the input are no arguments. They are the keys of the groups, or else what a table
  // function passes through. An aggregate and a table function give them back after their own columns.
  size_t companions = 0;
  plan::Options details;  // for the worker's code of this kind of function
};

// Gives the next input batch as a stream of arrow::BatchEncoder's, or nothing at the end.
using InputSource = std::function<std::optional<std::string>()>;

// A task in progress. It has a worker to itself until it is destroyed, finished or not.
class UdfRun {
 public:
  virtual ~UdfRun() = default;

  // The next results, or nothing at the end: a column for each invocation, or else those of the function's rows. Asks
  // `input` only when the worker wants rows, so scalar UDFs that take no iterator answer each batch before they ask for
  // another. Throws what Spark would raise.
  virtual std::optional<Table> next(const InputSource& input) = 0;
};

// Starts workers as they are needed, and reuses them. Threads may share it.
class WorkerPool {
 public:
  // Workers run `python`, and begin each task with the `sys.path` that `search_path` gives then, and with this
  // process's environment and working folder.
  WorkerPool(std::string python, std::function<std::vector<std::string>()> search_path);
  ~WorkerPool();

  // Plain data for compiler::compile.
  std::string snapshot(const std::vector<plan::PythonFunctionPtr>& chain, const Cancellation& cancellation);
  // Whether a call of one of the task's functions might tell which calls came before it.
  bool may_keep_state(const UdfTask& task, const Cancellation& cancellation);
  bool has_idle_worker() const;
  // `cancellation` must outlive the calls of UdfRun::next.
  std::unique_ptr<UdfRun> start(const UdfTask& task, const plan::Settings& settings, const Cancellation& cancellation);

  const std::shared_ptr<Reserve>& reserve() const { return reserve_; }
  Ledger& ledger() const;

 private:
  std::shared_ptr<Reserve> reserve_;
};

}  // namespace firesteel::workers
