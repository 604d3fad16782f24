#include <algorithm>
#include <map>

#include "compiler/json_uses.h"
#include "compiler/program.h"
#include "runtime/python/constant_table.h"
#include "runtime/python/table.h"
#include "runtime/python/text/translation.h"

namespace firesteel::compiler {
namespace {

using python::ConstantTable;
using python::Value;

bool calls(const Instruction& instruction, std::string_view name) {
  return instruction.entry != nullptr && instruction.entry->name == name;
}

// The new entry must fail only if the old one may.
void replace(Instruction& call, std::string_view name, std::vector<Operand> operands) {
  call.entry = python::library().functions(name)[0];
  call.operands = std::move(operands);
  if (!call.entry->can_fail) call.targets.clear();
}

class Specialiser {
 public:
  Specialiser(Function& function, Program& program) : function_(function), program_(program) {}

  void run() {
    // Each looks at the uses as they were, so those that move operands come last.
    uses_ = uses_in(function_);
    for (const auto rule :
         {&Specialiser::decode_only_what_is_read, &Specialiser::read_single_digits, &Specialiser::join_without_a_list,
          &Specialiser::look_up_in_table, &Specialiser::translate_by_table}) {
      for (Block& block : function_.blocks) {
        for (Instruction& instruction : block.instructions) {
          if (instruction.op == Op::Call) (this->*rule)(instruction);
        }
      }
    }
  }

 private:
  std::optional<Value> constant_of(const Operand& operand) const { return function_.values[operand.value].constant; }

  Operand pointer_to(const void* object) {
    function_.values.push_back({Kind::Prepared, Value::pointer(Kind::Prepared, object)});
    return {static_cast<ValueId>(function_.values.size() - 1), Kind::Prepared};
  }

  void decode_only_what_is_read(Instruction& call) {
    if (!calls(call, "json.loads") || call.operands[0].kinds != Kind::Str) return;
    python::JsonNeeds needs = json_needs_of(function_, uses_, call.result);
    if (needs.is_whole) return;
    replace(call, "native.json_parts",
            {call.operands[0], call.operands[1], pointer_to(&program_.keep(std::move(needs)))});
  }

  void read_single_digits(Instruction& call) {
    if ((!calls(call, "native.item_at") && !calls(call, "operator.getitem")) || call.operands[0].kinds != Kind::Str)
      return;
    for (const Use& use : uses_[call.result]) {
      Instruction& user = *use.instruction;
      if (calls(user, "int") && user.operands.size() == 1) replace(user, "native.digit_of", user.operands);
    }
  }

  // A list that only gets texts and is then joined becomes the joined text as it goes.
  void join_without_a_list(Instruction& list) {
    if (!calls(list, "native.list") || !list.operands.empty()) return;
    const auto appends_text = [](const Use& use) {
      return calls(*use.instruction, "list.append") && use.position == 0 &&
             use.instruction->operands[1].kinds == Kind::Str;
    };
    const std::vector<Use>& uses = uses_[list.result];
    const auto other = std::ranges::find_if_not(uses, appends_text);
    if (other == uses.end() || !std::all_of(other + 1, uses.end(), appends_text)) return;
    Instruction& join = *other->instruction;
    if (!calls(join, "str.join") || !constant_of(join.operands[0])) return;
    const Operand separator = join.operands[0];
    const Operand buffer{list.result, Kind::Prepared};
    function_.values[list.result].kinds = Kind::Prepared;
    replace(list, "native.text_buffer", {});
    for (const Use& use : uses) {
      if (&use != &*other)
        replace(*use.instruction, "native.append_text", {buffer, use.instruction->operands[1], separator});
    }
    replace(join, "native.joined_text", {buffer, separator});
  }

  void look_up_in_table(Instruction& call) {
    const std::string_view instead = calls(call, "operator.contains")  ? "native.table_has"
                                     : calls(call, "dict.get")         ? "native.table_get"
                                     : calls(call, "operator.getitem") ? "native.table_item"
                                                                       : "";
    if (instead.empty() || !call.operands[1].kinds.within(ConstantTable::Key::kinds)) return;
    const std::optional<Value> container = constant_of(call.operands[0]);
    if (!container || !container->is(python::container_kinds)) return;
    const bool is_plain_dict =
        container->is(Kind::Dict) && container->as<python::Dict>().type == python::Dict::Class::Dict;
    if (instead == "native.table_item" && !is_plain_dict) return;
    const auto [known, is_first] = tables_.try_emplace({container->payload, container->meta});
    if (std::optional<ConstantTable> table = is_first ? ConstantTable::of(*container) : std::nullopt)
      known->second = &program_.keep(std::move(*table));
    if (known->second == nullptr) return;
    call.operands[0] = pointer_to(known->second);
    replace(call, instead, call.operands);
  }

  void translate_by_table(Instruction& call) {
    const std::optional<Value> table = calls(call, "str.translate") ? constant_of(call.operands[1]) : std::nullopt;
    if (const auto translation = table ? python::AsciiTranslation::of(table->as<python::Dict>()) : std::nullopt)
      replace(call, "native.translate_ascii", {call.operands[0], pointer_to(&program_.keep(*translation))});
  }

  Function& function_;
  Program& program_;
  Uses uses_;
  std::map<std::pair<uint64_t, uint64_t>, const ConstantTable*> tables_;  // by their containers
};

}  // namespace

void specialise(Function& function, Program& program) {
  Specialiser(function, program).run();
  simplify(function);
}

}  // namespace firesteel::compiler
