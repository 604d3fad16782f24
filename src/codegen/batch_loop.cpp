// The loop over a batch's rows, which reads the cells and stores the results.

#include "codegen/batch_loop.h"

#include <algorithm>
#include <array>

#include "codegen/batch_frame.h"
#include "codegen/body.h"
#include "codegen/cells.h"

namespace firesteel::codegen {
namespace {

using compiler::Instruction;
using compiler::Op;
using compiler::Program;
using python::ColumnType;
using python::Kind;

// Up to here, a second loop for batches with no nulls and no selection is worth its compile time.
constexpr size_t largest_with_dense_loop = 24;

template <class Test>
bool any_instruction(const Program& program, Test test) {
  return std::ranges::any_of(program.specialised, [&](const compiler::Function& function) {
    return std::ranges::any_of(function.blocks, [&](const compiler::Block& block) {
      return std::ranges::any_of(block.instructions, [&](const Instruction& each) { return test(function, each); });
    });
  });
}

// Whether rows are likely to take memory. What others take is freed after the batch.
bool allocates(const compiler::Function& function, const Instruction& instruction) {
  if (instruction.op == Op::Argument)
    return !function.values[instruction.result].kinds.within(scalar_kinds | Kind::Str | Kind::Bytes);
  if (instruction.op != Op::Call || function.values[instruction.result].kinds.empty()) return false;
  const auto is_object = [](const compiler::Operand& each) { return !each.kinds.within(scalar_kinds); };
  return !function.values[instruction.result].kinds.within(scalar_kinds) ||
         (instruction.entry->can_fail && std::ranges::any_of(instruction.operands, is_object));
}

bool leaves_effects(const compiler::Function& /*function*/, const Instruction& instruction) {
  return instruction.entry != nullptr &&
         (instruction.entry->name == "native.write" || instruction.entry->name == "native.accumulate");
}

class BatchLoop {
 public:
  BatchLoop(Emitter& emitter, const Program& program, std::vector<LLVMValueRef> functions)
      : emit_(emitter), program_(program), functions_(std::move(functions)) {}

  void emit(bool has_lanes) {
    emit_.start(functions_[0]);
    const auto load = [&](size_t offset) { return emit_.load_pointer(emit_.frame(), offset); };
    LLVMValueRef inputs = load(offsetof(BatchFrame, inputs));
    for (size_t i = 0; i < program_.arguments.size(); ++i) {
      const auto part = [&](size_t offset) { return emit_.load_pointer(inputs, i * sizeof(InputColumn) + offset); };
      inputs_.push_back({part(offsetof(InputColumn, cells)), part(offsetof(InputColumn, validity)),
                         part(offsetof(InputColumn, selection)), part(offsetof(InputColumn, view))});
    }
    result_ = load(offsetof(BatchFrame, result));
    result_cells_ = load(offsetof(BatchFrame, result_cells));
    result_validity_ = load(offsetof(BatchFrame, result_validity));
    if (!has_lanes && program_.specialised[0].size() <= largest_with_dense_loop &&
        !any_instruction(program_, allocates)) {
      LLVMBasicBlockRef general = emit_.new_block();
      emit_.leave_if(LLVMBuildIsNull(emit_, load(offsetof(BatchFrame, is_dense)), ""), general, false);
      emit_loop(true);
      emit_.move_to(general);
    }
    emit_loop(false);
  }

 private:
  struct Input {
    LLVMValueRef cells;
    LLVMValueRef validity;
    LLVMValueRef selection;
    LLVMValueRef view;
  };

  // There is at least one row.
  void emit_loop(bool is_dense) {
    is_dense_ = is_dense;
    LLVMBasicBlockRef before = emit_.block();
    LLVMBasicBlockRef head = emit_.new_block();
    LLVMBasicBlockRef exit = emit_.new_block();
    next_ = emit_.new_block();
    LLVMBuildBr(emit_, head);
    emit_.move_to(head);
    row_ = emit_.merge({{LLVMGetParam(functions_[0], 1), before}});
    LLVMBuildStore(emit_, row_, emit_.field(emit_.frame(), offsetof(BatchFrame, row)));
    if (any_instruction(program_, allocates)) emit_.call("native.start_row", {});
    if (any_instruction(program_, leaves_effects)) emit_.call_host(reinterpret_cast<const void*>(&note_effects));
    emit_body(emit_, program_.specialised[0],
              {.functions = functions_,
               .depth = emit_.word(uint64_t{0}),
               .on_exit = exit,
               .on_failure = exit,
               .read_argument = [this](size_t column) { return read(*program_.arguments[column], inputs_[column]); },
               .give_back = [this](Words result,
                                   const compiler::Operand& operand) { store(*program_.result, result, operand); }});
    emit_.move_to(exit);
    emit_.call_host(reinterpret_cast<const void*>(&exit_row), true);
    LLVMBuildBr(emit_, next_);
    emit_.move_to(next_);
    LLVMValueRef next_row = LLVMBuildNUWAdd(emit_, row_, emit_.word(1), "");
    LLVMAddIncoming(row_, &next_row, &next_, 1);
    emit_.leave_if(LLVMBuildICmp(emit_, LLVMIntNE, next_row, LLVMGetParam(functions_[0], 2), ""), head, false);
    LLVMBuildRetVoid(emit_);
  }

