#include "codegen/jit.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Error.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <atomic>
#include <optional>

#include "codegen/batch_loop.h"
#include "codegen/hot_bitcode.h"
#include "codegen/lanes.h"
#include "common/error.h"

namespace firesteel::codegen {
namespace {

// What is left to do after inlining, as the inlined functions were optimised when Firesteel was built.
constexpr const char* passes =
    "globaldce,function(simplifycfg,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,"
    "correlated-propagation,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce)";
constexpr const char* vector_passes =
    "function(instcombine<no-verify-fixpoint>,lower-switch,loop-vectorize<vectorize-forced-only;interleave-forced-only>"
    ","
    "instcombine<no-verify-fixpoint>,simplifycfg)";

std::string lanes_name(const std::string& name) { return name + "_lanes"; }

template <class Pointer>
auto owned(Pointer pointer, void (*dispose)(Pointer)) {
  return std::unique_ptr<std::remove_pointer_t<Pointer>, void (*)(Pointer)>(pointer, dispose);
}

std::string taken(char* message) { return owned(message, LLVMDisposeMessage).get(); }

void check(LLVMErrorRef error) {
  if (error != nullptr)
    throw internal_error(std::string("LLVM: ") + owned(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get());
}

// The process's one linker of kernels. Never freed, as kernels may run while the process ends.
struct Jit {
  Jit() {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    check(LLVMOrcCreateLLJIT(&linker, nullptr));
    std::vector<LLVMOrcCSymbolMapPair> symbols;
    for (const NativeSymbol& symbol : hot_symbols()) {
      symbols.push_back({LLVMOrcLLJITMangleAndIntern(linker, symbol.name),
                         {reinterpret_cast<uint64_t>(symbol.address), {LLVMJITSymbolGenericFlagsExported, 0}}});
    }
    check(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(linker),
                                LLVMOrcAbsoluteSymbols(symbols.data(), symbols.size())));
    triple = LLVMOrcLLJITGetTripleString(linker);
    cpu = taken(LLVMGetHostCPUName());
    features = taken(LLVMGetHostCPUFeatures());
    char* message = nullptr;
    if (LLVMGetTargetFromTriple(triple, &target, &message) != 0) throw internal_error("LLVM: " + taken(message));
  }

  static Jit& instance() {
    static Jit* const jit = new Jit;
    return *jit;
  }

  LLVMOrcLLJITRef linker = nullptr;
  LLVMTargetRef target = nullptr;
  const char* triple;
  std::string cpu;
  std::string features;
  std::atomic<uint64_t> kernels = 0;
};

template <class Visit>
void for_each_definition(LLVMModuleRef module, Visit visit) {
  for (LLVMValueRef each = LLVMGetFirstFunction(module); each != nullptr; each = LLVMGetNextFunction(each)) {
    if (LLVMIsDeclaration(each) == 0) visit(each);
  }
  for (LLVMValueRef each = LLVMGetFirstGlobal(module); each != nullptr; each = LLVMGetNextGlobal(each)) {
    if (LLVMIsDeclaration(each) == 0) visit(each);
  }
}

// Reads a function's body only when the linker asks for it.
LLVMModuleRef load_hot_module(LLVMContextRef context) {
  LLVMModuleRef module = nullptr;
  LLVMMemoryBufferRef bytes =
      LLVMCreateMemoryBufferWithMemoryRange(hot_bitcode().data(), hot_bitcode().size(), "hot", 0);
  if (LLVMGetBitcodeModuleInContext2(context, bytes, &module) != 0)
    throw internal_error("LLVM cannot read the runtime");
  for_each_definition(module, [](LLVMValueRef each) {
    if (LLVMGetLinkage(each) == LLVMExternalLinkage) LLVMSetLinkage(each, LLVMLinkOnceODRLinkage);
  });
  return module;
}

void prepare_for_inlining(LLVMValueRef definition) {
  if (LLVMGetLinkage(definition) != LLVMLinkOnceODRLinkage) return;
  LLVMSetLinkage(definition, LLVMInternalLinkage);
  LLVMSetComdat(definition, nullptr);
  if (LLVMIsAFunction(definition) == nullptr) return;
  for (const std::string_view name : {"target-cpu", "target-features", "tune-cpu"}) {
    LLVMRemoveStringAttributeAtIndex(definition, LLVMAttributeFunctionIndex, name.data(), name.size());
  }
  constexpr std::string_view never = "noinline";
  const unsigned kind = LLVMGetEnumAttributeKindForName(never.data(), never.size());
  if (LLVMGetEnumAttributeAtIndex(definition, LLVMAttributeFunctionIndex, kind) == nullptr)
    add_attribute(definition, "alwaysinline");
}

void note_diagnostic(LLVMDiagnosticInfoRef diagnostic, void* error) {
  if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    *static_cast<std::string*>(error) = taken(LLVMGetDiagInfoDescription(diagnostic));
}

// Threads share nothing of this, so they can compile at once.
class Translation {
 public:
  Translation(const compiler::Program& program, const std::string& name)
      : machine_(LLVMCreateTargetMachine(jit_.target, jit_.triple, jit_.cpu.c_str(), jit_.features.c_str(),
                                         LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall),
                 LLVMDisposeTargetMachine) {
    LLVMContextSetDiscardValueNames(context_.get(), 1);
    // Else LLVM would print its remarks, and end the process on an error.
    LLVMContextSetDiagnosticHandler(context_.get(), note_diagnostic, &error_);
    module_ = LLVMModuleCreateWithNameInContext("kernel", context_.get());
    LLVMModuleRef hot = load_hot_module(context_.get());
    LLVMSetTarget(module_, LLVMGetTarget(hot));
    LLVMSetDataLayout(module_, LLVMGetDataLayoutStr(hot));
    Emitter emitter(module_, hot);
    std::optional<LaneLoop> lanes;
    if (suits_lanes(program)) lanes.emplace(emitter, program, lanes_name(name).c_str());
    emit_program(emitter, program, name.c_str(), lanes.has_value());
    if (LLVMLinkModules2(module_, hot) != 0) throw internal_error("LLVM cannot link the runtime");
    for_each_definition(module_, prepare_for_inlining);
    run("always-inline");
    if (lanes) lanes->cut_off_calls();
    run(passes);
    if (!lanes) return;
    lanes->spell_out_overflows();
    run(vector_passes);
    lane_texts_ = lanes->texts();
  }

