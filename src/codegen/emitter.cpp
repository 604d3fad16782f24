#include "codegen/emitter.h"

#include <array>

#include "codegen/batch_frame.h"
#include "codegen/hot_bitcode.h"

namespace firesteel::codegen {
namespace {

using python::Kind;

const char* hot_name_of(const void* thunk) {
  static const std::map<const void*, const char*> names = [] {
    std::map<const void*, const char*> all;
    for (const NativeSymbol& symbol : hot_symbols()) all[symbol.address] = symbol.name;
    return all;
  }();
  const auto found = names.find(thunk);
  return found != names.end() ? found->second : nullptr;
}

LLVMAttributeRef attribute(LLVMContextRef context, std::string_view name, uint64_t value) {
  return LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(name.data(), name.size()), value);
}

}  // namespace

bool is_inlined(const python::Entry& entry) {
  return hot_name_of(reinterpret_cast<const void*>(entry.thunk)) != nullptr;
}

void add_attribute(LLVMValueRef function, std::string_view name, uint64_t value, LLVMAttributeIndex place) {
  LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
  LLVMAddAttributeAtIndex(function, place, attribute(context, name, value));
}

Emitter::Emitter(LLVMModuleRef module, LLVMModuleRef hot)
    : module_(module),
      hot_(hot),
      context_(LLVMGetModuleContext(module)),
      builder_(LLVMCreateBuilderInContext(context_)) {
  word_type = LLVMInt64TypeInContext(context_);
  pointer_type = LLVMPointerTypeInContext(context_, 0);
  double_type = LLVMDoubleTypeInContext(context_);
  float_type = LLVMFloatTypeInContext(context_);
  std::array words{word_type, word_type};
  words_type = LLVMStructTypeInContext(context_, words.data(), words.size(), 0);
}

Emitter::~Emitter() { LLVMDisposeBuilder(builder_); }

Words Emitter::constant(python::Value value) {
  // LLVM folds comparisons and copies of text whose bytes it can see.
  constexpr size_t longest_visible = 32;
  if (!value.is(Kind::Str) || python::Str::from(value).text.size() > longest_visible)
    return {word(value.payload), word(value.meta)};
  const std::string_view text = python::Str::from(value).text;
  LLVMValueRef& global = texts_[text];
  if (global == nullptr) {
    LLVMValueRef bytes = LLVMConstStringInContext2(context_, text.data(), text.size(), 0);
    global = LLVMAddGlobal(module_, LLVMTypeOf(bytes), "");
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, 1);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
  }
  return {LLVMConstPtrToInt(global, word_type), word(value.meta)};
}

Words Emitter::pointer(LLVMValueRef address) const {
  return {LLVMBuildPtrToInt(builder_, address, word_type, ""), meta(Kind::Prepared)};
}

void Emitter::start(LLVMValueRef function) {
  function_ = function;
  shared_arguments_.clear();
  constexpr uint64_t at_calls = 1;
  add_attribute(function, "uwtable", at_calls);  // A full arena and a cancelled query are thrown through kernels.
  move_to(new_block());
  row_context_ = load_pointer(frame(), offsetof(BatchFrame, context));
  cancelled_ = load_pointer(frame(), offsetof(BatchFrame, cancelled));
}

LLVMValueRef Emitter::start_without_frame(LLVMValueRef function) {
  function_ = function;
  shared_arguments_.clear();
  move_to(new_block());
  return row_context_ =
             LLVMBuildAlloca(builder_, LLVMArrayType2(word_type, sizeof(python::Context) / sizeof(uint64_t)), "");
}

void Emitter::leave_if(LLVMValueRef condition, LLVMBasicBlockRef target, bool is_rare) const {
  LLVMBasicBlockRef next = new_block();
  LLVMValueRef branch = LLVMBuildCondBr(builder_, condition, target, next);
  move_to(next);
  if (!is_rare) return;
  constexpr std::string_view name = "branch_weights";
  const auto weight = [&](unsigned value) { return LLVMValueAsMetadata(LLVMConstInt(integer_type(32), value, 0)); };
  std::array weights{LLVMMDStringInContext2(context_, name.data(), name.size()), weight(1), weight(2000)};
  LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(context_, "prof", 4),
                  LLVMMetadataAsValue(context_, LLVMMDNodeInContext2(context_, weights.data(), weights.size())));
}

