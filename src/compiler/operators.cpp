// The operators and statements that know more than their table entries do.

#include <algorithm>
#include <array>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

constexpr size_t any_count = SIZE_MAX;

bool is_none(Builder& builder, Sym symbol) { return builder.kinds_of(symbol) == Kind::None; }

void require_usable(Builder& builder, Sym symbol) {
  const bool is_opaque = symbol->tag == Tag::Static && symbol->object->type == Object::Type::Opaque;
  const bool is_unresolved =
      symbol->tag == Tag::Name && symbol->object == nullptr && python::library().functions(symbol->name).empty();
  if (symbol->tag == Tag::Unusable || is_opaque || is_unresolved)
    builder.unsupported("uses " + describe(builder, symbol));
}

Sym identical(Builder& builder, const Syms& values) {
  const Sym a = values[0];
  const Sym b = values[1];
  for (const Sym each : values) {
    if (each->tag == Tag::Unusable || (each->tag == Tag::Name && each->object == nullptr))
      require_usable(builder, each);
  }
  if (a->tag == Tag::Choice || b->tag == Tag::Choice) {
    const bool is_first = a->tag == Tag::Choice;
    return for_each_option(builder, is_first ? a : b, [&](Sym option) {
      return call_named(builder, "operator.is_", {{option, is_first ? b : a}});
    });
  }
  if (is_none(builder, a) || is_none(builder, b)) return builder.is(is_none(builder, a) ? b : a, Kind::None);
  if (const Sym same = same_class(builder, a, b)) return same;
  if (a->tag == Tag::Closure && b->tag == Tag::Name) return builder.boolean(false);
  if (a->tag == Tag::Static || b->tag == Tag::Static) {
    if (a->tag == b->tag) return builder.boolean(a->object == b->object);
    for (const Sym each : values) require_usable(builder, each);
    return builder.boolean(false);
  }
  const bool are_bools = builder.kinds_of(a) == Kind::Bool && builder.kinds_of(b) == Kind::Bool;
  return are_bools ? call_entry(builder, "operator.eq", values) : nullptr;
}

Sym not_identical(Builder& builder, const Syms& values) {
  return negation(builder, call_named(builder, "operator.is_", {values}));
}

Sym equal(Builder& builder, const Syms& values) {
  for (const size_t i : {0, 1}) {
    if (is_none(builder, values[i]) && values[1 - i]->tag == Tag::Runtime) return builder.is(values[1 - i], Kind::None);
  }
  if (const Sym same = same_class(builder, values[0], values[1])) return same;
  // None is simply unequal, which keeps it away from the general comparison.
  for (const size_t i : {0, 1}) {
    const KindSet kinds = builder.kinds_of(values[i]);
    const KindSet other = builder.kinds_of(values[1 - i]);
    if (kinds.count() != 2 || !kinds.overlaps(Kind::None) || other.empty() || other.overlaps(Kind::None)) continue;
    return builder.choose(
        builder.is(values[i], Kind::None), [&] { return builder.boolean(false); },
        [&] { return call_entry(builder, "operator.eq", values); });
  }
  return nullptr;
}

Sym unequal(Builder& builder, const Syms& values) {
  const Sym same = equal(builder, values);
  return same != nullptr ? negation(builder, same) : nullptr;
}

Sym any_equal(Builder& builder, const Syms& items, Sym wanted) {
  Label done;
  Builder::follow([&] {
    for (const Sym item : items) {
      const Sym same = truth(builder, call_named(builder, "operator.eq", {{item, wanted}}));
      builder.divert(same, true, [&] { builder.leave_for(done, {builder.boolean(true)}); });
    }
    builder.leave_for(done, {builder.boolean(false)});
  });
  return builder.bind(done)[0];
}

