// The members run one after the other. A costly call hands its result on to the later members, or Unbound from the
// paths on which it was not made, and the same call there is then made only if it is given Unbound.

#include "compiler/fusion.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "compiler/program.h"
#include "runtime/python/table.h"

namespace firesteel::compiler {
namespace {

using python::Value;

// Past this, a kernel's calls are no longer inlined.
constexpr size_t largest_fusion = 1200;

bool is_costly(const python::Entry& entry) {
  constexpr auto names =
      std::to_array<std::string_view>({"json.loads", "ast.literal_eval", "datetime.datetime.strptime",
                                       "datetime.datetime.fromisoformat", "re.Pattern.search", "re.Pattern.match",
                                       "re.Pattern.fullmatch", "urllib.parse.urlparse", "urllib.parse.urlsplit"});
  return std::ranges::count(names, entry.name) > 0;
}

bool can_fuse(const Program& program) {
  // One that may change its arguments may as well change a decoded value.
  return program.is_pure && !program.may_change_arguments && program.functions.size() == 1 &&
         program.result->contract != python::Contract::Pandas;
}

// Gives values of any of the neighbours the same number if they are certain to be equal.
class Numbering {
 public:
  // The numbers of a neighbour's costly calls, by their results.
  std::map<ValueId, size_t> costly_calls(const Neighbour& neighbour) {
    const Function& function = neighbour.program->functions[0];
    std::map<ValueId, size_t> numbers;
    std::map<ValueId, size_t> costly;
    for (const Block& block : function.blocks) {
      for (const Instruction& each : block.instructions) {
        const std::optional<std::string> recipe = recipe_of(neighbour, each, numbers);
        if (!recipe) continue;
        const size_t number = recipes_.try_emplace(*recipe, recipes_.size()).first->second;
        const KindSet kinds = function.values[each.result].kinds;
        if (each.op == Op::Call && is_costly(*each.entry) && !kinds.empty()) costly[each.result] = number;
        if (!kinds.overlaps(python::mutable_kinds | python::container_kinds)) numbers[each.result] = number;
      }
    }
    return costly;
  }

 private:
  static std::string describe(const Program& program, Value constant) {
    const std::optional<std::string_view> text =
        constant.is(Kind::Str) ? python::Str::from(constant).text
                               : program.constants.source_of(std::bit_cast<const void*>(constant.payload));
    const bool has_text = text && constant.is(Kind::Str | Kind::Pattern | Kind::Prepared);
    return has_text ? fmt::format(" {}:{}", text->size(), *text)
                    : fmt::format(" {}/{}", constant.meta, constant.payload);
  }

  static std::optional<std::string> recipe_of(const Neighbour& neighbour, const Instruction& instruction,
                                              const std::map<ValueId, size_t>& numbers) {
    const Program& program = *neighbour.program;
    if (instruction.op == Op::Argument) {
      return fmt::format("column {} {}", neighbour.columns[instruction.number],
                         static_cast<int>(program.result->contract));
    }
    if (instruction.op != Op::Call || instruction.entry->has_effect || instruction.entry->is_mutator)
      return std::nullopt;
    std::string recipe = fmt::format("{}", static_cast<const void*>(instruction.entry));
    for (const Operand& operand : instruction.operands) {
      const std::optional<Value>& constant = program.functions[0].values[operand.value].constant;
      if (!constant && !numbers.contains(operand.value)) return std::nullopt;
      recipe += constant ? describe(program, *constant) : fmt::format(" %{}", numbers.at(operand.value));
    }
    return recipe;
  }

  std::map<std::string, size_t> recipes_;
};

struct Member {
  size_t place;
  const Program* program;
  std::map<ValueId, size_t> costly;

