#include "codegen/lanes.h"

#include <llvm-c/DebugInfo.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "codegen/batch_frame.h"
#include "codegen/body.h"
#include "codegen/cells.h"

namespace firesteel::codegen {
namespace {

using compiler::Function;
using compiler::Instruction;
using compiler::Op;
using compiler::Operand;
using python::Kind;

// Every lane goes down every path, which pays only in a small function.
constexpr size_t largest_function = 200;
constexpr size_t most_texts = 250;  // for an outcome of one byte

// Texts are constants that are only passed on, so their numbers can stand in for them.
bool admits(const Function& function, const Instruction& instruction) {
  if (instruction.op != Op::Call) return true;
  const auto is_plain = [](const Operand& each) { return each.kinds.within(scalar_kinds | Kind::Prepared); };
  const python::KindSet result = function.values[instruction.result].kinds;
  return is_inlined(*instruction.entry) && !instruction.entry->has_effect && !result.empty() &&
         result.within(scalar_kinds) && std::ranges::all_of(instruction.operands, is_plain);
}

bool is_rare(const Function& function, const Instruction& call) {
  return function.values[call.result].kinds.empty() || call.entry->name == "native.convert_result";
}

// Whether the paths on which nothing fails need no call, and some give a result.
bool has_only_plain_paths(const Function& function) {
  std::vector<bool> is_reached(function.blocks.size());
  is_reached[0] = true;
  bool gives_result = false;
  for (size_t id = 0; id < function.blocks.size(); ++id) {
    for (const Instruction& each :
         is_reached[id] ? std::span(function.blocks[id].instructions) : std::span<Instruction>()) {
      if (!admits(function, each) && !is_rare(function, each)) return false;
      if (!admits(function, each)) break;
      gives_result |= each.op == Op::Return && each.operands[0].kinds != Kind::None;
      if (each.op != Op::Jump && each.op != Op::Branch) continue;
      for (const compiler::BlockId target : each.targets) is_reached[target] = true;
    }
  }
  return gives_result;
}

template <class Visit>
void for_each_instruction(LLVMValueRef function, Visit visit) {
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block != nullptr;
       block = LLVMGetNextBasicBlock(block)) {
    for (LLVMValueRef each = LLVMGetFirstInstruction(block); each != nullptr; each = LLVMGetNextInstruction(each))
      visit(each);
  }
}

// Empty for an instruction that calls no intrinsic.
std::string_view intrinsic_of(LLVMValueRef instruction) {
  size_t size = 0;
  if (LLVMIsAIntrinsicInst(instruction) == nullptr) return "";
  const char* name = LLVMGetValueName2(LLVMGetCalledValue(instruction), &size);
  return {name, size};
}

void ask_for_vectors(const Emitter& emit, LLVMValueRef latch) {
  LLVMContextRef context = LLVMGetModuleContext(emit.module());
  const auto option = [&](std::string_view name, unsigned bits, uint64_t value) {
    std::array parts{LLVMMDStringInContext2(context, name.data(), name.size()),
                     LLVMValueAsMetadata(LLVMConstInt(emit.integer_type(bits), value, 0))};
    return LLVMMDNodeInContext2(context, parts.data(), parts.size());
  };
  std::array parts{LLVMTemporaryMDNode(context, nullptr, 0), option("llvm.loop.vectorize.enable", 1, 1),
                   option("llvm.loop.vectorize.width", 32, lane_count), option("llvm.loop.interleave.count", 32, 1)};
  LLVMValueRef loop = LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, parts.data(), parts.size()));
  constexpr std::string_view kind = "llvm.loop";
  LLVMSetMetadata(latch, LLVMGetMDKindIDInContext(context, kind.data(), kind.size()), loop);
  LLVMMetadataReplaceAllUsesWith(parts[0], LLVMValueAsMetadata(loop));  // A loop's node begins with itself.
}

// May also say so of a product that only comes close.
LLVMValueRef product_overflows(const Emitter& emit, LLVMValueRef a, LLVMValueRef b) {
  if (LLVMIsAConstantInt(b) != nullptr) {
    const int64_t factor = LLVMConstIntGetSExtValue(b);
    const uint64_t size = std::max<uint64_t>(factor < 0 ? -static_cast<uint64_t>(factor) : factor, 1);
    const uint64_t limit = std::numeric_limits<int64_t>::max() / size;
    return LLVMBuildICmp(emit, LLVMIntUGT, LLVMBuildAdd(emit, a, emit.word(limit), ""), emit.word(2 * limit), "");
  }
  const auto roughly = [&](LLVMValueRef value) { return LLVMBuildSIToFP(emit, value, emit.double_type, ""); };
  LLVMValueRef product = LLVMBuildFMul(emit, roughly(a), roughly(b), "");
  LLVMValueRef square = LLVMBuildFMul(emit, product, product, "");
  return LLVMBuildFCmp(emit, LLVMRealOGE, square, LLVMConstReal(emit.double_type, 0x1p124), "");
}

