// A kernel runs a pandas UDF as if each row were a batch of its own. These checks show that rows cannot tell.

#include <algorithm>
#include <array>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

void collect_blocks(const Region& region, std::set<uint32_t>& blocks) {
  blocks.insert(region.first);
  for (const Region& inner : region.body) collect_blocks(inner, blocks);
}

bool has_opcodes(const Code& code, size_t at, std::initializer_list<Opcode> opcodes) {
  return at + opcodes.size() <= code.steps.size() &&
         std::ranges::equal(std::span(code.steps).subspan(at, opcodes.size()), opcodes, {}, &Step::opcode);
}

// One yield ends each turn, and nothing follows the loop.
bool yields_once_a_turn(const Code& code, uint32_t head) {
  if (code.entry_steps.size() != 2) return false;
  const uint32_t resumed = code.entry_steps[1];
  size_t after = code.steps[head].number;
  if (has_opcodes(code, after, {Opcode::Const, Opcode::Pop})) after += 2;
  return has_opcodes(code, resumed, {Opcode::Pop, Opcode::Jump}) && code.steps[resumed + 1].number == head &&
         has_opcodes(code, after, {Opcode::Const, Opcode::Return});
}

Sym elements(Builder& builder, const Syms& values) {
  return builder.make({.tag = Tag::Elements, .name = "a Series", .parts = values});
}

Sym each_element(Builder& builder, const Syms& values) {
  if (builder.tuple(values)->holds_iterator)
    builder.compilation().refuse("carries an iterator from one row to the next");
  const Scoped scope(builder.compilation().batch, scope_from_here(builder, false));
  const Scoped exits(builder.on_failure, nullptr);  // An exception concerns the whole batch.
  return call(builder, values[0], {{values.begin() + 1, values.end()}});
}

// Calls a UDF on its columns, or one that takes an iterator of batches on an iterator of one.
Sym call_on_batch(Builder& builder, const Syms& values) {
  const Sym function = values[0];
  const Syms& columns = values[1]->parts;
  const Object* code = function->tag == Tag::Static ? function->object->definition : nullptr;
  if (code == nullptr || code->code == nullptr || !code->code->is_generator) return call(builder, function, {columns});
  const Sym batch = columns.size() == 1 ? columns[0] : values[1];
  const Sym batches = builder.make({.tag = Tag::Elements, .object = code, .name = "the batches", .parts = {batch}});
  return advance(builder, call(builder, function, {{batches}}), [&] { builder.exit(); }).item;
}

Sym collected(Builder& builder, const Syms& values) {
  if (values[0]->tag != Tag::Runtime || !builder.compilation().collectors.contains(values[0]->number)) {
    builder.unsupported("makes a Series that is not one item for each row");
  }
  return call_entry(builder, "native.only_item", values);
}

Sym keyword_items(Builder& builder, const Syms& values) {
  if (values[0]->tag != Tag::Keywords) builder.unsupported("makes a DataFrame that is not a dict of Series");
  Syms items;
  for (size_t i = 0; i < values[0]->parts.size(); ++i) {
    items.push_back(builder.tuple({builder.text(values[0]->names[i]), values[0]->parts[i]}));
  }
  return builder.tuple(items);
}

// A dict of Series, for a DataFrame.
Sym dict_of_series(Builder& builder, const Syms& keys, const Syms& values) {
  const auto is_model = [](Sym each) {
    return each->tag == Tag::Tuple && each->object != nullptr && each->object->is_model;
  };
  if (std::ranges::none_of(values, is_model)) return nullptr;
  Symbol dict{.tag = Tag::Keywords, .parts = values};
  for (const Sym key : keys) {
    if (builder.kinds_of(key) != Kind::Str || !builder.constant_of(key)) return nullptr;
    dict.names.push_back(python::Str::from(*builder.constant_of(key)).text);
  }
  return builder.make(std::move(dict));
}

// Of a dtype, which is given by its name or as a class.
Sym name_of(Builder& builder, const Syms& values) {
  return values[0]->tag == Tag::Name ? builder.text(values[0]->name) : values[0];
}

