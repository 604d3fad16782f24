#include <algorithm>
#include <functional>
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

bool holds(const Block& block, const Instruction& instruction) {
  const std::vector<Instruction>& all = block.instructions;
  return std::less_equal()(all.data(), &instruction) && std::less_equal()(&instruction, &all.back());
}

bool concatenates(const Instruction& call) {
  const auto is_text = [](const Operand& each) { return each.kinds == Kind::Str; };
  return calls(call, "native.concat") || (calls(call, "operator.add") && std::ranges::all_of(call.operands, is_text));
}

bool spells_int(const Instruction& call) {
  return (calls(call, "str") || calls(call, "format")) && call.operands.size() == 1 &&
         call.operands[0].kinds == Kind::Int;
}

bool always_converts(KindSet kinds, const python::ColumnType& field) {
  const bool takes_any = field.kind <= Kind::Bytes && (field.kind != Kind::Int || field.storage == Storage::Int64);
  return takes_any && field.nullable && kinds.within(field.kind | Kind::None);
}

class Specialiser {
 public:
  Specialiser(Function& function, Program& program)
      : function_(function), program_(program), definitions_(function.values.size()) {
    for (Block& block : function.blocks) {
      for (Instruction& each : block.instructions) {
        if (each.op == Op::Call) definitions_[each.result] = &each;
      }
    }
  }

  void run() {
    for (const auto rule :
         {&Specialiser::decode_only_what_is_read, &Specialiser::read_single_digits, &Specialiser::join_without_a_list,
          &Specialiser::look_up_in_table, &Specialiser::translate_by_table, &Specialiser::concatenate_once,
          &Specialiser::give_fields_by_place}) {
      uses_ = uses_in(function_);
      for (Block& block : function_.blocks) {
        for (Instruction& instruction : block.instructions) {
          if (instruction.op == Op::Call) (this->*rule)(instruction);
        }
      }
    }
  }

 private:
  std::optional<Value> constant_of(const Operand& operand) const { return function_.values[operand.value].constant; }

  Operand operand_for(Value constant) {
    function_.values.push_back({constant.kind(), constant});
    return {static_cast<ValueId>(function_.values.size() - 1), constant.kind()};
  }
  Operand pointer_to(const void* object) { return operand_for(Value::pointer(Kind::Prepared, object)); }

  // The call that makes a value which has no other use, or null.
  Instruction* sole_source(const Operand& operand) const {
    return operand.value < definitions_.size() && uses_[operand.value].size() == 1 ? definitions_[operand.value]
                                                                                   : nullptr;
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

  // `a + "-" + str(n)`, and an f-string of those, write each part once.
  void concatenate_once(Instruction& call) {
    if (!concatenates(call)) return;
    std::vector<Operand> parts;
    for (const Operand& operand : call.operands) {
      const Instruction* source = sole_source(operand);
      // From another block, its work might move into a loop.
      const bool is_near = source != nullptr && holds(*uses_[operand.value][0].block, *source);
      if (is_near && (concatenates(*source) || spells_int(*source))) {
        parts.insert(parts.end(), source->operands.begin(), source->operands.end());
      } else {
        parts.push_back(operand);
      }
    }
    constexpr size_t most_parts = 32;
    if (parts.size() <= most_parts) replace(call, "native.concat", std::move(parts));
  }

  // The values of a struct's fields, if `display` plainly gives them.
  std::optional<std::vector<Operand>> fields_in(const Instruction& display, const python::ColumnType& type) {
    const std::vector<Operand>& operands = display.operands;
    const bool has_shape = calls(display, "native.record");
    if (has_shape || calls(display, "native.tuple")) {
      const std::vector<Operand> items(operands.begin() + (has_shape ? 1 : 0), operands.end());
      return items.size() == type.children.size() ? std::optional(items) : std::nullopt;
    }
    const bool has_key_tuple = calls(display, "native.dict_with_keys");
    if (!has_key_tuple && !calls(display, "native.dict")) return std::nullopt;
    std::map<std::string_view, Operand> by_name;
    for (size_t i = 0; i < (has_key_tuple ? operands.size() - 1 : operands.size() / 2); ++i) {
      std::optional<Value> key = constant_of(has_key_tuple ? operands.back() : operands[2 * i]);
      if (key && has_key_tuple) key = python::items_of(*key)[i];
      if (!key || !key->is(Kind::Str)) return std::nullopt;
      by_name.insert_or_assign(python::Str::from(*key).text, operands[has_key_tuple ? i : 2 * i + 1]);
    }
    std::vector<Operand> items;
    for (const std::string_view name : type.field_names)
      items.push_back(by_name.contains(name) ? by_name.at(name) : operand_for(Value::none()));
    return items;
  }

  // A dict or Row that is made only to be the result becomes a tuple. A field that nothing reads, and whose conversion
  // cannot fail, is None there, and what only served it is then dropped.
  void give_fields_by_place(Instruction& conversion) {
    if (!calls(conversion, "native.convert_result")) return;
    const auto& wanted = constant_of(conversion.operands[0])->as<const python::ColumnType>();
    if (wanted.kind != Kind::Tuple || wanted.contract == python::Contract::Pandas) return;
    Instruction* display = sole_source(conversion.operands[1]);
    std::optional<std::vector<Operand>> fields = display != nullptr ? fields_in(*display, wanted) : std::nullopt;
    if (!fields) return;
    for (size_t i = 0; i < program_.unused_fields.size(); ++i) {
      if (program_.unused_fields[i] && always_converts((*fields)[i].kinds, *wanted.children[i]))
        (*fields)[i] = operand_for(Value::none());
    }
    replace(*display, "native.tuple", std::move(*fields));
    function_.values[display->result].kinds = conversion.operands[1].kinds = Kind::Tuple;
  }

  Function& function_;
  Program& program_;
  std::vector<Instruction*> definitions_;  // of the values that calls make
  Uses uses_;
  std::map<std::pair<uint64_t, uint64_t>, const ConstantTable*> tables_;  // by their containers
};

}  // namespace

void specialise(Program& program) {
  program.specialised = program.functions;
  for (Function& function : program.specialised) {
    Specialiser(function, program).run();
    simplify(function);
  }
}

}  // namespace firesteel::compiler
