#include "codegen/body.h"

#include <algorithm>

#include "codegen/batch_frame.h"

namespace firesteel::codegen {
namespace {

using compiler::Instruction;
using compiler::Op;
using compiler::Operand;
using python::Kind;
using python::KindSet;

// Their values keep nothing but the kind in their second word.
constexpr KindSet bare_kinds = python::number_kinds | python::container_kinds | Kind::None | Kind::Date |
                               Kind::TimeDelta | Kind::Exception | Kind::Prepared;
// In a larger function, inlining costs more compile time than it is likely to win back.
constexpr size_t largest_with_inlining = 1500;

bool is_bare(KindSet kinds) { return kinds.count() == 1 && kinds.within(bare_kinds); }

class Body {
 public:
  Body(Emitter& emitter, const compiler::Function& function, const Surroundings& surroundings)
      : emit_(emitter),
        function_(function),
        around_(surroundings),
        values_(function.values.size()),
        phis_(values_.size()),
        may_inline_(function.size() <= largest_with_inlining) {}

  void emit() {
    blocks_.push_back(emit_.block());
    for (size_t i = 0; i < around_.parameters.size(); ++i)
      values_[function_.blocks[0].parameters[i]] = around_.parameters[i];
    for (size_t id = 1; id < function_.blocks.size(); ++id) start_block(function_.blocks[id]);
    for (size_t id = 0; id < function_.blocks.size(); ++id) {
      emit_.move_to(blocks_[id]);
      for (const Instruction& instruction : function_.blocks[id].instructions) emit(instruction);
    }
  }

 private:
  void start_block(const compiler::Block& block) {
    emit_.move_to(blocks_.emplace_back(emit_.new_block()));
    for (const compiler::ValueId parameter : block.parameters) {
      const KindSet kinds = function_.values[parameter].kinds;
      phis_[parameter] = {LLVMBuildPhi(emit_, kinds == Kind::Float ? emit_.double_type : emit_.word_type, ""),
                          is_bare(kinds) ? nullptr : LLVMBuildPhi(emit_, emit_.word_type, "")};
    }
    for (const compiler::ValueId parameter : block.parameters) {
      values_[parameter] = {LLVMBuildBitCast(emit_, phis_[parameter].payload, emit_.word_type, ""),
                            phis_[parameter].meta};
    }
    const auto is_number = [&](compiler::ValueId each) {
      return function_.values[each].kinds == Kind::Int || function_.values[each].kinds == Kind::Float;
    };
    const bool only_joins = block.instructions[0].op == Op::Jump && !block.parameters.empty();
    if (only_joins && !around_.admits && std::ranges::all_of(block.parameters, is_number)) keep_block();
  }

  // LLVM makes a select of `a if c else b` only while the two arms meet in a block of their own. It would drop an empty
  // one before it has found that the arms cannot overflow, and the branch on the data would stay.
  void keep_block() {
    constexpr std::string_view name = "llvm.sideeffect";
    LLVMValueRef marker =
        LLVMGetIntrinsicDeclaration(emit_.module(), LLVMLookupIntrinsicID(name.data(), name.size()), nullptr, 0);
    LLVMBuildCall2(emit_, LLVMGlobalGetValueType(marker), marker, nullptr, 0, "");
  }

  Words words_of(const Operand& operand) {
    if (const auto& constant = function_.values[operand.value].constant)
      return around_.stand_in && constant->is(Kind::Str) ? around_.stand_in(*constant) : emit_.constant(*constant);
    const Words words = values_[operand.value];
    return is_bare(operand.kinds) ? Words{words.payload, emit_.meta(operand.kinds.first())} : words;
  }

  std::vector<Words> operands_of(const Instruction& instruction) {
    std::vector<Words> all;
    all.reserve(instruction.operands.size());
    for (const Operand& operand : instruction.operands) all.push_back(words_of(operand));
    return all;
  }

  void define(const Instruction& instruction, Words result) {
    values_[instruction.result] = result;
    if (instruction.targets.empty()) return;
    emit_.leave_if(emit_.equal(result.meta, emit_.meta(Kind::Failed)), blocks_[instruction.targets[0]], true);
  }

