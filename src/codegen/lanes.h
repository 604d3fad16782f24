#pragma once

// A kernel of plain arithmetic and branches also gets a LaneFunction, which does several rows at once in the lanes of
// vector registers. It only marks a row that overflows, raises or needs a call, for the BatchFunction to do again.

#include <optional>
#include <string_view>
#include <vector>

#include "codegen/emitter.h"
#include "compiler/program.h"

namespace firesteel::codegen {

bool suits_lanes(const compiler::Program& program);

// Is emitted as a plain loop, and then reshaped between LLVM's passes until the vectoriser takes it.
class LaneLoop {
 public:
  LaneLoop(Emitter& emitter, const compiler::Program& program, const char* name);

  // After inlining, and before any other pass.
  void cut_off_calls() const;
  // After simplifying, and before vectorising.
  void spell_out_overflows() const;

  // For the outcomes from FirstText on.
  const std::vector<std::string_view>& texts() const { return texts_; }

 private:
  Words stand_in(python::Value text);
  Words read(size_t column);
  void give_back(Words result, python::KindSet kinds);
  void finish_row(LLVMValueRef outcome, LLVMValueRef cell);

  Emitter& emit_;
  const compiler::Program& program_;
  LLVMValueRef function_;
  std::vector<std::pair<LLVMValueRef, LLVMValueRef>> inputs_;  // cells and nulls
  LLVMValueRef row_;
  LLVMBasicBlockRef redo_;
  LLVMBasicBlockRef next_;
  LLVMValueRef outcome_;  // the parameters of `next_`
  LLVMValueRef cell_ = nullptr;
  std::vector<std::string_view> texts_;
};

}  // namespace firesteel::codegen
