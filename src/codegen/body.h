#pragma once

#include <functional>
#include <vector>

#include "codegen/emitter.h"
#include "compiler/ir.h"

namespace firesteel::codegen {

// What differs between the function for a row and a recursive one.
struct Surroundings {
  std::vector<LLVMValueRef> functions;  // by their number in the program
  std::vector<Words> parameters;
  LLVMValueRef depth;  // of recursion
  LLVMBasicBlockRef on_exit;
  LLVMBasicBlockRef on_failure;
  std::function<Words(size_t column)> read_argument;
  std::function<void(Words result, const compiler::Operand& operand)> give_back;
  // Only for lanes: the instructions that are emitted, where the others exit; and what stands for a text.
  std::function<bool(const compiler::Instruction&)> admits;
  std::function<Words(python::Value text)> stand_in;
};

// Stops if the query is cancelled.
void emit_poll(Emitter& emit);
// Continues the emitter's block with the IR of `function`.
void emit_body(Emitter& emitter, const compiler::Function& function, const Surroundings& surroundings);

}  // namespace firesteel::codegen