  bool makes(size_t number) const {
    return std::ranges::any_of(costly, [&](const auto& call) { return call.second == number; });
  }
};

// Where an instruction is: its block, and its place in that.
std::pair<BlockId, size_t> find_definition(const Function& function, ValueId value) {
  for (BlockId id = 0;; ++id) {
    const std::vector<Instruction>& all = function.blocks.at(id).instructions;
    const auto found = std::ranges::find(all, value, &Instruction::result);
    if (found != all.end()) return {id, found - all.begin()};
  }
}

// For each block, whether a call has succeeded on every path to its end.
std::vector<bool> blocks_after(Function function, ValueId result) {
  const auto [block, at] = find_definition(function, result);
  function.blocks[block].instructions.resize(at + 1);
  std::vector<bool> after = reachable_blocks(function);
  after.flip();
  after[block] = true;
  return after;
}

class Fuser {
 public:
  explicit Fuser(Program& fused) : fused_(fused), function_(fused.functions.emplace_back()) {
    function_.blocks.emplace_back();
  }

  void add(const Member& member, std::span<const Member> later) {
    const Function& own = member.program->functions[0];
    const auto first_value = static_cast<ValueId>(function_.values.size());
    const auto first_block = static_cast<BlockId>(function_.blocks.size());
    append(*member.program, first_value, first_block);
    function_.blocks[open_].instructions.push_back({.op = Op::Jump, .targets = {first_block}});
    open_ = new_block();
    results_.push_back(new_parameter(open_, KindSet::any()));
    const std::map<size_t, Operand> given = handed_on_;
    std::vector<BlockId> returning;
    for (BlockId id = 0; id < own.blocks.size(); ++id) {
      Instruction& last = function_.blocks[first_block + id].instructions.back();
      if (last.op != Op::Return) continue;
      last = {.op = Op::Jump, .operands = last.operands, .targets = {open_}};
      returning.push_back(id);
    }
    std::set<size_t> seen;
    for (const auto& [result, number] : member.costly) {
      const bool is_wanted = std::ranges::any_of(later, [&](const Member& each) { return each.makes(number); });
      if (!is_wanted || !seen.insert(number).second) continue;
      const std::vector<bool> after = blocks_after(own, result);
      const Operand made{first_value + result, own.values[result].kinds};
      const Operand before = given.contains(number) ? given.at(number) : unbound();
      for (const BlockId id : returning)
        function_.blocks[first_block + id].instructions.back().operands.push_back(after[id] ? made : before);
      handed_on_.insert_or_assign(number, new_parameter(open_, made.kinds | before.kinds));
    }
    for (const auto& [result, number] : member.costly) {
      if (given.contains(number)) call_unless_given(first_value + result, given.at(number));
    }
  }

  void finish() {
    const ValueId tuple = new_value(Kind::Tuple);
    function_.blocks[open_].instructions = {{.op = Op::Call,
                                             .result = tuple,
                                             .operands = results_,
                                             .entry = python::library().functions("native.tuple")[0]},
                                            {.op = Op::Return, .operands = {{tuple, Kind::Tuple}}}};
    simplify(function_);
  }

 private:
  BlockId new_block() {
    function_.blocks.emplace_back();
    return static_cast<BlockId>(function_.blocks.size() - 1);
  }
  ValueId new_value(KindSet kinds, std::optional<Value> constant = std::nullopt) {
    function_.values.push_back({kinds, constant});
    return static_cast<ValueId>(function_.values.size() - 1);
  }
  Operand new_parameter(BlockId block, KindSet kinds) {
    return {function_.blocks[block].parameters.emplace_back(new_value(kinds)), kinds};
  }
  Operand unbound() { return {new_value(Kind::Unbound, Value::of(Kind::Unbound, 0)), Kind::Unbound}; }

  // With its values, blocks and arguments numbered after those that are there.
  void append(const Program& program, ValueId first_value, BlockId first_block) {
    for (ValueInfo value : program.functions[0].values) {
      // A ColumnType notes its first lost result, at which the member's own kernel must still exit.
      if (value.constant && value.constant->is(Kind::Prepared) &&
          value.constant->payload == std::bit_cast<uint64_t>(program.result.get()))
        value.constant = Value::pointer(Kind::Prepared, fused_.result->children[results_.size()].get());
      function_.values.push_back(value);
    }
    for (Block block : program.functions[0].blocks) {
      for (ValueId& parameter : block.parameters) parameter += first_value;
      for (Instruction& each : block.instructions) {
        if (each.result != no_id) each.result += first_value;
        if (each.op == Op::Argument) each.number += fused_.arguments.size();
        for (Operand& operand : each.operands) operand.value += first_value;
        for (BlockId& target : each.targets) target += first_block;
      }
      function_.blocks.push_back(std::move(block));
    }
    for (const auto& argument : program.arguments) {
      fused_.arguments.push_back(
          std::make_unique<python::ColumnType>(argument->type, argument->nullable, argument->contract));
    }
  }

