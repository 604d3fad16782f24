#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/batch_frame.h"
#include "compiler/program.h"

namespace firesteel::codegen {

// Frees the code when it is destroyed.
struct MachineCode {
  BatchFunction function;
  LaneFunction lanes = nullptr;
  std::vector<std::string_view> lane_texts;
  std::shared_ptr<void> owner;
};

MachineCode generate(const compiler::Program& program);
// The LLVM IR after optimisation, for those who work on the compiler.
std::string optimised_llvm(const compiler::Program& program);

}  // namespace firesteel::codegen