  LLVMValueRef cell_of_row(const Input& input) {
    if (is_dense_) return row_;
    LLVMBasicBlockRef before = emit_.block();
    LLVMBasicBlockRef done = emit_.new_block();
    emit_.leave_if(LLVMBuildIsNull(emit_, input.selection, ""), done, false);
    LLVMTypeRef index = emit_.integer_type(32);
    LLVMValueRef selected = LLVMBuildLoad2(emit_, index, emit_.element(index, input.selection, row_), "");
    selected = LLVMBuildZExt(emit_, selected, emit_.word_type, "");
    LLVMBasicBlockRef after = emit_.block();
    LLVMBuildBr(emit_, done);
    emit_.move_to(done);
    return emit_.merge({{row_, before}, {selected, after}});
  }

  // The word of a validity mask that holds a cell's bit, and that bit.
  std::pair<LLVMValueRef, LLVMValueRef> bit_of(LLVMValueRef validity, LLVMValueRef cell) const {
    return {emit_.element(emit_.word_type, validity, LLVMBuildLShr(emit_, cell, emit_.word(6), "")),
            LLVMBuildShl(emit_, emit_.word(1), LLVMBuildAnd(emit_, cell, emit_.word(63), ""), "")};
  }

  Words read(const ColumnType& type, const Input& input) {
    if (!is_read_directly(type, program_))
      return emit_.call("native.read_argument", {pointer_to(type), emit_.pointer(input.view), emit_.integer(row_)});
    LLVMValueRef cell = cell_of_row(input);
    LLVMValueRef address = emit_.element(cell_type(emit_, type.storage), input.cells, cell);
    if (is_dense_ || !type.nullable) return read_present(emit_, type, program_, address);
    LLVMBasicBlockRef present = emit_.new_block();
    LLVMBasicBlockRef done = emit_.new_block();
    emit_.leave_if(LLVMBuildIsNull(emit_, input.validity, ""), present, false);
    const auto [word, bit] = bit_of(input.validity, cell);
    LLVMBasicBlockRef absent = emit_.block();
    LLVMValueRef is_set =
        LLVMBuildIsNotNull(emit_, LLVMBuildAnd(emit_, LLVMBuildLoad2(emit_, emit_.word_type, word, ""), bit, ""), "");
    LLVMBuildCondBr(emit_, is_set, present, done);
    emit_.move_to(present);
    const Words value = read_present(emit_, type, program_, address);
    const Words none = emit_.constant(python::Value::none());
    LLVMBuildBr(emit_, done);
    emit_.move_to(done);
    return {emit_.merge({{value.payload, present}, {none.payload, absent}}),
            emit_.merge({{value.meta, present}, {none.meta, absent}})};
  }

  Words pointer_to(const ColumnType& type) { return emit_.constant(python::Value::pointer(Kind::Prepared, &type)); }

  void store_null() {
    const auto [word, bit] = bit_of(result_validity_, row_);
    LLVMValueRef before = LLVMBuildLoad2(emit_, emit_.word_type, word, "");
    LLVMBuildStore(emit_, LLVMBuildAnd(emit_, before, LLVMBuildNot(emit_, bit, ""), ""), word);
  }

