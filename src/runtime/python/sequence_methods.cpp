// Lists, tuples and Rows.

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/number/integer_digits.h"
#include "runtime/python/containers.h"
#include "runtime/python/iteration.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

using Bound = std::optional<int64_t>;
using ListValue = OneOf<Kind::List>;

List* list_display(Context& context, Arguments items) {
  constexpr size_t room_to_grow = 16;
  return items.empty() ? List::make(context, room_to_grow) : List::make(context, items);
}
const Tuple* tuple_display(Context& context, Arguments items) { return Tuple::make(context, items); }
List* empty_list(Context& context) { return List::make(context); }
const Tuple* empty_tuple(Context& context) { return Tuple::make(context, {}); }
List* list_of(Context& context, Iterable items) { return List::make(context, elements_of(context, items)); }
const Tuple* tuple_of(Context& context, Iterable items) { return Tuple::make(context, elements_of(context, items)); }
List* copy(Context& context, const List& list) { return List::make(context, list.view()); }

// Takes over the items of a list that nothing else holds.
const Tuple* as_tuple(Context& context, const List* list) {
  return context.failed() ? nullptr : context.make<Tuple>(list->items, list->size);
}

const Tuple* record(Context& context, OneOf<Kind::Prepared> shape, Arguments items) {
  return Tuple::make(context, items, &shape.as<const TupleShape>());
}

// A tuple may be made on the way to a handler, where the usual thunk would take the exception for its own failure.
Value tuple_thunk(Context& context, const Value* items, size_t count) {
  return Value::object(tuple_display(context, {items, count}));
}

Value record_thunk(Context& context, const Value* arguments, size_t count) {
  return Value::object(record(context, arguments[0], {arguments + 1, count - 1}));
}

void append_all(Context& context, List& list, std::span<const Value> items) {
  list.reserve(context, list.size + items.size());
  std::ranges::copy(items, list.items + list.size);
  list.size += items.size();
}

List* concatenated(Context& context, std::span<const Value> a, std::span<const Value> b) {
  List* list = List::make(context, a.size() + b.size());
  append_all(context, *list, a);
  append_all(context, *list, b);
  return list;
}

List* add_lists(Context& context, const List& a, const List& b) { return concatenated(context, a.view(), b.view()); }
const Tuple* add_tuples(Context& context, const Tuple& a, const Tuple& b) {
  return as_tuple(context, concatenated(context, a.view(), b.view()));
}

List* repeated(Context& context, std::span<const Value> items, int64_t times) {
  size_t size = 0;
  if (__builtin_mul_overflow(items.size(), std::max<int64_t>(times, 0), &size)) return context.exit();
  List* list = List::make(context, size);
  while (list->size < size) append_all(context, *list, items);
  return list;
}

List* list_times(Context& context, const List& list, int64_t times) { return repeated(context, list.view(), times); }
List* times_list(Context& context, int64_t times, const List& list) { return repeated(context, list.view(), times); }
const Tuple* tuple_times(Context& context, const Tuple& tuple, int64_t times) {
  return as_tuple(context, repeated(context, tuple.view(), times));
}

ListValue repeat_in_place(Context& context, ListValue list, int64_t times) {
  const List* result = list_times(context, list.as<List>(), times);
  if (!context.failed() && may_change(context, list.as<List>().captured)) list.as<List>() = *result;
  return list;
}

void extend(Context& context, List& list, Iterable items) {
  if (may_change(context, list.captured)) append_all(context, list, elements_of(context, items));
}

ListValue extend_in_place(Context& context, ListValue list, Iterable items) {
  extend(context, list.as<List>(), items);
  return list;
}

int64_t clamped(int64_t index, size_t size, int64_t lowest) {
  const auto length = static_cast<int64_t>(size);
  return std::clamp(index < 0 ? index + length : index, lowest, length + lowest);
}

List* sliced(Context& context, std::span<const Value> items, Bound start, Bound stop, Bound stride) {
  const Int128 step = stride.value_or(1);
  if (step == 0) return context.raise(Raise::ValueError, "slice step cannot be zero");
  const int64_t lowest = step < 0 ? -1 : 0;
  const int64_t first = clamped(start.value_or(step < 0 ? INT64_MAX : 0), items.size(), lowest);
  const int64_t end = clamped(stop.value_or(step < 0 ? INT64_MIN : INT64_MAX), items.size(), lowest);
  if (step == 1) return List::make(context, items.subspan(first, std::max<int64_t>(end - first, 0)));
  List* list = List::make(context);
  for (Int128 at = first; step < 0 ? at > end : at < end; at += step) list->append(context, items[at]);
  return list;
}

