#include "compiler/bounded_run.h"

#include <algorithm>
#include <array>

#include "runtime/python/datetime/objects.h"
#include "runtime/python/table.h"

namespace firesteel::compiler {
namespace {

using python::Value;

Bounds bounds_of(const std::vector<Bounds>& state, const Operand& operand) {
  Bounds bounds = state[operand.value];
  if (!bounds.is_known) bounds.kinds = bounds.kinds & operand.kinds;
  return bounds.kinds == Kind::None ? Bounds::point(Value::none()) : bounds;
}

std::vector<Bounds> operands_of(const std::vector<Bounds>& state, const Instruction& instruction) {
  std::vector<Bounds> operands;
  operands.reserve(instruction.operands.size());
  for (const Operand& operand : instruction.operands) operands.push_back(bounds_of(state, operand));
  return operands;
}

Bounds is_of(const Bounds& value, KindSet kinds) {
  if (value.kinds.within(kinds)) return Bounds::point(Value::boolean(true));
  return value.kinds.overlaps(kinds) ? Bounds{Kind::Bool} : Bounds::point(Value::boolean(false));
}

}  // namespace

BoundedRun::BoundedRun(const Program& program, python::Context& context, ResultCheck is_unwanted)
    : function_(program.functions[0]),
      context_(context),
      is_unwanted_(std::move(is_unwanted)),
      result_type_(program.result->type, program.result->nullable, program.result->contract),
      definitions_(function_.values.size()) {
  for (const ValueInfo& value : function_.values)
    constants_.push_back(value.constant ? Bounds::point(*value.constant) : Bounds{value.kinds});
  for (const Block& block : function_.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (instruction.result != no_id) definitions_[instruction.result] = &instruction;
    }
  }
}

bool BoundedRun::always_unwanted(std::span<const ArgumentBounds> arguments) {
  constexpr int most_steps = 300;
  arguments_ = arguments;
  is_one_row_ = std::ranges::all_of(arguments, [](const ArgumentBounds& argument) {
    return !argument.present || (argument.present->is_point && !argument.may_be_null);
  });
  steps_left_ = most_steps;
  State state = constants_;
  return follow(state, 0, 0);
}

bool BoundedRun::follow(State& state, BlockId block, size_t next) {
  while (--steps_left_ > 0) {
    const Instruction& instruction = function_.blocks[block].instructions[next++];
    switch (instruction.op) {
      case Op::Argument: return read_argument(state, instruction, block, next);
      case Op::Call:
        if (!call(state, instruction)) return false;
        continue;
      case Op::Is:
        state[instruction.result] = is_of(bounds_of(state, instruction.operands[0]), instruction.kinds);
        continue;
      case Op::Poll: continue;
      case Op::Return: return is_unwanted_(bounds_of(state, instruction.operands[0]));
      case Op::Jump: {
        block = instruction.targets[0];
        const std::vector<Bounds> passed = operands_of(state, instruction);
        for (size_t i = 0; i < passed.size(); ++i) state[function_.blocks[block].parameters[i]] = passed[i];
        break;
      }
      case Op::Branch: {
        const Bounds test = bounds_of(state, instruction.operands[0]);
        if (!test.is_point) {
          State fork = state;
          if (!follow(fork, instruction.targets[0], 0)) return false;
        }
        block = instruction.targets[test.is_point && test.low.payload != 0 ? 0 : 1];
        break;
      }
      default: return false;
    }
    next = 0;
  }
  return false;
}

bool BoundedRun::read_argument(State& state, const Instruction& read, BlockId block, size_t next) {
  const ArgumentBounds& argument = arguments_[read.number];
  if (argument.may_fail) return false;
  if (read.result == no_id) return follow(state, block, next);
  if (argument.may_be_null) {
    State fork = state;
    fork[read.result] = Bounds::point(Value::none());
    if (!follow(fork, block, next)) return false;
  }
  if (!argument.present) return true;
  state[read.result] = *argument.present;
  return follow(state, block, next);
}

bool BoundedRun::call(State& state, const Instruction& call) {
  const python::Entry& entry = *call.entry;
  if (entry.has_effect || (entry.is_mutator && !is_one_row_)) return false;
  const std::vector<Bounds> arguments = operands_of(state, call);
  const bool may_run = is_one_row_ || !entry.result.is_new || !entry.result.kinds.overlaps(python::mutable_kinds);
  std::optional<Bounds> result;
  if (entry.name == "native.convert_result") {
    result = converted(call, arguments[1]);
  } else if (may_run && std::ranges::all_of(arguments, &Bounds::is_point)) {
    std::vector<Value> values(arguments.size());
    std::ranges::transform(arguments, values.begin(), &Bounds::low);
    const std::optional<Value> value = try_call(context_, entry, values);
    if (!value) return false;
    result = Bounds::point(*value);
  } else {
    result = date_of_fields(state, call);
    if (!result) result = bounds_of_call(context_, entry, arguments);
  }
  if (!result && !call.targets.empty()) return false;
  if (call.result != no_id) state[call.result] = result.value_or(Bounds{function_.values[call.result].kinds});
  return true;
}

std::optional<Bounds> BoundedRun::converted(const Instruction& call, const Bounds& result) {
  const Kind kind = result_type_.kind;
  const bool keeps_order = result.kinds == kind || (result.kinds == Kind::Int && kind == Kind::Float) ||
                           (result.kinds == Kind::DateTime && kind == Kind::Date);
  // A time that the clock skipped comes after those that follow it.
  const bool is_monotonic = keeps_order && !result_type_.type.is(TypeId::Timestamp);
  if (!result.is_known || result_type_.type.is_nested() || (!result.is_point && !is_monotonic)) return std::nullopt;
  std::array cells = {result.low, result.high};
  for (Value& cell : cells) {
    result_type_.has_lost_a_result = false;
    const std::optional<Value> value =
        try_call(context_, *call.entry, std::array{Value::pointer(Kind::Prepared, &result_type_), cell});
    if (!value || result_type_.has_lost_a_result) return std::nullopt;
    cell = *value;
  }
  return result.is_point ? Bounds::point(cells[0]) : Bounds::around(context_, cells);
}

// date(t.year, t.month, t.day), which bounds on each field would take for one that may not exist.
std::optional<Bounds> BoundedRun::date_of_fields(const State& state, const Instruction& call) const {
  static constexpr std::array<std::string_view, 3> fields = {"datetime.date.year", "datetime.date.month",
                                                             "datetime.date.day"};
  if (call.entry->name != "datetime.date" || call.operands.size() != fields.size()) return std::nullopt;
  const Instruction* year = definitions_[call.operands[0].value];
  for (size_t i = 0; i < fields.size(); ++i) {
    const Instruction* field = definitions_[call.operands[i].value];
    if (field == nullptr || field->op != Op::Call || field->entry->name != fields.at(i)) return std::nullopt;
    if (field->operands[0].value != year->operands[0].value) return std::nullopt;
  }
  const Bounds& time = state[year->operands[0].value];
  if (!time.is_known) return std::nullopt;
  return Bounds{Kind::Date, true, python::Date{python::days_of(time.low)}.boxed(),
                python::Date{python::days_of(time.high)}.boxed()};
}

}  // namespace firesteel::compiler