Sym contains(Builder& builder, const Syms& values) {
  const Sym container = values[0];
  const Sym item = values[1];
  if (container->tag == Tag::Range) {
    return call_entry(builder, "native.range_contains",
                      {container->parts[0], container->parts[1], container->parts[2], item});
  }
  if (container->is_iterator()) {
    Label done;
    builder.guard(item, KindSet::any() - (Kind::Float | Kind::Decimal));  // A NaN would be found by identity.
    Builder::follow([&] {
      for_each(builder, container, [&](Sym each) {
        builder.divert(any_equal(builder, {each}, item), true,
                       [&] { builder.leave_for(done, {builder.boolean(true)}); });
      });
      builder.leave_for(done, {builder.boolean(false)});
    });
    return builder.bind(done)[0];
  }
  // A few comparisons with constants of the item's own kind beat a search.
  constexpr size_t most_compared = 8;
  const std::optional<Syms> items = known_items(builder, container);
  if (!items || container->object != nullptr) return nullptr;
  const KindSet kind = builder.kinds_of(item) - Kind::None;
  const bool is_simple = (kind == Kind::Str || kind == Kind::Int) && items->size() <= most_compared &&
                         std::ranges::all_of(*items, [&](Sym each) { return builder.kinds_of(each) == kind; });
  return is_simple || item->tag == Tag::TypeOf ? any_equal(builder, *items, item) : nullptr;
}

// Of two tuples of as many ints, as in `(a.month, a.day) < (b.month, b.day)`, which then need not be made.
Sym order_of_tuples(Builder& builder, const Syms& values, std::string_view strictly, std::string_view at_last) {
  if (values[0]->tag != Tag::Tuple && values[1]->tag != Tag::Tuple) return nullptr;
  const auto ints_of = [&](Sym tuple) {
    const Syms items = builder.kinds_of(tuple) == Kind::Tuple ? known_items(builder, tuple).value_or(Syms()) : Syms();
    return std::ranges::all_of(items, [&](Sym each) { return builder.kinds_of(each) == Kind::Int; }) ? items : Syms();
  };
  const Syms left = ints_of(values[0]);
  const Syms right = ints_of(values[1]);
  if (left.empty() || left.size() != right.size()) return nullptr;
  Sym holds = call_entry(builder, at_last, {left.back(), right.back()});
  for (size_t i = left.size() - 1; i-- > 0;) {
    holds = call_entry(builder, "operator.and_", {call_entry(builder, "operator.eq", {left[i], right[i]}), holds});
    holds = call_entry(builder, "operator.or_", {call_entry(builder, strictly, {left[i], right[i]}), holds});
  }
  return holds;
}

Sym slice(Builder& builder, const Syms& values) {
  Syms parts = values;
  if (parts.size() == 1) parts.insert(parts.begin(), builder.none());
  parts.resize(3, builder.none());
  return builder.make({.tag = Tag::Slice, .parts = parts});
}

Sym with_slice(Builder& builder, std::string_view entry, const Syms& values) {
  if (values[1]->tag != Tag::Slice) return nullptr;
  Syms arguments = values;
  arguments.erase(arguments.begin() + 1);
  arguments.insert(arguments.begin() + 1, values[1]->parts.begin(), values[1]->parts.end());
  return call_entry(builder, entry, arguments);
}

Sym get_item(Builder& builder, const Syms& values) {
  const Sym owner = values[0];
  const std::optional<int64_t> index = builder.integer_of(values[1]);
  const std::optional<Syms> items = index && owner->tag != Tag::Runtime ? known_items(builder, owner) : std::nullopt;
  if (items && *index >= -std::ssize(*items) && *index < std::ssize(*items)) {
    return (*items)[*index < 0 ? *index + std::ssize(*items) : *index];
  }
  if (const bool holds_functions = builder.kinds_of(owner).empty(); holds_functions && values[1]->tag == Tag::Runtime) {
    if (const std::optional<Syms> all = known_items(builder, owner)) return item_by_index(builder, *all, values[1]);
  }
  return with_slice(builder, "native.slice", values);
}

Sym length(Builder& builder, const Syms& values) {
  if (values[0]->tag == Tag::Range) return values[0]->parts[1];
  if (values[0]->tag == Tag::Keywords) return builder.integer(std::ssize(values[0]->parts));
  const std::optional<Syms> items = values[0]->tag != Tag::Runtime ? known_items(builder, values[0]) : std::nullopt;
  return items ? builder.integer(std::ssize(*items)) : nullptr;
}

Sym text_itself(Builder& builder, const Syms& values) {
  return builder.kinds_of(values[0]) == Kind::Str ? values[0] : nullptr;
}

Sym check_cause(Builder& builder, const Syms& values) {
  builder.guard(values[0], Kind::None | Kind::Exception);
  return builder.none();
}