List* slice_list(Context& context, const List& list, Bound start, Bound stop, Bound step) {
  return sliced(context, list.view(), start, stop, step);
}

const Tuple* slice_tuple(Context& context, const Tuple& tuple, Bound start, Bound stop, Bound step) {
  return as_tuple(context, sliced(context, tuple.view(), start, stop, step));
}

void splice(Context& context, List& list, size_t first, size_t end, std::span<const Value> items) {
  if (!may_change(context, list.captured)) return;
  const size_t size = list.size - (end - first) + items.size();
  list.reserve(context, size);
  std::memmove(static_cast<void*>(list.items + first + items.size()), list.items + end,
               (list.size - end) * sizeof(Value));
  std::ranges::copy(items, list.items + first);
  list.size = size;
}

void delete_slice(Context& context, List& list, Bound start, Bound stop, None /*step*/) {
  const int64_t first = clamped(start.value_or(0), list.size, 0);
  splice(context, list, first, std::max(first, clamped(stop.value_or(INT64_MAX), list.size, 0)), {});
}

void set_slice(Context& context, List& list, Bound start, Bound stop, None step, Iterable items) {
  const List* inserted = list_of(context, items);
  const int64_t first = clamped(start.value_or(0), list.size, 0);
  delete_slice(context, list, start, stop, step);
  splice(context, list, first, first, inserted->view());
}

void insert(Context& context, List& list, int64_t index, Value item) {
  const int64_t at = clamped(index, list.size, 0);
  splice(context, list, at, at, {&item, 1});
}

Value* place_of(Context& context, List& list, int64_t index, std::string_view error) {
  const size_t at = static_cast<size_t>(index) + (index < 0 ? list.size : 0);
  if (at >= list.size) return context.raise(Raise::IndexError, error);
  return may_change(context, list.captured) ? list.items + at : nullptr;
}

Value take_out(Context& context, List& list, const Value* place) {
  if (place == nullptr) return {};
  const Value item = *place;
  splice(context, list, place - list.items, place - list.items + 1, {});
  return item;
}

void set_item(Context& context, List& list, int64_t index, Value item) {
  if (Value* place = place_of(context, list, index, "list assignment index out of range")) *place = item;
}

void delete_item(Context& context, List& list, int64_t index) {
  take_out(context, list, place_of(context, list, index, "list assignment index out of range"));
}

Value pop(Context& context, List& list, int64_t index) {
  return take_out(context, list,
                  place_of(context, list, index, list.size == 0 ? "pop from empty list" : "pop index out of range"));
}

size_t find(Context& context, std::span<const Value> items, Value wanted, size_t at = 0) {
  if (wanted.is(Kind::Str)) {
    const std::string_view text = Str::from(wanted).text;
    while (at < items.size() && !(items[at].is(Kind::Str) && same_bytes(Str::from(items[at]).text, text))) ++at;
    return at;
  }
  while (at < items.size() && !same_or_equal(context, items[at], wanted) && !context.failed()) ++at;
  return at;
}

bool contains(Context& context, Sequence sequence, Value item) {
  return find(context, items_of(sequence), item) < items_of(sequence).size();
}

template <Kind Of>
int64_t index_of(Context& context, OneOf<Of> sequence, Value item, int64_t start, int64_t stop) {
  std::span<const Value> items = items_of(sequence);
  const int64_t first = clamped(start, items.size(), 0);
  items = items.first(clamped(stop, items.size(), 0));
  const size_t at = find(context, items, item, first);
  if (at < items.size() || context.failed()) return static_cast<int64_t>(at);
  if (Of == Kind::Tuple) return context.raise(Raise::ValueError, "tuple.index(x): x not in tuple");
  const Str text = repr_of(context, item);
  return context.failed() ? Failure() : raise_with(context, Raise::ValueError, {text.text, " is not in list"});
}

template <Kind Of>
int64_t count(Context& context, OneOf<Of> sequence, Value item) {
  return std::ranges::count_if(items_of(sequence), [&](Value each) { return same_or_equal(context, each, item); });
}

void remove(Context& context, List& list, Value item) {
  const size_t at = find(context, list.view(), item);
  if (context.failed()) return;
  if (at < list.size) {
    take_out(context, list, list.items + at);
  } else {
    context.raise(Raise::ValueError, "list.remove(x): x not in list");
  }
}