LLVMValueRef Emitter::merge(std::initializer_list<std::pair<LLVMValueRef, LLVMBasicBlockRef>> incoming) const {
  LLVMValueRef phi = LLVMBuildPhi(builder_, LLVMTypeOf(incoming.begin()->first), "");
  for (auto [value, from] : incoming) LLVMAddIncoming(phi, &value, &from, 1);
  return phi;
}

LLVMValueRef Emitter::element(LLVMTypeRef type, LLVMValueRef array, LLVMValueRef index) const {
  return LLVMBuildInBoundsGEP2(builder_, type, array, &index, 1, "");
}

LLVMValueRef Emitter::field(LLVMValueRef object, size_t offset) const {
  return element(integer_type(8), object, word(offset));
}

LLVMValueRef Emitter::load_pointer(LLVMValueRef object, size_t offset) const {
  return LLVMBuildLoad2(builder_, pointer_type, field(object, offset), "");
}

LLVMValueRef Emitter::is(LLVMValueRef meta, python::KindSet kinds) const {
  LLVMValueRef kind = LLVMBuildAnd(builder_, meta, word(0xff), "");
  if (kinds.count() == 1) return equal(kind, this->meta(kinds.first()));
  return LLVMBuildTrunc(builder_, LLVMBuildLShr(builder_, word(kinds.bits()), kind, ""), integer_type(1), "");
}

LLVMValueRef Emitter::inlined_thunk(const python::Entry& entry) {
  const char* name = hot_name_of(reinterpret_cast<const void*>(entry.thunk));
  if (name == nullptr) return nullptr;
  if (LLVMValueRef declared = LLVMGetNamedFunction(module_, name)) return declared;
  return LLVMAddFunction(module_, name, LLVMGlobalGetValueType(LLVMGetNamedFunction(hot_, name)));
}

LLVMValueRef Emitter::stack_words(size_t count) const {
  LLVMBasicBlockRef here = block();
  LLVMPositionBuilderBefore(builder_, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function_)));
  LLVMValueRef memory = LLVMBuildAlloca(builder_, LLVMArrayType2(word_type, count), "");
  move_to(here);
  return memory;
}

Words Emitter::call(const python::Entry& entry, const std::vector<Words>& arguments, bool may_inline) {
  LLVMValueRef callee = may_inline ? inlined_thunk(entry) : nullptr;
  // An inlined call has memory of its own, which the optimiser then turns into registers.
  LLVMValueRef own = nullptr;
  LLVMValueRef& memory = callee != nullptr ? own : shared_arguments_[arguments.size()];
  if (memory == nullptr) memory = stack_words(2 * arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    LLVMBuildStore(builder_, arguments[i].payload, field(memory, i * sizeof(python::Value)));
    LLVMBuildStore(builder_, arguments[i].meta,
                   field(memory, i * sizeof(python::Value) + offsetof(python::Value, meta)));
  }
  std::array types{pointer_type, pointer_type, word_type};
  std::array values{row_context_, memory, word(arguments.size())};
  LLVMTypeRef type =
      callee != nullptr ? LLVMGlobalGetValueType(callee) : LLVMFunctionType(words_type, types.data(), types.size(), 0);
  if (callee == nullptr) callee = LLVMConstIntToPtr(word(reinterpret_cast<const void*>(entry.thunk)), pointer_type);
  return unpacked(LLVMBuildCall2(builder_, type, callee, values.data(), values.size(), ""));
}

Words Emitter::call(std::string_view name, const std::vector<Words>& arguments) {
  return call(*python::library().functions(name).front(), arguments);
}

Words Emitter::unpacked(LLVMValueRef result) const {
  return {LLVMBuildExtractValue(builder_, result, 0, ""), LLVMBuildExtractValue(builder_, result, 1, "")};
}

void Emitter::call_host(const void* function, bool is_rare) const {
  LLVMTypeRef parameter = pointer_type;
  LLVMValueRef argument = frame();
  LLVMValueRef call = LLVMBuildCall2(builder_, LLVMFunctionType(LLVMVoidTypeInContext(context_), &parameter, 1, 0),
                                     LLVMConstIntToPtr(word(function), pointer_type), &argument, 1, "");
  if (is_rare) LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, attribute(context_, "cold", 0));
}

}  // namespace firesteel::codegen
