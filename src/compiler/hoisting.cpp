// A container that a row builds from constants, and then only reads, is built once at compile time.

#include <algorithm>

#include "compiler/program.h"
#include "compiler/uses.h"
#include "runtime/python/table.h"

namespace firesteel::compiler {
namespace {

using python::Value;

// These make a container no larger than their arguments.
bool is_display_name(std::string_view name) {
  return name.starts_with("native.") || name == "str.maketrans" || name == "str.split" || name == "set" ||
         name == "frozenset" || name == "list" || name == "dict";
}

class Hoisting {
 public:
  Hoisting(Function& function, python::Context& constants)
      : function_(function), constants_(constants), uses_(uses_in(function)) {}

  // Returns whether it changed anything.
  bool run() {
    for (Block& block : function_.blocks) {
      // Backwards, as a large display is made of smaller ones that come after its start.
      std::for_each(block.instructions.rbegin(), block.instructions.rend(),
                    [&](Instruction& each) { hoist(block, each); });
    }
    size_t erased = 0;
    for (Block& block : function_.blocks) {
      erased += std::erase_if(block.instructions,
                              [](const Instruction& each) { return each.op == Op::Call && each.entry == nullptr; });
    }
    return erased > 0;
  }

 private:
  bool is_constant(const Operand& operand) const { return function_.values[operand.value].constant.has_value(); }

  bool is_display(const Instruction& instruction) const {
    const python::Entry* entry = instruction.entry;
    return entry != nullptr && is_display_name(entry->name) && entry->result.is_new && !entry->has_effect &&
           entry->result.kinds.within(Kind::List | Kind::Dict | Kind::Set) && entry->name != "native.defaultdict" &&
           std::ranges::all_of(instruction.operands, [&](const Operand& each) { return is_constant(each); });
  }

  bool fills(const Block& block, const Use& use) const {
    const Instruction& instruction = *use.instruction;
    return use.block == &block && use.position == 0 && instruction.entry != nullptr && instruction.entry->is_mutator &&
           instruction.entry->result.kinds == Kind::None &&
           std::all_of(instruction.operands.begin() + 1, instruction.operands.end(),
                       [&](const Operand& each) { return is_constant(each); });
  }

  // An entry keeps the items of a parameter that is typed as a container, and never that container itself.
  static bool only_reads(const Use& use) {
    const python::Entry* entry = use.instruction->entry;
    return entry != nullptr && !entry->has_effect && (!entry->is_mutator || use.position != 0) &&
           use.position < entry->parameters.size() && entry->parameters[use.position].type.kinds != KindSet::any();
  }

  Value evaluate(const Instruction& instruction, Value container) {
    std::vector<Value> arguments;
    for (const Operand& operand : instruction.operands)
      arguments.push_back(function_.values[operand.value].constant.value_or(container));
    return instruction.entry->thunk(constants_, arguments.data(), arguments.size());
  }

  void hoist(const Block& block, Instruction& display) {
    if (!is_display(display)) return;
    const std::vector<Use>& uses = uses_[display.result];
    const auto first_read = std::ranges::find_if_not(uses, [&](const Use& use) { return fills(block, use); });
    if (!std::all_of(first_read, uses.end(), only_reads)) return;
    const Value container = evaluate(display, {});
    for (auto use = uses.begin(); use != first_read && !constants_.failed(); ++use)
      evaluate(*use->instruction, container);
    if (constants_.failed()) return constants_.recover();
    function_.values[display.result].constant = container;
    display.entry = nullptr;
    for (auto use = uses.begin(); use != first_read; ++use) use->instruction->entry = nullptr;
  }

  Function& function_;
  python::Context& constants_;
  Uses uses_;
};

}  // namespace

void hoist_displays(Function& function, python::Context& constants) {
  constexpr int most_nested = 3;  // as in set(list(text.split()))
  for (int round = 0; round < most_nested; ++round) {
    if (!Hoisting(function, constants).run()) break;
  }
}

}  // namespace firesteel::compiler
