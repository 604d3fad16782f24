#pragma once

#include <vector>

#include "codegen/interpreter.h"
#include "codegen/kernel_code.h"
#include "codegen/lane_runner.h"

namespace firesteel::codegen {

// One thread's means to do some rows of a batch: in the interpreter, in lanes, or in the loop over rows.
class RowRunner {
 public:
  RowRunner(const Kernel& kernel, const Cancellation& cancellation, Execution execution);

  void start(const Batch& arguments, ColumnWriter& result);
  void run(size_t first, size_t end);
  // Adds what the rows since start() have left to do. Returns whether all of the batch must exit.
  bool finish(KernelOutcome& outcome);

 private:
  size_t interpret(size_t first, size_t end);
  void run_in_loop(const MachineCode& code, size_t first, size_t end);

  const Kernel& kernel_;
  Execution execution_;
  python::Context context_;
  Interpreter interpreter_;
  LaneRunner lanes_;
  Batch arguments_;
  std::vector<InputColumn> inputs_;
  std::vector<uint32_t> exits_;
  BatchFrame frame_;
};

}  // namespace firesteel::codegen
