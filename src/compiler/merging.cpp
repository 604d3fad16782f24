// Where paths meet, what they agree on stays known, and the rest becomes block parameters.

#include <algorithm>

#include "compiler/builder.h"
#include "compiler/lowering.h"

namespace firesteel::compiler {

Sym Builder::with_parts(Sym symbol, const std::function<Sym(size_t)>& part) {
  Syms parts(symbol->parts.size());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = part(i);
  if (parts == symbol->parts) return symbol;
  Symbol changed = *symbol;
  changed.parts = std::move(parts);
  return make(std::move(changed));
}

ValueId Builder::newest_in_common(ValueId a, ValueId b) const {
  while (a != b && a != no_id && b != no_id) {
    ValueId& newer = a > b ? a : b;
    newer = older_.at(newer);
  }
  return a == b ? a : no_id;
}

// For what `path` has and `without` lacks, and so need not have computed. What a generator iterates over is such: it is
// in the frame of one entry at a time, and stays known only because it was computed before the loop that reads it.
Sym Builder::generalised(Sym shape, const Path& path, const Path& without) {
  if (shape == nullptr) return nullptr;
  if (shape->tag != Tag::Runtime)
    return with_parts(shape, [&](size_t i) { return generalised(shape->parts[i], path, without); });
  if (function_.values[shape->number].constant) return shape;
  const KindSet kinds = kinds_on(path, shape);
  if (kinds == kinds_on(without, shape) && newest_in_common(shape->number, without.newest) == shape->number)
    return shape;
  return make({.tag = Tag::Varying, .kinds = kinds, .is_new = shape->is_new});
}

Sym Builder::joined_choices(Sym shape, const Path& known, Sym other, const Path& path) {
  const Sym before = as_choice(*this, shape);
  const Sym added = as_choice(*this, other);
  if (before == nullptr || added == nullptr)
    return compilation_.unusable("a closure or iterator that depends on the path taken");
  Symbol choice = *before;
  choice.options.insert(added->options.begin(), added->options.end());
  choice.parts = {joined(before->parts[0], known, added->parts[0], path)};
  return before == shape && choice.options == shape->options && choice.parts == shape->parts ? shape
                                                                                             : make(std::move(choice));
}

// Returns `shape` itself if `other` fits it.
Sym Builder::joined(Sym shape, const Path& known, Sym other, const Path& path) {
  if (shape == nullptr) return generalised(other, path, known);
  if (other == nullptr) return generalised(shape, known, path);
  if (shape == other || shape->tag == Tag::Unusable) return shape;
  if (other->tag == Tag::Unusable) return compilation_.unusable(std::string(other->name));
  if (shape->tag != Tag::Varying && same_structure(shape, other)) {
    return with_parts(shape, [&](size_t i) { return joined(shape->parts[i], known, other->parts[i], path); });
  }
  const KindSet before = kinds_on(known, shape);
  const KindSet added = kinds_on(path, other);
  if (before.empty() || added.empty()) return joined_choices(shape, known, other, path);
  const auto is_new = [&](Sym each) {
    const bool is_shared = each->tag == Tag::Runtime && each->number < compilation_.batch.first_value &&
                           each->kinds.overlaps(python::mutable_kinds);
    return each->tag == Tag::Tuple || (each->is_new && !is_shared);
  };
  if (shape->tag == Tag::Varying && added.within(before) && (!shape->is_new || is_new(other))) return shape;
  return make({.tag = Tag::Varying, .kinds = before | added, .is_new = is_new(shape) && is_new(other)});
}

bool Builder::widen(Label::Edge& shape, const Label::Edge& edge, bool closes_loop) {
  bool changed = false;
  const auto join = [&](Sym& symbol, Sym other) {
    const Sym wider = joined(symbol, shape.path, other, edge.path);
    changed |= std::exchange(symbol, wider) != wider;
  };
  for (size_t i = 0; i < shape.values.size(); ++i) join(shape.values[i], edge.values.at(i));
  // Nothing that goes round a loop can reach a cell that was made in it, as each attempt would make another.
  if (!closes_loop) {
    for (const auto& [number, content] : edge.path.cells) shape.path.cells.try_emplace(number, nullptr);
  }
  for (auto& [number, content] : shape.path.cells) {
    const auto other = edge.path.cells.find(number);
    join(content, other != edge.path.cells.end() ? other->second : nullptr);
  }
  if (closes_loop) return changed;  // What was narrowed before a loop stays so.
  shape.path.newest = newest_in_common(shape.path.newest, edge.path.newest);
  std::erase_if(shape.path.narrowed, [&](const auto& each) { return !edge.path.narrowed.contains(each.first); });
  for (auto& [value, kinds] : shape.path.narrowed) kinds = kinds | edge.path.narrowed.at(value);
  return changed;
}

Sym Builder::with_parameters(Sym shape, BlockId block) {
  if (shape == nullptr) return nullptr;
  if (shape->tag != Tag::Varying)
    return with_parts(shape, [&](size_t i) { return with_parameters(shape->parts[i], block); });
  const ValueId value = compute_value(shape->kinds);
  function_.blocks[block].parameters.push_back(value);
  return runtime(value, shape->is_new);
}

Syms Builder::enter(const Label::Edge& shape, BlockId block) {
  path_ = shape.path;
  path_.block = block;
  Syms values;
  for (const Sym value : shape.values) values.push_back(with_parameters(value, block));
  for (auto& [number, content] : path_.cells) content = with_parameters(content, block);
  return values;
}

void Builder::gather(Sym shape, Sym actual, Syms& passed) {
  if (shape == nullptr) return;
  if (shape->tag == Tag::Choice && actual != nullptr) actual = as_choice(*this, actual);
  if (shape->tag != Tag::Varying) {
    for (size_t i = 0; i < shape->parts.size(); ++i)
      gather(shape->parts[i], actual != nullptr ? actual->parts[i] : nullptr, passed);
  } else if (actual == nullptr) {
    passed.push_back(runtime(new_value({KindSet(), python::Value::of(Kind::Unbound, 0)}), true));
  } else {
    passed.push_back(materialise(*this, actual));
    note_escape(*this, passed.back());
  }
}

void Builder::connect(Label::Edge edge, const Label::Edge& shape, BlockId block) {
  path_ = std::move(edge.path);
  Syms passed;
  for (size_t i = 0; i < shape.values.size(); ++i) gather(shape.values[i], edge.values[i], passed);
  for (const auto& [number, content] : shape.path.cells) gather(content, path_.cells[number], passed);
  append({.op = Op::Jump, .targets = {block}}, passed);
}

Syms Builder::bind(Label& label) {
  if (!is_reached(label)) throw PathEnds();
  std::vector<Label::Edge> edges = std::exchange(label.edges, {});
  Label::Edge shape = edges[0];
  if (edges.size() == 1) {
    path_ = std::move(shape.path);
    return shape.values;
  }
  for (size_t i = 1; i < edges.size(); ++i) widen(shape, edges[i], false);
  const BlockId block = new_block();
  for (Label::Edge& edge : edges) connect(std::move(edge), shape, block);
  return enter(shape, block);
}

void Builder::loop(Label& head, const std::function<void(Syms)>& body) {
  const auto start = [&] {
    Syms first = bind(head);
    return Label::Edge{path_, std::move(first)};
  };
  Label::Edge entry = start();
  // After `total = 0`, a sum of floats is an int only until the first turn ends.
  const auto makes_float = [&](size_t i) {
    const auto is = [&](const Label::Edge& edge, Kind kind) {
      return edge.values[i] != nullptr && kinds_on(edge.path, edge.values[i]) == kind;
    };
    return is(entry, Kind::Int) && std::ranges::all_of(head.edges, [&](auto& edge) { return is(edge, Kind::Float); });
  };
  bool is_first_attempt = true;
  for (Label::Edge shape = entry;;) {
    const BlockId block = new_block();
    follow([&] {
      Syms values = enter(shape, block);
      append({.op = Op::Poll}, {});
      body(std::move(values));
    });
    bool stands_alone = false;
    for (size_t i = 0; is_reached(head) && is_first_attempt && i < entry.values.size(); ++i)
      stands_alone |= makes_float(i);
    is_first_attempt = false;
    if (stands_alone) {  // The attempt is kept as that first turn, and the loop begins after it.
      connect(entry, shape, block);
      shape = entry = start();
      continue;
    }
    std::vector<Label::Edge> edges = std::exchange(head.edges, {});
    bool changed = false;
    for (const Label::Edge& edge : edges) changed |= widen(shape, edge, true);
    if (changed) {
      std::fill(discarded_.begin() + block, discarded_.end(), true);
      continue;
    }
    connect(entry, shape, block);
    for (Label::Edge& edge : edges) connect(std::move(edge), shape, block);
    return;
  }
}

}  // namespace firesteel::compiler