  void store_present(const ColumnType& type, Words result, std::optional<python::Value> constant) {
    LLVMValueRef address = emit_.element(cell_type(emit_, type.storage), result_cells_, row_);
    const std::string_view text = constant && type.storage == Storage::Text ? python::Str::from(*constant).text : "";
    if (type.storage != Storage::Text) {
      LLVMBuildStore(emit_, as_cell(emit_, type, result), address);
    } else if (constant && text.size() <= TextCell::inline_size) {
      const auto words = std::bit_cast<std::array<uint64_t, 2>>(TextCell(text));
      LLVMBuildStore(emit_, emit_.word(words[0]), address);
      LLVMBuildStore(emit_, emit_.word(words[1]), emit_.field(address, sizeof(uint64_t)));
    } else {
      emit_.call("native.store_text", {emit_.pointer(result_), emit_.integer(row_), result});
    }
  }

  void store(const ColumnType& type, Words result, const compiler::Operand& operand) {
    if (!is_stored_directly(type)) {
      emit_.call("native.store_converted", {pointer_to(type), result, emit_.pointer(result_), emit_.integer(row_)});
    } else if (operand.kinds == Kind::None) {
      store_null();
    } else if (!operand.kinds.overlaps(Kind::None)) {
      store_present(type, result, program_.specialised[0].values[operand.value].constant);
    } else {
      LLVMBasicBlockRef is_null = emit_.new_block();
      emit_.leave_if(emit_.is(result.meta, Kind::None), is_null, false);
      store_present(type, result, std::nullopt);
      LLVMBuildBr(emit_, next_);
      emit_.move_to(is_null);
      store_null();
    }
    LLVMBuildBr(emit_, next_);
  }

  Emitter& emit_;
  const Program& program_;
  std::vector<LLVMValueRef> functions_;
  std::vector<Input> inputs_;
  LLVMValueRef result_ = nullptr;
  LLVMValueRef result_cells_ = nullptr;
  LLVMValueRef result_validity_ = nullptr;
  bool is_dense_ = false;
  LLVMValueRef row_ = nullptr;
  LLVMBasicBlockRef next_ = nullptr;
};

void emit_recursive(Emitter& emit, const compiler::Function& function, size_t number,
                    const std::vector<LLVMValueRef>& functions) {
  emit.start(functions[number]);
  const auto give_back = [&](Words result, const compiler::Operand& /*operand*/) {
    std::array words{result.payload, result.meta};
    LLVMBuildAggregateRet(emit, words.data(), words.size());
  };
  Surroundings around{.functions = functions,
                      .depth = LLVMGetParam(functions[number], 1),
                      .on_exit = emit.new_block(),
                      .on_failure = emit.new_block(),
                      .give_back = give_back};
  for (unsigned i = 2; i < LLVMCountParams(functions[number]); i += 2) {
    around.parameters.push_back({LLVMGetParam(functions[number], i), LLVMGetParam(functions[number], i + 1)});
  }
  emit.leave_if(emit.equal(around.depth, emit.word(max_recursion)), around.on_exit, true);
  emit_poll(emit);
  emit_body(emit, function, around);
  emit.move_to(around.on_exit);
  give_back(emit.call("native.exit", {}), {});
  emit.move_to(around.on_failure);
  give_back(emit.constant(python::Value::of(Kind::Failed, 0)), {});
}

}  // namespace

void emit_program(Emitter& emitter, const Program& program, const char* name, bool has_lanes) {
  std::vector<LLVMValueRef> functions;
  for (const compiler::Function& function : program.specialised) {
    const bool is_first = functions.empty();
    std::vector<LLVMTypeRef> types(is_first ? 3 : 2 + 2 * function.blocks[0].parameters.size(), emitter.word_type);
    types[0] = emitter.pointer_type;
    LLVMTypeRef result = is_first ? LLVMVoidTypeInContext(LLVMGetModuleContext(emitter.module())) : emitter.words_type;
    functions.push_back(LLVMAddFunction(emitter.module(), is_first ? name : "",
                                        LLVMFunctionType(result, types.data(), types.size(), 0)));
    if (!is_first) LLVMSetLinkage(functions.back(), LLVMInternalLinkage);
  }
  BatchLoop(emitter, program, functions).emit(has_lanes);
  for (size_t i = 1; i < functions.size(); ++i) emit_recursive(emitter, program.specialised[i], i, functions);
}

bool writes_output(const Program& program) {
  return any_instruction(program, [](const compiler::Function& /*function*/, const Instruction& each) {
    return each.entry != nullptr && each.entry->name == "native.write";
  });
}

bool needs_validity(const Program& program) {
  return is_stored_directly(*program.result) &&
         any_instruction(program, [](const compiler::Function& /*function*/, const Instruction& each) {
           return each.op == Op::Return && each.operands[0].kinds.overlaps(Kind::None);
         });
}

}  // namespace firesteel::codegen