  void call_unless_given(ValueId result, Operand given) {
    const auto [block, at] = find_definition(function_, result);
    const KindSet kinds = function_.values[result].kinds;
    const BlockId calling = new_block();
    const BlockId reusing = new_block();
    const BlockId rest = new_block();
    std::vector<Instruction>& all = function_.blocks[block].instructions;
    Instruction call = all[at];
    call.result = new_value(kinds);
    function_.blocks[calling].instructions = {call,
                                              {.op = Op::Jump, .operands = {{call.result, kinds}}, .targets = {rest}}};
    function_.blocks[reusing].instructions = {
        {.op = Op::Jump, .operands = {{given.value, given.kinds & kinds}}, .targets = {rest}}};
    function_.blocks[rest] = {{result}, {all.begin() + static_cast<ptrdiff_t>(at) + 1, all.end()}};
    const ValueId is_missing = new_value(Kind::Bool);
    all.resize(at);
    all.push_back({.op = Op::Is, .result = is_missing, .operands = {given}, .kinds = Kind::Unbound});
    all.push_back({.op = Op::Branch, .operands = {{is_missing, Kind::Bool}}, .targets = {calling, reusing}});
  }

  Program& fused_;
  Function& function_;
  BlockId open_ = 0;  // where the next member starts
  std::vector<Operand> results_;
  std::map<size_t, Operand> handed_on_;  // by the call's number
};

Fusion fused(std::span<const Neighbour> neighbours, std::span<const Member> members) {
  const Program& first = *members[0].program;
  const auto program = std::make_shared<Program>(first.constants.python_minor());
  program->constants.set_local_zone(first.constants.local_zone());
  Fusion fusion{.program = program};
  std::vector<Field> fields;
  for (const Member& member : members) {
    const Neighbour& neighbour = neighbours[member.place];
    fusion.members.push_back(member.place);
    fields.push_back({std::to_string(fields.size()), member.program->result->type});
    program->keep(neighbour.program);
    program->constant_bytes += member.program->constant_bytes;
    program->fingerprint += fmt::format("({}:{})", member.program->fingerprint.size(), member.program->fingerprint);
    for (const size_t column : neighbour.columns) program->fingerprint += fmt::format(" {}", column);
  }
  program->result = std::make_unique<python::ColumnType>(DataType::structure(fields), true, first.result->contract);
  Fuser fuser(*program);
  for (size_t i = 0; i < members.size(); ++i) fuser.add(members[i], members.subspan(i + 1));
  fuser.finish();
  specialise(*program);
  return fusion;
}

}  // namespace

std::vector<Fusion> fuse(std::span<const Neighbour> neighbours) {
  struct Group {
    std::vector<Member> members;
    size_t size = 0;
  };
  Numbering numbering;
  std::vector<Group> groups;
  std::map<size_t, size_t> group_of_call;
  for (size_t place = 0; place < neighbours.size(); ++place) {
    const Program& program = *neighbours[place].program;
    if (!can_fuse(program)) continue;
    Member member{place, &program, numbering.costly_calls(neighbours[place])};
    const size_t size = program.functions[0].size();
    size_t group = groups.size();
    for (const auto& [result, number] : member.costly) {
      const auto known = group_of_call.find(number);
      if (known != group_of_call.end() && groups[known->second].size + size <= largest_fusion) group = known->second;
    }
    if (group == groups.size()) groups.emplace_back();
    for (const auto& [result, number] : member.costly) group_of_call[number] = group;
    groups[group].members.push_back(std::move(member));
    groups[group].size += size;
  }
  std::vector<Fusion> fusions;
  for (const Group& group : groups) {
    if (group.members.size() > 1) fusions.push_back(fused(neighbours, group.members));
  }
  return fusions;
}

}  // namespace firesteel::compiler
