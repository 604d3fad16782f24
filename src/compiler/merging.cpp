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

// For what only some of the paths have, and so need not have been computed on the others.
Sym Builder::generalised(Sym shape, const Path& path) {
  if (shape == nullptr) return nullptr;
  if (shape->tag != Tag::Runtime)
    return with_parts(shape, [&](size_t i) { return generalised(shape->parts[i], path); });
  if (function_.values[shape->number].constant) return shape;
  return make({.tag = Tag::Varying, .kinds = kinds_on(path, shape), .is_new = shape->is_new});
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
  if (shape == nullptr) return generalised(other, path);
  if (other == nullptr) return generalised(shape, known);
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
  std::erase_if(shape.path.narrowed, [&](const auto& each) { return !edge.path.narrowed.contains(each.first); });
  for (auto& [value, kinds] : shape.path.narrowed) kinds = kinds | edge.path.narrowed.at(value);
  return changed;
}

Sym Builder::with_parameters(Sym shape, BlockId block) {
  if (shape == nullptr) return nullptr;
  if (shape->tag != Tag::Varying)
    return with_parts(shape, [&](size_t i) { return with_parameters(shape->parts[i], block); });
  const ValueId value = new_value({shape->kinds});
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
  Syms first = bind(head);
  const Label::Edge entry{path_, std::move(first)};
  for (Label::Edge shape = entry;;) {
    const BlockId block = new_block();
    follow([&] {
      Syms values = enter(shape, block);
      append({.op = Op::Poll}, {});
      body(std::move(values));
    });
    is_reached(head);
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