void reverse(Context& context, List& list) {
  if (may_change(context, list.captured)) std::reverse(list.items, list.items + list.size);
}

void clear(Context& context, List& list) { splice(context, list, 0, list.size, {}); }

struct Keyed {
  Value key;
  Value item;
};

constexpr size_t few = 12;

template <class Before>
void merge_sort(std::span<Keyed> pairs, Keyed* spare, const Before& before) {
  if (pairs.size() <= few) {
    for (size_t i = 1; i < pairs.size(); ++i) {
      for (size_t j = i; j > 0 && before(pairs[j], pairs[j - 1]); --j) std::swap(pairs[j], pairs[j - 1]);
    }
    return;
  }
  const size_t half = pairs.size() / 2;
  merge_sort(pairs.first(half), spare, before);
  merge_sort(pairs.subspan(half), spare, before);
  std::ranges::merge(pairs.first(half), pairs.subspan(half), spare, before);
  std::copy_n(spare, pairs.size(), pairs.begin());
}

// With no total order, as with NaN, the result would depend on the algorithm, so the row exits.
void sort_keyed(Context& context, std::span<Keyed> pairs, bool descending) {
  const auto before = [&](const Keyed& a, const Keyed& b) {
    if (context.failed()) return false;
    if (a.key.is(Kind::Int) && b.key.is(Kind::Int)) {
      return descending ? b.key.as_int() < a.key.as_int() : a.key.as_int() < b.key.as_int();
    }
    if (a.key.is(Kind::Str) && b.key.is(Kind::Str)) {
      return Str::from((descending ? b : a).key).text < Str::from((descending ? a : b).key).text;
    }
    const Order order = compare(context, a.key, b.key, "<");
    if (order == Order::Unordered || context.failed()) return static_cast<bool>(context.exit());
    return order == (descending ? Order::Greater : Order::Less);
  };
  merge_sort(pairs, pairs.size() > few ? context.allocate_array<Keyed>(pairs.size()) : nullptr, before);
}

// For a few keys that are ints or floats. Counting those that come before each has no branch to mispredict.
bool sort_by_counting(List& list, std::span<const Value> keys, bool descending) {
  constexpr size_t most = 24;
  if (keys.empty() || keys.size() > most || !keys[0].is(Kind::Int | Kind::Float)) return false;
  std::array<double, most> numbers;
  std::array<Value, most> items;
  for (size_t i = 0; i < keys.size(); ++i) {
    numbers[i] = descending ? -keys[i].to_float() : keys[i].to_float();
    items[i] = list.items[i];
    if (!keys[i].is(Kind::Int | Kind::Float) || !(std::fabs(numbers[i]) < 0x1p53)) return false;
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    size_t place = 0;
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t j = 0; j < keys.size(); ++j)
      place += static_cast<int>(numbers[j] < numbers[i]) |
               (static_cast<int>(numbers[j] == numbers[i]) & static_cast<int>(j < i));
    list.items[place] = items[i];
  }
  return true;
}

void sort_by(Context& context, List& list, const List& keys, bool descending) {
  if (!may_change(context, list.captured || keys.size != list.size)) return;
  if (sort_by_counting(list, keys.view(), descending)) return;
  const std::span pairs(context.allocate_array<Keyed>(list.size), list.size);
  for (size_t i = 0; i < list.size; ++i) pairs[i] = {keys.items[i], list.items[i]};
  sort_keyed(context, pairs, descending);
  std::ranges::transform(pairs, list.items, &Keyed::item);
}

int64_t length(Among<(container_kinds - Sequence::kinds).bits()> container) {
  return static_cast<int64_t>(size_of(container));
}

using Scalar = Among<(number_kinds | Kind::None).bits()>;

Never has_no_length(Context& context, Scalar value) {
  return raise_with(context, Raise::TypeError, {"object of type '", type_name(value), "' has no len()"});
}

Never not_subscriptable(Context& context, Scalar value, Arguments /*index*/) {
  return raise_with(context, Raise::TypeError, {"'", type_name(value), "' object is not subscriptable"});
}

Never holds_nothing(Context& context, Scalar value, Value /*item*/) {
  return raise_with(context, Raise::TypeError, {"argument of type '", type_name(value), "' is not iterable"});
}

