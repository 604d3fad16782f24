#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "common/cancellation.h"
#include "common/column.h"
#include "compiler/compiler.h"

namespace firesteel::codegen {

// A UDF as machine code. Threads may share one.
class Kernel;

// Recent kernels are cached by their programs' fingerprints. A kernel keeps its program alive.
std::shared_ptr<const Kernel> kernel_for(const std::shared_ptr<const compiler::Program>& program);

// What a batch left for the caller to do.
struct KernelOutcome {
  // Rows for the interpreter, ascending. Their results are unwritten and not null, and they had no side effect.
  // They are all of the rows where the interpreter's answer may depend on the batch.
  std::vector<uint32_t> exits;
  // What the other rows printed and logged. Spark's workers send both to stderr.
  std::string output;
};

// One thread's means to run a kernel.
class KernelRunner {
 public:
  KernelRunner(std::shared_ptr<const Kernel> kernel, const Cancellation& cancellation);
  ~KernelRunner();

  // The outcome is valid until the next call. Throws if cancelled.
  const KernelOutcome& run(const Batch& arguments, ColumnWriter& result);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace firesteel::codegen
