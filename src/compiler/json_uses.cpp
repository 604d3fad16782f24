// Follows a decoded value through the calls that take parts of it. Any use that is not known here needs all of it.

#include "compiler/json_uses.h"

#include <algorithm>
#include <array>

#include "runtime/python/table.h"

namespace firesteel::compiler {
namespace {

using python::Entry;
using python::JsonNeeds;

constexpr KindSet json_containers = Kind::List | Kind::Dict;

// A use as the first argument of a call, whether the overload is picked now or at run time.
struct Access {
  std::string_view name;
  std::span<const Operand> arguments;  // the others
};

JsonNeeds& member_of(JsonNeeds& needs, std::string_view key) {
  const auto found = std::ranges::find(needs.members, key, &JsonNeeds::key);
  return found != needs.members.end() ? *found : needs.members.emplace_back(JsonNeeds{.key = key});
}

JsonNeeds& elements_of(JsonNeeds& needs) {
  return needs.elements.empty() ? needs.elements.emplace_back() : needs.elements[0];
}

class JsonUses {
 public:
  JsonUses(const Function& function, const Uses& uses) : function_(function), uses_(uses) {}

  void add(ValueId value, JsonNeeds& needs) {
    constexpr size_t most_depth = 40;
    constexpr size_t most_visits = 2000;
    needs.is_whole |= std::ranges::count(open_, value) > 0 || open_.size() > most_depth || ++visits_ > most_visits;
    open_.push_back(value);
    for (const Use& use : uses_[value]) {
      if (!needs.is_whole && !add_use(use, needs)) needs.is_whole = true;
    }
    open_.pop_back();
  }

 private:
  bool add_use(const Use& use, JsonNeeds& needs) {
    const Instruction& instruction = *use.instruction;
    if (instruction.op == Op::Is || !instruction.operands[use.position].kinds.overlaps(json_containers)) return true;
    if (instruction.op == Op::Jump) {
      add(function_.blocks[instruction.targets[0]].parameters[use.position], needs);
      return true;
    }
    const std::optional<Access> access = access_in(use);
    return access && add_access(*access, instruction.result, needs);
  }

  std::optional<Access> access_in(const Use& use) const {
    const Instruction& call = *use.instruction;
    if (call.op != Op::Call) return std::nullopt;
    const bool is_dispatched = call.entry->name == "native.dispatch";
    if (use.position != (is_dispatched ? 1 : 0)) return std::nullopt;
    const std::span<const Operand> others = std::span(call.operands).subspan(use.position + 1);
    if (!is_dispatched) return Access{call.entry->name, others};
    const auto& overloads = function_.values[call.operands[0].value].constant->as<const std::vector<const Entry*>>();
    const auto is_alike = [&](const Entry* each) { return each->name == overloads[0]->name; };
    return std::ranges::all_of(overloads, is_alike) ? std::optional(Access{overloads[0]->name, others}) : std::nullopt;
  }

  bool add_access(const Access& access, ValueId result, JsonNeeds& needs) {
    constexpr auto counting = std::to_array<std::string_view>(
        {"len", "bool", "native.first_position", "native.has_item", "native.next_position", "native.item_at"});
    const std::string_view name = access.name;
    if (name == "native.is_plain") return true;
    if (std::ranges::count(counting, name) > 0) {
      needs.are_objects_whole = true;
      JsonNeeds& elements = elements_of(needs);
      if (name == "native.item_at") add(result, elements);
      return true;
    }
    if (name != "operator.getitem" && name != "dict.get" && name != "operator.contains") return false;
    const Operand& key = access.arguments[0];
    if (name == "operator.getitem" && key.kinds == Kind::Int) {  // No object has such a key.
      add(result, elements_of(needs));
      return true;
    }
    const std::optional<python::Value>& constant = function_.values[key.value].constant;
    if (!constant || !constant->is(Kind::Str)) return false;
    JsonNeeds& member = member_of(needs, python::Str::from(*constant).text);
    if (name == "operator.contains") {
      elements_of(needs);  // Those that are containers differ from the text, whatever they hold.
    } else {
      add(result, member);
    }
    return true;
  }

  const Function& function_;
  const Uses& uses_;
  std::vector<ValueId> open_;
  size_t visits_ = 0;
};

}  // namespace

JsonNeeds json_needs_of(const Function& function, const Uses& uses, ValueId decoded) {
  JsonNeeds needs;
  JsonUses(function, uses).add(decoded, needs);
  return needs;
}

}  // namespace firesteel::compiler