// The result and the flag of an intrinsic that checks for overflow, from operations that have vector forms.
std::optional<std::array<LLVMValueRef, 2>> spelled_out(const Emitter& emit, LLVMValueRef call) {
  const std::string_view name = intrinsic_of(call);
  const bool adds = name == "llvm.sadd.with.overflow.i64";
  const bool multiplies = name == "llvm.smul.with.overflow.i64";
  if (!adds && !multiplies && name != "llvm.ssub.with.overflow.i64") return std::nullopt;
  LLVMPositionBuilderBefore(emit, call);
  LLVMValueRef a = LLVMGetOperand(call, 0);
  LLVMValueRef b = LLVMGetOperand(call, 1);
  if (multiplies) return {{LLVMBuildMul(emit, a, b, ""), product_overflows(emit, a, b)}};
  LLVMValueRef result = adds ? LLVMBuildAdd(emit, a, b, "") : LLVMBuildSub(emit, a, b, "");
  LLVMValueRef signs =
      LLVMBuildAnd(emit, LLVMBuildXor(emit, a, result, ""), LLVMBuildXor(emit, b, adds ? result : a, ""), "");
  return {{result, LLVMBuildICmp(emit, LLVMIntSLT, signs, emit.word(uint64_t{0}), "")}};
}

}  // namespace

bool suits_lanes(const compiler::Program& program) {
  const Function& function = program.specialised[0];
  const python::ColumnType& result = *program.result;
  if (program.specialised.size() > 1 || function.size() > largest_function) return false;
  if (!is_stored_directly(result) || result.kind == Kind::Bytes || result.kind == Kind::None) return false;
  const auto is_text = [](const compiler::ValueInfo& each) { return each.constant && each.constant->is(Kind::Str); };
  if (static_cast<size_t>(std::ranges::count_if(function.values, is_text)) > most_texts) return false;
  for (const compiler::Block& block : function.blocks) {
    for (const Instruction& each : block.instructions) {
      if (each.op == Op::Poll) return false;
      const python::ColumnType* column = each.op == Op::Argument ? program.arguments[each.number].get() : nullptr;
      if (column != nullptr && (column->storage == Storage::Text || !is_read_directly(*column, program))) return false;
    }
  }
  return has_only_plain_paths(function);
}

LaneLoop::LaneLoop(Emitter& emitter, const compiler::Program& program, const char* name)
    : emit_(emitter), program_(program) {
  std::array types{emit_.pointer_type, emit_.pointer_type, emit_.pointer_type, emit_.word_type};
  LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetModuleContext(emit_.module()));
  function_ = LLVMAddFunction(emit_.module(), name, LLVMFunctionType(nothing, types.data(), types.size(), 0));
  for (const LLVMAttributeIndex written : {2, 3}) add_attribute(function_, "noalias", 0, written);
  LLVMValueRef context = emit_.start_without_frame(function_);
  for (size_t i = 0; i < program.arguments.size(); ++i) {
    const auto part = [&](size_t offset) {
      return emit_.load_pointer(LLVMGetParam(function_, 0), i * sizeof(LaneInput) + offset);
    };
    inputs_.emplace_back(part(offsetof(LaneInput, cells)), part(offsetof(LaneInput, nulls)));
  }
  LLVMValueRef rows = LLVMBuildNUWMul(emit_, LLVMGetParam(function_, 3), emit_.word(lane_count), "");
  LLVMBasicBlockRef before = emit_.block();
  LLVMBasicBlockRef head = emit_.new_block();
  LLVMBasicBlockRef body = emit_.new_block();
  LLVMBasicBlockRef done = emit_.new_block();
  redo_ = emit_.new_block();
  next_ = emit_.new_block();
  LLVMTypeRef byte = emit_.integer_type(8);
  LLVMBuildBr(emit_, head);

  emit_.move_to(head);
  row_ = emit_.merge({{emit_.word(uint64_t{0}), before}});
  LLVMBuildMemSet(emit_, context, LLVMConstNull(byte), emit_.word(sizeof(python::Context)), alignof(uint64_t));
  LLVMBuildBr(emit_, body);

  emit_.move_to(next_);
  outcome_ = LLVMBuildPhi(emit_, byte, "");
  if (program.result->kind != Kind::Str) {
    LLVMTypeRef cell = cell_type(emit_, program.result->storage);
    cell_ = LLVMBuildPhi(emit_, cell, "");
    LLVMBuildStore(emit_, cell_, emit_.element(cell, LLVMGetParam(function_, 1), row_));
  }
  LLVMBuildStore(emit_, outcome_, emit_.element(byte, LLVMGetParam(function_, 2), row_));
  LLVMValueRef next_row = LLVMBuildNUWAdd(emit_, row_, emit_.word(1), "");
  LLVMAddIncoming(row_, &next_row, &next_, 1);
  ask_for_vectors(emit_, LLVMBuildCondBr(emit_, emit_.equal(next_row, rows), done, head));
  emit_.move_to(done);
  LLVMBuildRetVoid(emit_);
  emit_.move_to(redo_);
  finish_row(emit_.word(static_cast<uint64_t>(LaneOutcome::Redo)),
             cell_ != nullptr ? LLVMGetUndef(LLVMTypeOf(cell_)) : nullptr);

  emit_.move_to(body);
  const Function& function = program.specialised[0];
  emit_body(emit_, function,
            {.on_exit = redo_,
             .on_failure = redo_,
             .read_argument = [this](size_t column) { return read(column); },
             .give_back = [this](Words result, const Operand& operand) { give_back(result, operand.kinds); },
             .admits = [&](const Instruction& each) { return admits(function, each); },
             .stand_in = [this](python::Value text) { return stand_in(text); }});
}