Sym power(Builder& builder, const Syms& values) {
  if (builder.integer_of(values[1]) == 2 && builder.kinds_of(values[0]).overlaps(Kind::Float)) {
    return builder.choose(
        builder.is(values[0], Kind::Float), [&] { return call_entry(builder, "native.square", {values[0]}); },
        [&] { return power(builder, values); });
  }
  if (builder.kinds_of(values[0]).overlaps(Kind::Int) && builder.integer_of(values[1]).value_or(-1) >= 0) {
    const Sym result = call_entry(builder, "operator.pow", values);
    // Only a negative exponent makes a float of ints.
    if (!builder.kinds_of(values[0]).overlaps(Kind::Float)) builder.guard(result, KindSet::any() - Kind::Float);
    return result;
  }
  return call_entry(builder, "operator.pow", values);
}

Sym divmod(Builder& builder, const Syms& values) {
  if (!std::ranges::all_of(values, [&](Sym each) { return builder.kinds_of(each).within(python::integer_kinds); }))
    return nullptr;
  const Sym quotient = call_entry(builder, "operator.floordiv", values);
  return builder.tuple({quotient, call_entry(builder, "operator.mod", values)});
}

size_t size_of(Sym symbol) {
  size_t size = 1;
  for (const Sym part : symbol->parts) size += part != nullptr ? size_of(part) : 0;
  return size;
}

// Tuples that hold each other twice would make a symbol of exponential size.
Sym tuple_display(Builder& builder, const Syms& values) {
  constexpr size_t largest = 500;
  const Sym tuple = builder.tuple(values);
  return size_of(tuple) > largest ? materialise(builder, tuple) : tuple;
}

Sym join_tuple(Builder& builder, const Syms& values) {
  std::optional<Syms> items = known_items(builder, values[0]);
  const std::optional<Syms> more = known_items(builder, values[1]);
  if (!items || !more)
    return call_entry(builder, "operator.add", {values[0], call_entry(builder, "tuple", {values[1]})});
  items->insert(items->end(), more->begin(), more->end());
  return tuple_display(builder, *items);
}

// `int | None`, for isinstance.
Sym either_class(Builder& builder, const Syms& values) {
  const auto is_class = [](Sym each) {
    return each->tag == Tag::Name || (each->tag == Tag::Tuple && each->name == "union");
  };
  if (!is_class(values[0])) return nullptr;
  const Sym second = is_none(builder, values[1]) ? builder.make({.tag = Tag::Name, .name = "NoneType"}) : values[1];
  return is_class(second) ? builder.make({.tag = Tag::Tuple, .name = "union", .parts = {values[0], second}}) : nullptr;
}

// A new list to sort, so a set's order need not be known.
Sym members(Builder& builder, const Syms& values) {
  return builder.kinds_of(values[0]) == Kind::Set ? nullptr : call_named(builder, "list", {values});
}

// For a model that meets what it does not cover.
Sym give_up(Builder& builder, const Syms& values) {
  builder.unsupported(python::Str::from(*builder.constant_of(values[0])).text);
}

// For one that meets what no exit could make up for.
Sym refuse(Builder& builder, const Syms& values) {
  builder.compilation().refuse(python::Str::from(*builder.constant_of(values[0])).text);
}

Sym require_pure(Builder& builder, const Syms& /*values*/) {
  builder.compilation().must_be_pure = builder.compilation().located("keeps results from one row to the next");
  return builder.none();
}