  // Nothing if it has no lanes.
  const std::optional<std::vector<std::string_view>>& lane_texts() const { return lane_texts_; }

  std::string text() const { return taken(LLVMPrintModuleToString(module_)); }

  LLVMMemoryBufferRef object_file() const {
    LLVMMemoryBufferRef object = nullptr;
    char* message = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine_.get(), module_, LLVMObjectFile, &message, &object) != 0) {
      throw internal_error("LLVM: " + taken(message));
    }
    if (error_.empty()) return object;
    LLVMDisposeMemoryBuffer(object);
    throw internal_error("LLVM: " + error_);
  }

 private:
  void run(const char* pipeline) {
    const auto options = owned(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
    check(LLVMRunPasses(module_, pipeline, machine_.get(), options.get()));
  }

  const Jit& jit_ = Jit::instance();
  std::string error_;
  decltype(owned(LLVMContextCreate(), LLVMContextDispose)) context_ = owned(LLVMContextCreate(), LLVMContextDispose);
  decltype(owned(LLVMTargetMachineRef(), LLVMDisposeTargetMachine)) machine_;
  LLVMModuleRef module_ = nullptr;  // belongs to the context
  std::optional<std::vector<std::string_view>> lane_texts_;
};

void unload(LLVMOrcResourceTrackerRef tracker) {
  LLVMConsumeError(LLVMOrcResourceTrackerRemove(tracker));  // If this fails, the code merely stays in memory.
  LLVMOrcReleaseResourceTracker(tracker);
  LLVMOrcSymbolStringPoolClearDeadEntries(
      LLVMOrcExecutionSessionGetSymbolStringPool(LLVMOrcLLJITGetExecutionSession(Jit::instance().linker)));
}

}  // namespace

MachineCode generate(const compiler::Program& program) {
  Jit& jit = Jit::instance();
  const std::string name = "kernel_" + std::to_string(++jit.kernels);
  const Translation translation(program, name);
  LLVMMemoryBufferRef object = translation.object_file();
  auto tracker = owned(LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit.linker)), unload);
  check(LLVMOrcLLJITAddObjectFileWithRT(jit.linker, tracker.get(), object));
  const auto address_of = [&](const std::string& symbol) {
    LLVMOrcExecutorAddress address = 0;
    check(LLVMOrcLLJITLookup(jit.linker, &address, symbol.c_str()));
    return address;
  };
  MachineCode code{.function = std::bit_cast<BatchFunction>(address_of(name)), .owner = std::move(tracker)};
  if (!translation.lane_texts()) return code;
  code.lanes = std::bit_cast<LaneFunction>(address_of(lanes_name(name)));
  code.lane_texts = *translation.lane_texts();
  return code;
}

std::string optimised_llvm(const compiler::Program& program) { return Translation(program, "kernel").text(); }

}  // namespace firesteel::codegen
