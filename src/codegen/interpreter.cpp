#include "codegen/interpreter.h"

#include "runtime/python/table.h"

namespace firesteel::codegen {
namespace {

using compiler::Instruction;
using compiler::Op;
using python::Kind;
using python::Value;

constexpr Value failed = Value::of(Kind::Failed, 0);

Value exit(python::Context& context) {
  context.exit();
  return failed;
}

}  // namespace

size_t Interpreter::run(BatchFrame& frame, size_t first, size_t end) {
  if (row_values_.empty()) row_values_ = constants_of(0);
  for (frame.row = first; frame.row < end && fuel_ > 0; ++frame.row) {
    frame.context->start_row();
    note_effects(&frame);
    try {
      run_row(frame);
    } catch (const python::RowTooLarge&) {
      exit_row(&frame);
    } catch (const OutOfFuel&) {
      frame.context->effects().go_back(frame.before_row);
      break;
    }
  }
  note_effects(&frame);
  return frame.row;
}

void Interpreter::run_row(BatchFrame& frame) {
  const Value result = call(frame, 0, row_values_, 0);
  if (result.is(Kind::Failed)) return exit_row(&frame);
  python::store_converted(*program_.result, result, *frame.result, frame.row);
}

std::vector<Value> Interpreter::constants_of(size_t function) const {
  std::vector<Value> values;
  values.reserve(program_.specialised[function].values.size());
  for (const compiler::ValueInfo& value : program_.specialised[function].values)
    values.push_back(value.constant.value_or(Value()));
  return values;
}

Value Interpreter::call(BatchFrame& frame, size_t function, std::vector<Value>& values, size_t depth) {
  const std::vector<compiler::Block>& blocks = program_.specialised[function].blocks;
  const auto enter = [&](compiler::BlockId id) {
    const compiler::Block& block = blocks[id];
    for (size_t i = 0; i < block.parameters.size(); ++i) values[block.parameters[i]] = operands_[i];
    fuel_ -= std::ssize(block.instructions);
    return block.instructions.data();
  };
  for (const Instruction* next = enter(0);;) {
    const Instruction& instruction = *next++;
    operands_.clear();
    for (const compiler::Operand& operand : instruction.operands) operands_.push_back(values[operand.value]);
    switch (instruction.op) {
      case Op::Jump: next = enter(instruction.targets[0]); break;
      case Op::Branch: next = enter(instruction.targets[operands_[0].payload != 0 ? 0 : 1]); break;
      case Op::Return: return operands_[0];
      case Op::Exit: return exit(*frame.context);
      case Op::Fail: return failed;
      case Op::Poll:
        frame.context->poll();
        if (fuel_ < 0) throw OutOfFuel();
        break;
      default:
        values[instruction.result] = evaluate(frame, instruction, depth);
        if (!instruction.targets.empty() && values[instruction.result].is(Kind::Failed))
          next = enter(instruction.targets[0]);
    }
  }
}

Value Interpreter::evaluate(BatchFrame& frame, const Instruction& instruction, size_t depth) {
  python::Context& context = *frame.context;
  if (instruction.op == Op::Call) return instruction.entry->thunk(context, operands_.data(), operands_.size());
  if (instruction.op == Op::Is) return Value::boolean(operands_[0].is(instruction.kinds));
  if (instruction.op == Op::Argument) {
    const size_t column = instruction.number;
    const Value value = python::read_cell(context, *program_.arguments[column], *frame.inputs[column].view, frame.row);
    return context.failed() ? exit(context) : value;
  }
  if (depth + 1 == max_recursion) return exit(context);
  context.poll();
  if (fuel_ < 0) throw OutOfFuel();
  std::vector<Value> values = constants_of(instruction.number);
  return call(frame, instruction.number, values, depth + 1);
}

}  // namespace firesteel::codegen
