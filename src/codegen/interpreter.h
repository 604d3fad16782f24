#pragma once

#include <cstdint>
#include <vector>

#include "codegen/batch_frame.h"
#include "compiler/program.h"

namespace firesteel::codegen {

// Runs a program's IR as it is, with the same results as its machine code and with no wait for LLVM.
class Interpreter {
 public:
  explicit Interpreter(const compiler::Program& program) : program_(program) {}

  // It stops once it has run about as many instructions as it was given fuel.
  void add_fuel(int64_t fuel) { fuel_ += fuel; }
  // Returns the first row that it has not done, which has had no effect.
  size_t run(BatchFrame& frame, size_t first, size_t end);

 private:
  struct OutOfFuel {};

  void run_row(BatchFrame& frame);
  // Returns a failed value if the row fails or exits.
  python::Value call(BatchFrame& frame, size_t function, std::vector<python::Value>& values, size_t depth);
  python::Value evaluate(BatchFrame& frame, const compiler::Instruction& instruction, size_t depth);
  std::vector<python::Value> constants_of(size_t function) const;

  const compiler::Program& program_;
  int64_t fuel_ = 0;
  std::vector<python::Value> row_values_;
  std::vector<python::Value> operands_;  // of the instruction being run
};

}  // namespace firesteel::codegen