const Value* field_named(const Tuple& tuple, std::string_view name) {
  if (tuple.shape == nullptr) return nullptr;
  const auto found = std::ranges::find_if(tuple.shape->fields, [&](auto field) { return same_bytes(field, name); });
  const auto at = static_cast<size_t>(found - tuple.shape->fields.begin());
  return found != tuple.shape->fields.end() && at < tuple.size ? tuple.items + at : nullptr;
}

bool is_row(const Tuple& tuple) { return tuple.shape != nullptr && tuple.shape->is_row; }

Value row_item(Context& context, const Tuple& row, Str name) {
  const Value* field = is_row(row) ? field_named(row, name.text) : nullptr;
  return field != nullptr ? *field : context.exit();
}

Value field(Context& context, const Tuple& tuple, Str name) {
  const bool hidden = is_tuples_own(name.text);
  if (is_row(tuple) && name.text == "__fields__") {
    List* names = List::make(context);
    for (const std::string_view each : tuple.shape->fields) names->append(context, Str{each}.boxed());
    return Value::object(names);
  }
  if (const Value* found = field_named(tuple, name.text); found != nullptr && !(hidden && is_row(tuple))) return *found;
  if (tuple.shape == nullptr || tuple.shape->property == nullptr) return context.exit();
  return tuple.shape->property(context, tuple, name.text);
}

// A Row is searched by its field names.
bool tuple_contains(Context& context, const Tuple& tuple, Value item) {
  if (!is_row(tuple)) return contains(context, Value::object(&tuple), item);
  return item.is(Kind::Str) && field_named(tuple, Str::from(item).text) != nullptr;
}

bool list_contains(Context& context, ListValue list, Value item) { return contains(context, list, item); }

Value with_rows_as_dicts(Context& context, Value value, int depth);

Dict* fields_of(Context& context, const Tuple& row, int depth) {
  Dict* dict = Dict::make(context, row.size);
  for (size_t i = 0; i < row.size; ++i) {
    dict->set(context, Str{row.shape->fields[i]}.boxed(),
              depth > 0 ? with_rows_as_dicts(context, row.items[i], depth - 1) : row.items[i]);
  }
  return dict;
}

Value with_rows_as_dicts(Context& context, Value value, int depth) {
  if (depth == 0) return context.exit();
  if (value.is(Kind::Tuple) && is_row(value.as<Tuple>()))
    return Value::object(fields_of(context, value.as<Tuple>(), depth));
  if (value.is(Kind::List)) {
    List* list = List::make(context);
    for (const Value item : items_of(value))
      list->append(context, context.failed() ? item : with_rows_as_dicts(context, item, depth - 1));
    return Value::object(list);
  }
  if (!value.is(Kind::Dict)) return value;
  Dict* dict = Dict::make(context);
  for (const Dict::Entry& entry : value.as<Dict>().entries()) {
    if (!context.failed()) dict->set(context, entry.key, with_rows_as_dicts(context, entry.value, depth - 1));
  }
  return Value::object(dict);
}

Dict* row_as_dict(Context& context, const Tuple& row, bool recursive) {
  constexpr int max_depth = 100;
  return is_row(row) ? fields_of(context, row, recursive ? max_depth : 0) : context.exit();
}

bool is_row_value(Value value) { return value.is(Kind::Tuple) && is_row(value.as<Tuple>()); }

// Of a Row or of None, whose other attributes are few.
bool has_field(Context& context, OneOf<Kind::None, Kind::Tuple> owner, Str name) {
  if (is_tuples_own(name.text) || (owner.is(Kind::Tuple) && !is_row(owner.as<Tuple>()))) return context.exit();
  return owner.is(Kind::Tuple) && field_named(owner.as<Tuple>(), name.text) != nullptr;
}

Value field_or(Context& context, OneOf<Kind::None, Kind::Tuple> owner, Str name, Value fallback) {
  return has_field(context, owner, name) ? *field_named(owner.as<Tuple>(), name.text) : fallback;
}

List* transposed(Context& context, Iterable rows) {
  std::vector<std::span<const Value>> sources;
  for (const Value row : elements_of(context, rows)) {
    if (!row.is(iterable_kinds)) return context.exit();
    sources.push_back(elements_of(context, row));
  }
  List* columns = List::make(context);
  const auto has = [&](std::span<const Value> source) { return columns->size < source.size(); };
  while (!sources.empty() && std::ranges::all_of(sources, has)) {
    List* column = List::make(context, sources.size());
    for (const auto& source : sources) column->append(context, source[columns->size]);
    columns->append(context, Value::object(as_tuple(context, column)));
  }
  return columns;
}