constexpr auto intrinsics = std::to_array<IntrinsicEntry>({
    {"native.elements", 1, 1, elements},
    {"native.each_element", 2, SIZE_MAX, each_element},
    {"native.call_on_batch", 2, 2, call_on_batch},
    {"native.name_of", 1, 1, name_of},
    {"native.is_slice", 1, 1, [](Builder& b, const Syms& v) { return b.boolean(v[0]->tag == Tag::Slice); }},
    {"native.bounds_of", 1, 1, [](Builder& b, const Syms& v) { return b.tuple(v[0]->parts); }},
    {"native.number_types_seen", 0, 0,
     [](Builder& b, const Syms&) { return b.integer(static_cast<int64_t>(b.compilation().number_types_seen)); }},
    {"native.collected", 1, 1, collected},
    {"native.keyword_items", 1, 1, keyword_items},
    {"native.dict", 2, 2, [](Builder& b, const Syms& v) { return dict_of_series(b, {v[0]}, {v[1]}); }},
    {"native.dict_with_keys", 2, SIZE_MAX,
     [](Builder& b, const Syms& v) {
       return dict_of_series(b, known_items(b, v.back()).value_or(Syms()), {v.begin(), v.end() - 1});
     }},
});

}  // namespace

std::span<const IntrinsicEntry> elementwise_intrinsics() { return intrinsics; }

bool has_visible_effect(const python::Entry& entry) {
  constexpr auto only_ordered =
      std::to_array<std::string_view>({"native.dispatch", "native.catch", "native.collect", "native.output_size"});
  return entry.has_effect && std::ranges::count(only_ordered, entry.name) == 0;
}

BatchScope scope_from_here(Builder& builder, bool collects) {
  return {.first_value = builder.value_count(), .first_cell = builder.compilation().cell_count, .collects = collects};
}

std::set<uint32_t> check_element_loop(Builder& builder, const Code& code, const Region& loop, Sym elements) {
  Compilation& compilation = builder.compilation();
  const bool is_of_batches = elements->object != nullptr;
  const bool is_own =
      is_of_batches ? elements->object->code.get() == &code && yields_once_a_turn(code, loop.first) : !code.is_model;
  if (!is_own || (compilation.batch.first_value != 0 && !compilation.batch.is_of_batches)) {
    compilation.refuse("reads " + std::string(elements->name) + " as a whole");
  }
  std::set<uint32_t> blocks;
  collect_blocks(loop, blocks);
  for (const uint32_t first : blocks) {
    for (uint32_t at = first; at == first || !code.facts[at].starts_block; ++at) {
      const Step& step = code.steps[at];
      if (step.opcode == Opcode::Store && code.facts[loop.first].live[step.number] &&
          step.number + 1 < code.variables.size()) {
        compilation.refuse("carries " + std::string(code.variables[step.number]) + " from one row to the next");
      }
      if (step.opcode == Opcode::Yield && !is_of_batches) compilation.refuse("yields in a loop over a Series");
    }
  }
  return blocks;
}

const python::Entry* entry_within_batch(Builder& builder, const python::Entry& entry, const Syms& arguments) {
  Compilation& compilation = builder.compilation();
  const auto may_be_number = [&](Sym each) {
    return !builder.constant_of(each) && builder.kinds_of(each).overlaps(Kind::Float | Kind::Tuple);
  };
  const bool makes_text = entry.result.kinds.overlaps(Kind::Str | Kind::Bytes) && entry.result.kinds != KindSet::any();
  if (makes_text && std::ranges::any_of(arguments, may_be_number)) ++compilation.number_types_seen;
  const BatchScope& scope = compilation.batch;
  if (compilation.signature.mode == UdfMode::Pandas && (scope.first_value == 0 || scope.is_of_batches) &&
      has_visible_effect(entry)) {
    compilation.refuse("has an effect once for each batch");
  }
  if (scope.first_value == 0 || !entry.is_mutator ||
      (arguments[0]->is_new && arguments[0]->number >= scope.first_value))
    return nullptr;
  const bool collects =
      scope.collects && entry.name == "list.append" &&
      compilation.collectors.try_emplace(arguments[0]->number, scope.first_value).first->second == scope.first_value;
  if (!collects) compilation.refuse("changes a container that other rows of the batch may read");
  return python::library().functions("native.collect")[0];
}

void check_collectors(const Compilation& compilation, const Function& function) {
  std::set<ValueId> unmade;
  for (const auto& [list, loop] : compilation.collectors) unmade.insert(list);
  for (const Block& block : function.blocks) {
    for (const Instruction& each : block.instructions) {
      const std::string_view name = each.entry != nullptr ? each.entry->name : "";
      if ((name == "native.list" || name == "list") && each.operands.empty()) unmade.erase(each.result);
      for (size_t i = name == "native.collect" || name == "native.only_item" ? 1 : 0; i < each.operands.size(); ++i) {
        if (compilation.collectors.contains(each.operands[i].value))
          compilation.refuse("reads the results of other rows");
      }
    }
  }
  if (!unmade.empty()) compilation.refuse("adds its results to a list that may not be empty");
}

}  // namespace firesteel::compiler
