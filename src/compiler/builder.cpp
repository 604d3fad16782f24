#include "compiler/builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/text/utf8.h"

namespace firesteel::compiler {

using python::Value;

Sym Compilation::make(Symbol symbol) {
  const auto holds_iterator = [](Sym part) { return part != nullptr && part->holds_iterator; };
  symbol.holds_iterator = symbol.is_iterator() || std::ranges::any_of(symbol.parts, holds_iterator);
  return &symbols.emplace_back(std::move(symbol));
}

Sym Compilation::unusable(std::string why) {
  return make({.tag = Tag::Unusable, .name = texts.emplace_back(std::move(why))});
}

std::string Compilation::located(std::string_view problem) const {
  return place.file.empty() ? std::string(problem) : fmt::format("{}:{}: {}", place.file, place.line, problem);
}

Builder::Builder(Compilation& compilation) : compilation_(compilation), path_{.block = 0} {
  new_block();
  function_.blocks[new_block()].instructions.push_back({.op = Op::Fail});
}

Function Builder::finish() {
  // Paths that were still waiting at a label when the compiler gave up on what would have bound it.
  for (Block& block : function_.blocks) {
    if (block.instructions.empty() || !info_of(block.instructions.back().op).ends_block) {
      block.instructions.push_back({.op = Op::Exit});
    }
  }
  const std::vector<bool> reachable = reachable_blocks(function_);
  for (auto& [block, gap] : gaps_) {
    if (reachable[block]) compilation_.gaps.push_back(std::move(gap));
  }
  simplify(function_);
  return std::move(function_);
}

BlockId Builder::new_block() {
  function_.blocks.emplace_back();
  discarded_.push_back(false);
  return static_cast<BlockId>(function_.blocks.size() - 1);
}

ValueId Builder::new_value(ValueInfo info) {
  constexpr size_t max_values = 200'000;
  if (function_.values.size() > max_values) compilation_.refuse("is too large to compile");
  function_.values.push_back(info);
  return static_cast<ValueId>(function_.values.size() - 1);
}

ValueId Builder::compute_value(KindSet kinds) {
  const ValueId value = new_value({kinds});
  older_[value] = std::exchange(path_.newest, value);
  return value;
}

Sym Builder::runtime(ValueId value, bool is_new) {
  const KindSet kinds = function_.values[value].kinds;
  return make({.tag = Tag::Runtime,
               .number = value,
               .kinds = kinds,
               .is_new = is_new || !kinds.overlaps(python::mutable_kinds)});
}

Sym Builder::constant(Value value) {
  Sym& known = value.is(Kind::Str) ? texts_[python::Str::from(value).text] : constants_[{value.payload, value.meta}];
  if (known == nullptr) known = runtime(new_value({value.kind(), value}), false);
  return known;
}

Sym Builder::text(std::string_view text) {
  return constant(python::Str{compilation_.program.constants.copy(text), runtime::is_ascii(text)}.boxed());
}

Sym Builder::parameter() {
  const ValueId value = compute_value(KindSet::any());
  function_.blocks[0].parameters.push_back(value);
  return runtime(value, false);
}

KindSet Builder::kinds_on(const Path& path, Sym symbol) const {
  if (symbol->tag == Tag::Tuple) {
    const bool is_data =
        std::ranges::none_of(symbol->parts, [&](Sym part) { return part == nullptr || kinds_on(path, part).empty(); });
    return is_data && (symbol->object == nullptr || !symbol->object->is_model) ? Kind::Tuple : KindSet();
  }
  const auto narrowed = symbol->tag == Tag::Runtime ? path.narrowed.find(symbol->number) : path.narrowed.end();
  return narrowed != path.narrowed.end() ? narrowed->second : symbol->kinds;
}

std::optional<Value> Builder::constant_of(Sym symbol) const {
  if (symbol->tag != Tag::Runtime) return std::nullopt;
  return kinds_of(symbol) == Kind::None ? Value::none() : function_.values[symbol->number].constant;
}

std::optional<int64_t> Builder::integer_of(Sym symbol) const {
  const std::optional<Value> value = constant_of(symbol);
  return value && value->is(python::integer_kinds) ? std::optional(value->as_int()) : std::nullopt;
}

void Builder::append(Instruction instruction, const Syms& operands) {
  for (const Sym operand : operands) instruction.operands.push_back({operand->number, kinds_of(operand)});
  function_.blocks[path_.block].instructions.push_back(std::move(instruction));
}

Sym Builder::emit(Instruction instruction, const Syms& operands, KindSet result, bool can_fail, bool is_new) {
  if (can_fail) instruction.targets = {on_failure != nullptr ? new_block() : failure_block};
  if (can_fail && on_failure != nullptr) {
    const Scoped failing(path_.block, instruction.targets[0]);
    const Scoped newest(path_.newest, path_.newest);
    (*on_failure)();
  }
  const ValueId value = instruction.result = compute_value(result);
  append(std::move(instruction), operands);
  if (result.empty()) exit();
  return result == Kind::None ? none() : runtime(value, is_new);
}

Sym Builder::is(Sym value, KindSet kinds) {
  const KindSet possible = kinds_of(value);
  if (!possible.overlaps(kinds) || possible.within(kinds)) return boolean(possible.overlaps(kinds));
  const Sym condition = emit({.op = Op::Is, .kinds = possible & kinds}, {value}, Kind::Bool, false);
  set_test(condition, {value->number, possible & kinds, possible - kinds});
  return condition;
}

std::optional<KindTest> Builder::test_of(Sym condition) const {
  const auto found = tests_.find(condition->number);
  return found != tests_.end() ? std::optional(found->second) : std::nullopt;
}

void Builder::set_test(Sym condition, KindTest test) {
  if (!constant_of(condition)) tests_[condition->number] = test;
}

void Builder::narrow(Sym condition, bool holds) {
  const std::optional<KindTest> test = test_of(condition);
  if (!test) return;
  KindSet& kinds = path_.narrowed.try_emplace(test->subject, function_.values[test->subject].kinds).first->second;
  kinds = kinds & (holds ? test->if_true : test->if_false);
  if (kinds.empty()) exit();  // Another test has ruled this path out.
}

void Builder::give_back(Sym result) {
  append({.op = Op::Return}, {result});
  throw PathEnds();
}

void Builder::exit() {
  append({.op = Op::Exit}, {});
  throw PathEnds();
}

void Builder::unsupported(std::string_view problem) {
  if (!compilation_.place.is_unlikely) gaps_[path_.block] = {compilation_.located(problem), compilation_.place.is_rare};
  exit();
}

void Builder::leave_for(Label& label, Syms values) { label.edges.push_back({path_, std::move(values)}); }

void Builder::jump(Label& label, Syms values) {
  leave_for(label, std::move(values));
  throw PathEnds();
}

bool Builder::is_reached(Label& label) {
  std::erase_if(label.edges, [&](const Label::Edge& edge) { return discarded_[edge.path.block]; });
  return !label.edges.empty();
}

void Builder::for_each_edge(Label& label, const std::function<void(const Syms&)>& visit) {
  is_reached(label);
  for (Label::Edge& edge : std::exchange(label.edges, {})) {
    path_ = std::move(edge.path);
    follow([&] { visit(edge.values); });
  }
}

void Builder::follow(const Action& action) {
  try {
    action();
  } catch (const PathEnds&) {
    return;
  }
}

void Builder::divert(Sym condition, bool when, const Action& then) {
  if (const std::optional<int64_t> known = integer_of(condition)) {
    if ((*known != 0) != when) return;
    then();
    throw PathEnds();
  }
  Path other = path_;
  const BlockId taken = new_block();
  other.block = new_block();
  append({.op = Op::Branch, .targets = {when ? taken : other.block, when ? other.block : taken}}, {condition});
  path_.block = taken;
  follow([&] {
    narrow(condition, when);
    then();
  });
  path_ = std::move(other);
  narrow(condition, !when);
}

Sym Builder::choose(Sym condition, const Producer& if_true, const Producer& if_false) {
  if (const std::optional<int64_t> known = integer_of(condition)) return *known != 0 ? if_true() : if_false();
  Label done;
  follow([&] {
    divert(condition, true, [&] { leave_for(done, {if_true()}); });
    leave_for(done, {if_false()});
  });
  return bind(done)[0];
}

void Builder::guard(Sym value, KindSet kinds) {
  divert(is(value, kinds), false, [&] { exit(); });
}

}  // namespace firesteel::compiler