  // What follows is emitted all the same, where nothing reaches it.
  void leave_before(const Instruction& call) {
    LLVMBuildBr(emit_, around_.on_exit);
    emit_.move_to(emit_.new_block());
    values_[call.result] = emit_.constant(python::Value::none());
  }

  void emit(const Instruction& instruction) {
    if (around_.admits && !around_.admits(instruction)) return leave_before(instruction);
    const std::vector<Words> operands = operands_of(instruction);
    switch (instruction.op) {
      case Op::Argument: return define(instruction, around_.read_argument(instruction.number));
      case Op::Call: {
        const bool returns = !function_.values[instruction.result].kinds.empty();
        return define(instruction, emit_.call(*instruction.entry, operands, may_inline_ && returns));
      }
      case Op::Recurse: return define(instruction, recurse(around_.functions[instruction.number], operands));
      case Op::Is:
        return define(instruction, {is(operands[0], instruction.operands[0].kinds, instruction.kinds), nullptr});
      case Op::Poll: return emit_poll(emit_);
      case Op::Jump: return jump(instruction.targets[0], operands);
      case Op::Branch:
        LLVMBuildCondBr(emit_, emit_.equal(operands[0].payload, emit_.word(uint64_t{0})),
                        blocks_[instruction.targets[1]], blocks_[instruction.targets[0]]);
        return;
      case Op::Return: return around_.give_back(operands[0], instruction.operands[0]);
      case Op::Exit: LLVMBuildBr(emit_, around_.on_exit); return;
      case Op::Fail: LLVMBuildBr(emit_, around_.on_failure); return;
    }
  }

  LLVMValueRef is(Words value, KindSet possible, KindSet kinds) {
    const bool by_opposite = (possible - kinds).count() < kinds.count();
    LLVMValueRef test = emit_.is(value.meta, by_opposite ? possible - kinds : kinds);
    return LLVMBuildZExt(emit_, by_opposite ? LLVMBuildNot(emit_, test, "") : test, emit_.word_type, "");
  }

  Words recurse(LLVMValueRef callee, const std::vector<Words>& operands) {
    std::vector<LLVMValueRef> arguments{emit_.frame(), LLVMBuildAdd(emit_, around_.depth, emit_.word(1), "")};
    for (const Words& each : operands) arguments.insert(arguments.end(), {each.payload, each.meta});
    return emit_.unpacked(
        LLVMBuildCall2(emit_, LLVMGlobalGetValueType(callee), callee, arguments.data(), arguments.size(), ""));
  }

  void jump(compiler::BlockId target, std::vector<Words> passed) {
    LLVMBasicBlockRef from = emit_.block();
    for (size_t i = 0; i < passed.size(); ++i) {
      const Words phi = phis_[function_.blocks[target].parameters[i]];
      passed[i].payload = LLVMBuildBitCast(emit_, passed[i].payload, LLVMTypeOf(phi.payload), "");
      LLVMAddIncoming(phi.payload, &passed[i].payload, &from, 1);
      if (phi.meta != nullptr) LLVMAddIncoming(phi.meta, &passed[i].meta, &from, 1);
    }
    LLVMBuildBr(emit_, blocks_[target]);
  }

  Emitter& emit_;
  const compiler::Function& function_;
  const Surroundings& around_;
  std::vector<LLVMBasicBlockRef> blocks_;
  std::vector<Words> values_;
  std::vector<Words> phis_;
  bool may_inline_;
};

}  // namespace

void emit_poll(Emitter& emit) {
  LLVMValueRef flag = LLVMBuildLoad2(emit, emit.integer_type(8), emit.cancelled(), "");
  LLVMSetOrdering(flag, LLVMAtomicOrderingMonotonic);
  LLVMBasicBlockRef stop = emit.new_block();
  emit.leave_if(LLVMBuildIsNotNull(emit, flag, ""), stop, true);
  LLVMBasicBlockRef next = emit.block();
  emit.move_to(stop);
  emit.call_host(reinterpret_cast<const void*>(&throw_cancelled));
  LLVMBuildUnreachable(emit);
  emit.move_to(next);
}

void emit_body(Emitter& emitter, const compiler::Function& function, const Surroundings& surroundings) {
  Body(emitter, function, surroundings).emit();
}

}  // namespace firesteel::codegen
