#include "compiler/ir.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "common/error.h"
#include "runtime/python/table.h"

namespace firesteel::compiler {
namespace {

constexpr std::array ops = std::to_array<OpInfo>({
    {.name = "argument"},
    {.name = "call"},
    {.name = "recurse", .has_effect = true},
    {.name = "is"},
    {.name = "poll", .has_effect = true},
    {.name = "jump", .ends_block = true, .has_effect = true},
    {.name = "branch", .ends_block = true, .has_effect = true},
    {.name = "return", .ends_block = true, .has_effect = true},
    {.name = "exit", .ends_block = true, .has_effect = true},
    {.name = "fail", .ends_block = true, .has_effect = true},
});

std::string constant_text(python::Value value) {
  if (value.is(Kind::Prepared)) return "<prepared>";
  if (value.is(Kind::Unbound)) return "<unbound>";
  python::Context context(0, nullptr);
  if (value.is(python::number_kinds | Kind::None | Kind::Str | Kind::Bytes)) {
    return std::string(python::repr_of(context, value).text);
  }
  return fmt::format("<{}>", python::type_name(value));
}

class Printer {
 public:
  explicit Printer(const Function& function) : function_(function) {}

  std::string text() {
    for (size_t id = 0; id < function_.blocks.size(); ++id) {
      const Block& block = function_.blocks[id];
      text_ += fmt::format("b{}", id);
      for (const ValueId& each : block.parameters)
        text_ += (&each == block.parameters.data() ? "(" : ", ") + defined(each);
      text_ += block.parameters.empty() ? ":\n" : "):\n";
      for (const Instruction& instruction : block.instructions) print(instruction);
    }
    return text_;
  }

 private:
  std::string name(ValueId value) {
    const ValueInfo& info = function_.values[value];
    if (info.constant) return constant_text(*info.constant);
    return fmt::format("%{}", numbers_.try_emplace(value, numbers_.size()).first->second);
  }

  std::string defined(ValueId value) { return name(value) + ": " + to_text(function_.values[value].kinds); }

  void print(const Instruction& instruction) {
    text_ += instruction.result != no_id ? "  " + defined(instruction.result) + " = " : "  ";
    text_ += instruction.entry != nullptr ? instruction.entry->name : info_of(instruction.op).name;
    if (instruction.op == Op::Argument || instruction.op == Op::Recurse)
      text_ += fmt::format(" {}", instruction.number);
    for (const Operand& operand : instruction.operands) {
      text_ += (&operand == instruction.operands.data() ? " " : ", ") + name(operand.value);
    }
    if (instruction.op == Op::Is) text_ += ", " + to_text(instruction.kinds);
    if (!instruction.targets.empty()) text_ += info_of(instruction.op).ends_block ? " ->" : " else";
    for (const BlockId target : instruction.targets) text_ += fmt::format(" b{}", target);
    text_ += '\n';
  }

  const Function& function_;
  std::map<ValueId, size_t> numbers_;
  std::string text_;
};

void require(bool holds, const char* rule) {
  if (!holds) throw internal_error(fmt::format("malformed IR: {}", rule));
}

void verify_types(const Function& function, const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  if (instruction.op == Op::Jump) {
    const std::vector<ValueId>& parameters = function.blocks[instruction.targets[0]].parameters;
    require(parameters.size() == operands.size(), "a jump must pass one value for each parameter");
    for (size_t i = 0; i < operands.size(); ++i) {
      require(operands[i].kinds.within(function.values[parameters[i]].kinds), "a jump passes a wrong kind");
    }
    return;
  }
  for (const BlockId target : instruction.targets) {
    require(function.blocks[target].parameters.empty(), "only a jump can pass values");
  }
  if (instruction.op == Op::Branch) require(operands[0].kinds.within(Kind::Bool), "a branch needs a bool");
  if (instruction.op != Op::Call) return;
  require(instruction.entry->can_fail == !instruction.targets.empty(), "a call that can fail needs a target");
  for (size_t i = 0; i < std::min(operands.size(), instruction.entry->parameters.size()); ++i) {
    const python::ParameterType& type = instruction.entry->parameters[i].type;
    require(operands[i].kinds.within(type.prepare != nullptr ? Kind::Prepared : type.kinds),
            "a call passes a wrong kind");
  }
}

}  // namespace

const OpInfo& info_of(Op op) { return ops[static_cast<size_t>(op)]; }

size_t Function::size() const {
  size_t count = 0;
  for (const Block& block : blocks) count += block.instructions.size();
  return count;
}

void verify(const Function& function) {
  std::vector<bool> defined(function.values.size());
  for (const Block& block : function.blocks) {
    for (const ValueId parameter : block.parameters) defined[parameter] = true;
    require(!block.instructions.empty(), "a block is empty");
    for (const Instruction& instruction : block.instructions) {
      require(info_of(instruction.op).ends_block == (&instruction == &block.instructions.back()),
              "a block must end once");
      for (const Operand& operand : instruction.operands) {
        require(defined[operand.value] || function.values[operand.value].constant,
                "a value is used before it is defined");
        require(operand.kinds.within(function.values[operand.value].kinds), "a use widens its value");
      }
      verify_types(function, instruction);
      if (instruction.result != no_id) defined[instruction.result] = true;
    }
  }
}

std::string to_text(const Function& function) { return Printer(function).text(); }

std::string to_text(KindSet kinds) {
  if (kinds.empty()) return "never";
  std::string text;
  if (KindSet::any().within(kinds | Kind::None)) {
    text = kinds.overlaps(Kind::None) ? "any" : "object";
    kinds = kinds - KindSet::any();
  }
  for (; !kinds.empty(); kinds = kinds - kinds.first()) {
    const Kind kind = kinds.first();
    text += text.empty() ? "" : "|";
    if (kind == Kind::None || kind == Kind::Unbound || kind == Kind::Prepared) {
      text += kind == Kind::None ? "None" : kind == Kind::Unbound ? "unbound" : "prepared";
    } else {
      text += python::hooks_of(kind).name;
    }
  }
  return text;
}

}  // namespace firesteel::compiler