// A part is a str, or an int to spell out.
Str concatenate_text(Context& context, Arguments parts) {
  size_t most = runtime::copy_slack;
  for (const Value& part : parts) most += part.is(Kind::Int) ? runtime::max_decimal_size : Str::from(part).text.size();
  char* const start = context.allocate(most);
  char* next = start;
  bool is_ascii = true;
  for (const Value& part : parts) {
    if (part.is(Kind::Int)) {
      next = runtime::write_integer(next, part.as_int());
    } else {
      next = runtime::copy_over(next, Str::from(part).text);
      is_ascii &= Str::from(part).known_ascii;
    }
  }
  return {{start, next}, is_ascii};
}

}  // namespace

void declare_sequences(Table& table) {
  table.function<list_display>("native.list(items)").only_allocates();
  table.function<tuple_display>("native.tuple(items)").only_allocates().thunk = tuple_thunk;
  table.function<record>("native.record(shape, items)").only_allocates().thunk = record_thunk;
  table.function<concatenate_text>("native.concat(parts)").only_allocates();
  table.function<slice_list>("native.slice(a, start, stop, step, /)");
  table.function<slice_tuple>("native.slice(a, start, stop, step, /)");
  table.function<not_subscriptable>("native.slice(a, bounds, /)");
  table.function<set_slice>("native.set_slice(a, start, stop, step, items)").mutates();
  table.function<delete_slice>("native.delete_slice(a, start, stop, step)").mutates();
  table.function<sort_by>("native.sort_by(list, keys, reverse)").mutates();
  table.function<field>("native.field(tuple, name)");
  table.function<transposed>("native.transposed(rows)").iterator();
  table.function<is_row_value>("native.isinstance.Row(value)");
  table.function<has_field>("hasattr(obj, name, /)").samples("obj", "[None, Row(a=1, b=None)]");
  table.function<field_or>("getattr(obj, name, default, /)").samples("obj", "[None, Row(a=1, b=None)]");
  table.function<empty_list>("list()").only_allocates();
  table.function<list_of>("list(iterable, /)").rejects_none();
  table.function<empty_tuple>("tuple()");
  table.function<tuple_of>("tuple(iterable, /)").rejects_none();
  table.function<length>("len(obj, /)");
  table.function<has_no_length>("len(obj, /)");
  table.function<add_lists>("operator.add(a, b, /)");
  table.function<add_tuples>("operator.add(a, b, /)");
  table.function<extend_in_place>("operator.iadd(a, b, /)").mutates();
  table.function<list_times>("operator.mul(a, b, /)").samples("b", "[-1, 0, 1, 3]");
  table.function<times_list>("operator.mul(a, b, /)").samples("a", "[-1, 0, 1, 3]");
  table.function<tuple_times>("operator.mul(a, b, /)").samples("b", "[-1, 0, 1, 3]");
  table.function<repeat_in_place>("operator.imul(a, b, /)").mutates().samples("b", "[-1, 0, 1, 3]");
  table.function<row_item>("operator.getitem(a, b, /)").samples("a", "[Row(a=1, b='x'), (1,)]");
  table.function<not_subscriptable>("operator.getitem(a, b, /)");
  table.function<set_item>("operator.setitem(a, b, c, /)").mutates();
  table.function<delete_item>("operator.delitem(a, b, /)").mutates();
  table.function<list_contains>("operator.contains(a, b, /)");
  table.function<tuple_contains>("operator.contains(a, b, /)");
  table.function<holds_nothing>("operator.contains(a, b, /)");
  table.method<extend>("list.extend(iterable, /)").mutates().rejects_none();
  table.method<insert>("list.insert(index, object, /)").mutates();
  table.method<pop>("list.pop(index=-1, /)").mutates();
  table.method<remove>("list.remove(value, /)").mutates();
  table.method<reverse>("list.reverse()").mutates();
  table.method<clear>("list.clear()").mutates();
  table.method<copy>("list.copy()");
  table.method<count<Kind::List>>("list.count(value, /)");
  table.method<count<Kind::Tuple>>("tuple.count(value, /)");
  table.method<index_of<Kind::List>>("list.index(value, start=0, stop=9223372036854775807, /)");
  table.method<index_of<Kind::Tuple>>("tuple.index(value, start=0, stop=9223372036854775807, /)");
  table.method<row_as_dict>("Row.asDict(recursive=False)").samples("self", "[Row(a=1, b='x'), (1,)]");
}

}  // namespace firesteel::python
