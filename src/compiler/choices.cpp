// A function that depends on the path is a number at run time, and a call of it is a call of each that it may be.

#include <algorithm>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

// It needs no runtime value but constants, so it is the same on every path.
bool is_closed(const Builder& builder, Sym symbol) {
  if (symbol->tag == Tag::Runtime) return builder.is_constant(symbol);
  const bool is_callable = symbol->tag == Tag::Static || symbol->tag == Tag::Name ||
                           (symbol->tag >= Tag::Closure && symbol->tag <= Tag::Method);
  return (is_callable || symbol->tag == Tag::Tuple) &&
         std::ranges::all_of(symbol->parts, [&](Sym part) { return is_closed(builder, part); });
}

bool are_same(Sym a, Sym b) {
  return a == b || (same_structure(a, b) && std::ranges::equal(a->parts, b->parts, are_same));
}

}  // namespace

bool same_structure(Sym a, Sym b) {
  return a->tag == b->tag && a->number == b->number && a->object == b->object && a->name == b->name &&
         a->names == b->names && a->options == b->options && a->parts.size() == b->parts.size();
}

Sym as_choice(Builder& builder, Sym symbol) {
  if (symbol->tag == Tag::Choice) return symbol;
  if (symbol->tag == Tag::Tuple || !is_closed(builder, symbol)) return nullptr;
  Syms& known = builder.options();
  const auto found = std::ranges::find_if(known, [&](Sym each) { return are_same(each, symbol); });
  const auto number = static_cast<uint32_t>(found - known.begin());
  if (found == known.end()) known.push_back(symbol);
  return builder.make({.tag = Tag::Choice, .parts = {builder.integer(number)}, .options = {number}});
}

Sym for_each_option(Builder& builder, Sym choice, const std::function<Sym(Sym)>& use) {
  Label done;
  Builder::follow([&] {
    for (const uint32_t number : choice->options) {
      const Sym is_it = number == *choice->options.rbegin()
                            ? builder.boolean(true)
                            : call_entry(builder, "operator.eq", {choice->parts[0], builder.integer(number)});
      builder.divert(is_it, true, [&] { builder.leave_for(done, {use(builder.options()[number])}); });
    }
  });
  return builder.bind(done)[0];
}

Sym item_by_index(Builder& builder, const Syms& items, Sym index) {
  Label done;
  Builder::follow([&] {
    builder.guard(index, Kind::Int);
    for (size_t i = 0; i < items.size(); ++i) {
      const Sym is_it = call_entry(builder, "operator.eq", {index, builder.integer(static_cast<int64_t>(i))});
      builder.divert(is_it, true, [&] { builder.leave_for(done, {items[i]}); });
    }
    builder.exit();
  });
  return builder.bind(done)[0];
}

}  // namespace firesteel::compiler