constexpr auto intrinsics = std::to_array<IntrinsicEntry>({
    {"bool", 1, 1, [](Builder& b, const Syms& v) { return truth(b, v[0]); }},
    {"operator.truth", 1, 1, [](Builder& b, const Syms& v) { return truth(b, v[0]); }},
    {"operator.not_", 1, 1, [](Builder& b, const Syms& v) { return negation(b, truth(b, v[0])); }},
    {"operator.is_", 2, 2, identical},
    {"operator.is_not", 2, 2, not_identical},
    {"operator.eq", 2, 2, equal},
    {"operator.ne", 2, 2, unequal},
    {"operator.lt", 2, 2,
     [](Builder& b, const Syms& v) { return order_of_tuples(b, v, "operator.lt", "operator.lt"); }},
    {"operator.le", 2, 2,
     [](Builder& b, const Syms& v) { return order_of_tuples(b, v, "operator.lt", "operator.le"); }},
    {"operator.gt", 2, 2,
     [](Builder& b, const Syms& v) { return order_of_tuples(b, v, "operator.gt", "operator.gt"); }},
    {"operator.ge", 2, 2,
     [](Builder& b, const Syms& v) { return order_of_tuples(b, v, "operator.gt", "operator.ge"); }},
    {"operator.contains", 2, 2, contains},
    {"operator.getitem", 2, 2, get_item},
    {"operator.setitem", 3, 3, [](Builder& b, const Syms& v) { return with_slice(b, "native.set_slice", v); }},
    {"operator.delitem", 2, 2, [](Builder& b, const Syms& v) { return with_slice(b, "native.delete_slice", v); }},
    {"operator.pow", 2, 2, power},
    {"pow", 2, 2, [](Builder& b, const Syms& v) { return call_named(b, "operator.pow", {v}); }},
    {"divmod", 2, 2, divmod},
    {"slice", 1, 3, slice},
    {"len", 1, 1, length},
    {"str", 1, 1, text_itself},
    {"format", 1, 1, text_itself},
    {"native.tuple", 0, any_count, tuple_display},
    {"native.join_tuple", 2, 2, join_tuple},
    {"operator.or_", 2, 2, either_class},
    {"native.members", 1, 1, members},
    {"native.check_cause", 1, 1, check_cause},
    {"native.unsupported", 1, 1, give_up},
    {"native.refuse", 1, 1, refuse},
    {"native.require_pure", 0, 0, require_pure},
});

}  // namespace

std::span<const IntrinsicEntry> operator_intrinsics() { return intrinsics; }

Sym truth(Builder& builder, Sym value) {
  if (value->tag != Tag::Runtime) {
    if (value->tag == Tag::Choice)
      return for_each_option(builder, value, [&](Sym option) { return truth(builder, option); });
    const bool is_model = value->tag == Tag::Tuple && value->object != nullptr && value->object->is_model;
    if (const Sym special = is_model ? static_attribute(builder, value, "__bool__") : nullptr)
      return truth(builder, call(builder, special, {}));
    if (const Sym size = length(builder, {value})) return truth(builder, size);
    if (is_function(builder, value) || value->is_iterator()) return builder.boolean(true);
    builder.unsupported("tests the truth of " + describe(builder, value));
  }
  const KindSet kinds = builder.kinds_of(value);
  if (kinds == Kind::Bool) return value;
  if (kinds.within(Kind::None | Kind::Match)) return builder.is(value, Kind::Match);
  const Sym condition = call_entry(builder, "bool", {value});
  if (kinds.overlaps(Kind::None)) builder.set_test(condition, {value->number, kinds - Kind::None, kinds});
  return condition;
}

Sym negation(Builder& builder, Sym condition) {
  const Sym opposite = call_entry(builder, "operator.xor", {condition, builder.boolean(true)});
  if (const std::optional<KindTest> test = builder.test_of(condition))
    builder.set_test(opposite, {test->subject, test->if_false, test->if_true});
  return opposite;
}

Syms unpack(Builder& builder, Sym iterable, size_t before, std::optional<size_t> after_star) {
  if (std::optional<Syms> items = known_items(builder, iterable); items && !after_star && items->size() == before)
    return *items;
  if (iterable->is_iterator() && !after_star) {  // CPython takes one more than it needs, and no further.
    iterable = drain_at_most(builder, iterable, before + 1);
  }
  Syms arguments{iterable, builder.integer(static_cast<int64_t>(before))};
  if (after_star) arguments.push_back(builder.integer(static_cast<int64_t>(*after_star)));
  const Sym tuple = call_entry(builder, after_star ? "native.unpack_star" : "native.unpack", arguments);
  Syms items(after_star ? before + 1 + *after_star : before);
  for (size_t i = 0; i < items.size(); ++i)
    items[i] = call_entry(builder, "native.tuple_item", {tuple, builder.integer(static_cast<int64_t>(i))});
  return items;
}

void raise(Builder& builder, Sym exception) {
  if (exception->tag == Tag::Name && python::exception_named(exception->name)) exception = call(builder, exception, {});
  builder.guard(materialise(builder, exception), Kind::Exception);
  call_entry(builder, "native.raise", {exception});
  throw PathEnds();
}

}  // namespace firesteel::compiler
