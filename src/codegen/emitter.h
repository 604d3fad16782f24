#pragma once

// Writes LLVM instructions, with the few types and conventions that kernels use.

#include <llvm-c/Core.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string_view>
#include <vector>

#include "runtime/python/table.h"

namespace firesteel::codegen {

// A python::Value: two i64.
struct Words {
  LLVMValueRef payload = nullptr;
  LLVMValueRef meta = nullptr;
};

class Emitter {
 public:
  // `hot` is the module that inlined thunks are later linked from.
  Emitter(LLVMModuleRef module, LLVMModuleRef hot);
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter();

  LLVMModuleRef module() const { return module_; }
  operator LLVMBuilderRef() const { return builder_; }  // NOLINT(google-explicit-constructor)

  LLVMTypeRef integer_type(unsigned bits) const { return LLVMIntTypeInContext(context_, bits); }
  LLVMValueRef word(uint64_t value) const { return LLVMConstInt(word_type, value, 0); }
  LLVMValueRef word(const void* address) const { return word(reinterpret_cast<uint64_t>(address)); }
  LLVMValueRef meta(python::Kind kind) const { return word(static_cast<uint64_t>(kind)); }
  Words constant(python::Value value);
  Words pointer(LLVMValueRef address) const;
  Words integer(LLVMValueRef value) const { return {value, meta(python::Kind::Int)}; }

  // Starts the body of a function whose first parameter is the BatchFrame.
  void start(LLVMValueRef function);
  // Starts one whose calls get a blank Context in its own memory, and returns that.
  LLVMValueRef start_without_frame(LLVMValueRef function);
  LLVMValueRef frame() const { return LLVMGetParam(function_, 0); }
  LLVMValueRef cancelled() const { return cancelled_; }
  LLVMBasicBlockRef new_block() const { return LLVMAppendBasicBlockInContext(context_, function_, ""); }
  LLVMBasicBlockRef block() const { return LLVMGetInsertBlock(builder_); }
  void move_to(LLVMBasicBlockRef block) const { LLVMPositionBuilderAtEnd(builder_, block); }
  // Goes to `target` if `condition` holds, and else on in a new block.
  void leave_if(LLVMValueRef condition, LLVMBasicBlockRef target, bool is_rare) const;
  LLVMValueRef merge(std::initializer_list<std::pair<LLVMValueRef, LLVMBasicBlockRef>> incoming) const;

  LLVMValueRef field(LLVMValueRef object, size_t offset) const;
  LLVMValueRef element(LLVMTypeRef type, LLVMValueRef array, LLVMValueRef index) const;
  LLVMValueRef load_pointer(LLVMValueRef object, size_t offset) const;
  LLVMValueRef equal(LLVMValueRef a, LLVMValueRef b) const { return LLVMBuildICmp(builder_, LLVMIntEQ, a, b, ""); }
  LLVMValueRef is(LLVMValueRef meta, python::KindSet kinds) const;

  Words call(const python::Entry& entry, const std::vector<Words>& arguments, bool may_inline = true);
  Words call(std::string_view name, const std::vector<Words>& arguments);
  Words unpacked(LLVMValueRef result) const;
  // Calls a function of the host that takes the BatchFrame.
  void call_host(const void* function, bool is_rare = false) const;

  LLVMTypeRef word_type;
  LLVMTypeRef pointer_type;
  LLVMTypeRef double_type;
  LLVMTypeRef float_type;
  LLVMTypeRef words_type;

 private:
  LLVMValueRef inlined_thunk(const python::Entry& entry);
  LLVMValueRef stack_words(size_t count) const;

  LLVMModuleRef module_;
  LLVMModuleRef hot_;
  LLVMContextRef context_;
  LLVMBuilderRef builder_;
  LLVMValueRef function_ = nullptr;
  LLVMValueRef row_context_ = nullptr;
  LLVMValueRef cancelled_ = nullptr;
  std::map<size_t, LLVMValueRef> shared_arguments_;  // by their number
  std::map<std::string_view, LLVMValueRef> texts_;
};

bool is_inlined(const python::Entry& entry);
void add_attribute(LLVMValueRef function, std::string_view name, uint64_t value = 0,
                   LLVMAttributeIndex place = LLVMAttributeFunctionIndex);

}  // namespace firesteel::codegen
