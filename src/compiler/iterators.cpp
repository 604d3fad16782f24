// Iterators exist only in the compiler: their state becomes the parameters of the loop that reads them.

#include <algorithm>
#include <array>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

Sym iterator(Builder& builder, Tag tag, Syms parts) { return builder.make({.tag = tag, .parts = std::move(parts)}); }
Sym plus(Builder& builder, Sym a, Sym b) { return call_entry(builder, "native.add_wrapping", {a, b}); }
Sym is_below(Builder& builder, Sym a, int64_t b) { return call_entry(builder, "operator.lt", {a, builder.integer(b)}); }

Advance step_forward(Builder& builder, Sym container, Sym position, const Builder::Action& at_end) {
  const std::optional<int64_t> index = builder.integer_of(position);
  if (container->tag != Tag::Runtime && index) {
    builder.divert(builder.boolean(*index >= std::ssize(container->parts)), true, at_end);
    return {container->parts[*index], iterator(builder, Tag::Forward, {container, builder.integer(*index + 1)})};
  }
  if (builder.kinds_of(container).empty()) {
    builder.divert(is_below(builder, position, std::ssize(container->parts)), false, at_end);
    return {item_by_index(builder, container->parts, position),
            iterator(builder, Tag::Forward, {container, plus(builder, position, builder.integer(1))})};
  }
  const Syms place{materialise(builder, container), position};
  builder.divert(call_entry(builder, "native.has_item", place), false, at_end);
  const Sym item = call_entry(builder, "native.item_at", place);
  return {item, iterator(builder, Tag::Forward, {container, call_entry(builder, "native.next_position", place)})};
}

Advance step_backward(Builder& builder, const Syms& place, const Builder::Action& at_end) {
  builder.divert(call_entry(builder, "native.has_item", place), false, at_end);
  const Sym item = call_entry(builder, "native.item_at", place);
  return {item, iterator(builder, Tag::Backward, {place[0], call_entry(builder, "native.previous_position", place)})};
}

Advance step_together(Builder& builder, Syms iterators, const Builder::Action& at_end) {
  builder.divert(builder.boolean(iterators.empty()), true, at_end);
  Syms items;
  for (Sym& each : iterators) {
    const Advance next = advance(builder, each, at_end);
    items.push_back(next.item);
    each = next.iterator;
  }
  return {builder.tuple(items), iterator(builder, Tag::Zip, iterators)};
}

Sym range(Builder& builder, const Syms& values) {
  const Sym start = values.size() > 1 ? values[0] : builder.integer(0);
  const Sym step = values.size() > 2 ? values[2] : builder.integer(1);
  const Sym length = call_entry(builder, "native.range_length", {start, values[values.size() > 1 ? 1 : 0], step});
  const Sym zero = builder.integer(0);
  return builder.make({.tag = Tag::Range, .parts = {plus(builder, start, zero), length, plus(builder, step, zero)}});
}

Sym reversed(Builder& builder, const Syms& values) {
  if (values[0]->tag != Tag::Range) {
    const Sym sequence = materialise(builder, values[0]);
    return iterator(builder, Tag::Backward, {sequence, call_entry(builder, "native.last_position", {sequence})});
  }
  const Syms& range = values[0]->parts;
  const Sym distance = call_entry(builder, "operator.mul", {plus(builder, range[1], builder.integer(-1)), range[2]});
  return iterator(builder, Tag::Counting,
                  {plus(builder, range[0], distance), range[1], call_entry(builder, "operator.neg", {range[2]})});
}

Sym enumerate(Builder& builder, const Syms& values) {
  const Sym start = call_entry(builder, "native.add_wrapping", {values[1], builder.integer(0)});
  return iterator(builder, Tag::Enumerate, {iterator_of(builder, values[0]), start});
}

Sym zip(Builder& builder, const Syms& values) {
  Syms iterators;
  for (const Sym value : values) iterators.push_back(iterator_of(builder, value));
  const auto is_of_series = [](Sym each) { return each->tag == Tag::Elements && each->object == nullptr; };
  if (iterators.empty() || !std::ranges::all_of(iterators, is_of_series)) return iterator(builder, Tag::Zip, iterators);
  Syms items;
  for (const Sym each : iterators) items.push_back(each->parts[0]);
  return call_named(builder, "native.elements", {{builder.tuple(items)}});
}

