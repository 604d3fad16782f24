#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "codegen/exit_rate.h"
#include "codegen/kernel.h"
#include "jni/own_stack.h"
#include "jni/packed_column.h"

namespace firesteel::jni {

struct CompiledUdf {
  // Throws, with the reason, where the UDF has to stay in Python.
  CompiledUdf(std::string_view snapshot, compiler::UdfSignature signature);

  compiler::UdfSignature signature;
  std::shared_ptr<const compiler::Program> program;
};

// What one of Spark's tasks has of a compiled UDF.
class KernelTask {
 public:
  // `is_auto` is whether spark.firesteel.compile leaves it to us when to make machine code, and when to give it up.
  KernelTask(const CompiledUdf& udf, bool is_auto);

  PackedColumn& argument(size_t index) { return arguments_.at(index); }
  // Fills result() and outcome(). Throws if cancelled.
  void run(size_t rows);
  const PackedColumn& result() const { return result_; }
  const codegen::KernelOutcome& outcome() const { return *outcome_; }
  // From any thread.
  void cancel() { cancellation_.cancel(); }

 private:
  void run_kernel(size_t rows);
  void exit_all(size_t rows);

  DataType result_type_;
  bool is_auto_;
  codegen::ExitRate exit_rate_;
  OwnStack stack_;
  Cancellation cancellation_;
  std::shared_ptr<const codegen::Kernel> kernel_;
  std::optional<codegen::KernelRunner> runner_;
  std::vector<PackedColumn> arguments_;
  std::vector<std::unique_ptr<Unpacker>> unpackers_;
  PackedColumn result_;
  codegen::KernelOutcome all_exit_;
  const codegen::KernelOutcome* outcome_ = &all_exit_;
};

}  // namespace firesteel::jni