Words LaneLoop::stand_in(python::Value text) {
  const std::string_view view = python::Str::from(text).text;
  const size_t number = std::ranges::find(texts_, view) - texts_.begin();
  if (number == texts_.size()) texts_.push_back(view);
  return {emit_.word(static_cast<size_t>(LaneOutcome::FirstText) + number), emit_.meta(Kind::Str)};
}

Words LaneLoop::read(size_t column) {
  const python::ColumnType& type = *program_.arguments[column];
  const auto [cells, nulls] = inputs_[column];
  const Words value = read_present(emit_, type, program_, emit_.element(cell_type(emit_, type.storage), cells, row_));
  if (!type.nullable) return value;
  // A date fails whether or not its cell is null, as the Context keeps the failure.
  emit_.leave_if(emit_.equal(value.meta, emit_.meta(Kind::Failed)), redo_, true);
  LLVMTypeRef byte = emit_.integer_type(8);
  LLVMValueRef is_null =
      LLVMBuildIsNotNull(emit_, LLVMBuildLoad2(emit_, byte, emit_.element(byte, nulls, row_), ""), "");
  return {LLVMBuildSelect(emit_, is_null, emit_.word(uint64_t{0}), value.payload, ""),
          LLVMBuildSelect(emit_, is_null, emit_.meta(Kind::None), value.meta, "")};
}

void LaneLoop::give_back(Words result, python::KindSet kinds) {
  const auto word = [&](LaneOutcome outcome) { return emit_.word(static_cast<uint64_t>(outcome)); };
  LLVMValueRef outcome = cell_ != nullptr ? word(LaneOutcome::Stored) : result.payload;
  if (kinds.overlaps(Kind::None))
    outcome = LLVMBuildSelect(emit_, emit_.is(result.meta, Kind::None), word(LaneOutcome::Null), outcome, "");
  finish_row(outcome, cell_ != nullptr ? as_cell(emit_, *program_.result, result) : nullptr);
}

void LaneLoop::finish_row(LLVMValueRef outcome, LLVMValueRef cell) {
  LLVMBasicBlockRef from = emit_.block();
  outcome = LLVMBuildTrunc(emit_, outcome, LLVMTypeOf(outcome_), "");
  LLVMAddIncoming(outcome_, &outcome, &from, 1);
  if (cell_ != nullptr) LLVMAddIncoming(cell_, &cell, &from, 1);
  LLVMBuildBr(emit_, next_);
}

// What leads to a block with a call leads to `redo_` instead. The next pass, which must be simplifycfg, drops the
// block.
void LaneLoop::cut_off_calls() const {
  std::set<LLVMBasicBlockRef> with_calls;
  for_each_instruction(function_, [&](LLVMValueRef each) {
    const bool calls = LLVMIsACallInst(each) != nullptr || LLVMIsAInvokeInst(each) != nullptr;
    if (calls && intrinsic_of(each).empty()) with_calls.insert(LLVMGetInstructionParent(each));
  });
  for_each_instruction(function_, [&](LLVMValueRef each) {
    if (LLVMIsATerminatorInst(each) == nullptr || with_calls.contains(LLVMGetInstructionParent(each))) return;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(each); ++i) {
      if (with_calls.contains(LLVMGetSuccessor(each, i))) LLVMSetSuccessor(each, i, redo_);
    }
  });
}

void LaneLoop::spell_out_overflows() const {
  for_each_instruction(function_, [&](LLVMValueRef each) {
    const std::optional<std::array<LLVMValueRef, 2>> parts = spelled_out(emit_, each);
    if (!parts) return;
    LLVMValueRef pair = LLVMGetPoison(LLVMTypeOf(each));
    for (unsigned i = 0; i < parts->size(); ++i) pair = LLVMBuildInsertValue(emit_, pair, (*parts)[i], i, "");
    LLVMReplaceAllUsesWith(each, pair);
  });
}

}  // namespace firesteel::codegen