constexpr auto intrinsics = std::to_array<IntrinsicEntry>({
    {"iter", 1, 1, [](Builder& b, const Syms& v) { return iterator_of(b, v[0]); }},
    {"range", 1, 3, range},
    {"reversed", 1, 1, reversed},
    {"native.enumerate", 2, 2, enumerate},
    {"zip", 0, SIZE_MAX, zip},
});

}  // namespace

std::span<const IntrinsicEntry> iterator_intrinsics() { return intrinsics; }

Sym iterator_of(Builder& builder, Sym iterable) {
  if (iterable->is_iterator()) return iterable;
  if (iterable->tag == Tag::Range) return iterator(builder, Tag::Counting, iterable->parts);
  if (iterable->tag != Tag::Runtime && known_items(builder, iterable))
    return iterator(builder, Tag::Forward, {iterable, builder.integer(0)});
  if (const Sym special = iterable->tag == Tag::Tuple ? static_attribute(builder, iterable, "__iter__") : nullptr) {
    return call(builder, special, {});
  }
  iterable = materialise(builder, iterable);
  builder.divert(builder.is(iterable, python::iterable_kinds), false,
                 [&] { call_entry(builder, "native.not_iterable", {iterable}); });
  return iterator(builder, Tag::Forward, {iterable, call_entry(builder, "native.first_position", {iterable})});
}

Advance advance(Builder& builder, Sym state, const Builder::Action& at_end) {
  const Syms& parts = state->parts;
  for (const Sym part : parts) {
    if (part != nullptr && part->tag == Tag::Unusable) builder.unsupported("uses " + describe(builder, part));
  }
  switch (state->tag) {
    case Tag::Forward: return step_forward(builder, parts[0], parts[1], at_end);
    case Tag::Backward: return step_backward(builder, parts, at_end);
    case Tag::Counting:
      builder.divert(is_below(builder, parts[1], 1), true, at_end);
      return {parts[0],
              iterator(builder, Tag::Counting,
                       {plus(builder, parts[0], parts[2]), plus(builder, parts[1], builder.integer(-1)), parts[2]})};
    case Tag::Enumerate: {
      const Advance next = advance(builder, parts[0], at_end);
      const Scoped exits(builder.on_failure, nullptr);
      const Sym count = call_entry(builder, "operator.add", {parts[1], builder.integer(1)});
      return {builder.tuple({parts[1], next.item}), iterator(builder, Tag::Enumerate, {next.iterator, count})};
    }
    case Tag::Zip: return step_together(builder, parts, at_end);
    case Tag::Generator: return resume_generator(builder, state, at_end);
    case Tag::Elements: builder.compilation().refuse("reads " + std::string(state->name) + " as a whole");
    default: builder.unsupported("iterates over " + describe(builder, state));
  }
}

void for_each(Builder& builder, Sym iterable, const std::function<void(Sym)>& visit) {
  Label head;
  Label done;
  builder.leave_for(head, {iterator_of(builder, iterable)});
  builder.loop(head, [&](Syms state) {
    const Advance next = advance(builder, state[0], [&] { builder.leave_for(done, {}); });
    visit(next.item);
    builder.leave_for(head, {next.iterator});
  });
  builder.bind(done);
}

Sym drain(Builder& builder, Sym iterable) {
  const Sym list = call_entry(builder, "native.list", {});
  for_each(builder, iterable, [&](Sym item) { call_entry(builder, "list.append", {list, item}); });
  return list;
}

Sym drain_at_most(Builder& builder, Sym state, size_t count) {
  const Sym list = call_entry(builder, "native.list", {});
  const Sym counter = iterator_of(builder, range(builder, {builder.integer(static_cast<int64_t>(count))}));
  for_each(builder, iterator(builder, Tag::Zip, {counter, state}),
           [&](Sym pair) { call_entry(builder, "list.append", {list, pair->parts[1]}); });
  return list;
}

// Unrolling keeps the items' types, and makes constants of patterns, formats and functions.
bool is_worth_unrolling(Builder& builder, Sym state) {
  if (state->tag == Tag::Enumerate || state->tag == Tag::Zip) {
    return std::ranges::any_of(state->parts, [&](Sym part) { return is_worth_unrolling(builder, part); });
  }
  if (state->tag != Tag::Forward || !builder.integer_of(state->parts[1])) return false;
  const Sym container = state->parts[0];
  const std::optional<Syms> items = known_items(builder, container);
  constexpr size_t few = 8;
  if (container->tag != Tag::Runtime) return builder.kinds_of(container).empty() || container->parts.size() <= few;
  return items && items->size() <= few && builder.compilation().place.unrolled_loops == 0;
}

}  // namespace firesteel::compiler
