#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "common/cancellation.h"
#include "common/column.h"
#include "compiler/compiler.h"

namespace firesteel::codegen {

// A UDF, and its machine code once a runner has needed that. Threads may share one.
class Kernel;

// Recent kernels are cached by their programs' fingerprints. A kernel keeps its program alive.
std::shared_ptr<const Kernel> kernel_for(const std::shared_ptr<const compiler::Program>& program);

// Unless it has it already.
void generate_code(const Kernel& kernel);
// What LLVM took for that, or 0.
double generation_seconds(const Kernel& kernel);

// How a runner does its rows. The results are the same.
enum class Execution : uint8_t {
  MachineCode,
  Adaptive,  // interprets the IR until that has cost a good part of what LLVM would, and then turns to machine code
  Interpreted,
};

struct AccumulatorSum {
  int64_t accumulator;
  std::variant<int64_t, double> sum;
};

// What a batch left for the caller to do.
struct KernelOutcome {
  // Rows for the interpreter, ascending. Their results are unwritten and not null, and they had no side effect.
  // They are all of the rows where the interpreter's answer may depend on the batch.
  std::vector<uint32_t> exits;
  // What the other rows printed and logged. Spark's workers send both to stderr.
  std::string output;
  // What they added to accumulators. One may have several sums.
  std::vector<AccumulatorSum> sums;
};

// How many other threads may help with a batch just now.
using IdleCores = std::function<size_t()>;

// One thread's means to run a kernel.
class KernelRunner {
 public:
  KernelRunner(std::shared_ptr<const Kernel> kernel, const Cancellation& cancellation,
               Execution execution = Execution::MachineCode, IdleCores idle_cores = nullptr);
  ~KernelRunner();

  // The outcome is valid until the next call. Throws if cancelled.
  const KernelOutcome& run(const Batch& arguments, ColumnWriter& result);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace firesteel::codegen
