#pragma once

#include <memory>
#include <string>

#include "codegen/batch_frame.h"
#include "compiler/program.h"

namespace firesteel::codegen {

// Frees the code when it is destroyed.
struct MachineCode {
  BatchFunction function;
  std::shared_ptr<void> owner;
};

MachineCode generate(const compiler::Program& program);
// The LLVM IR after optimisation, for those who work on the compiler.
std::string optimised_llvm(const compiler::Program& program);

}  // namespace firesteel::codegen
