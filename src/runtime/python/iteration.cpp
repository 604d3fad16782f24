#include "runtime/python/iteration.h"

#include <array>

#include "runtime/python/containers.h"
#include "runtime/python/set.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

constexpr KindSet in_dict = view_kinds | Kind::Dict;

int64_t stamped(uint32_t version, size_t index) { return static_cast<int64_t>(uint64_t{version} << 32 | index); }
uint32_t version_in(int64_t position) { return static_cast<uint32_t>(static_cast<uint64_t>(position) >> 32); }
size_t index_in(int64_t position) { return static_cast<uint32_t>(position); }

Never not_iterable(Context& context, Value value) {
  return raise_with(context, Raise::TypeError, {"'", type_name(value), "' object is not iterable"});
}

std::string_view number_text(Context& context, size_t number) { return context.copy(std::to_string(number)); }

Failure too_few(Context& context, std::string_view expected, size_t count, size_t got) {
  return raise_with(context, Raise::ValueError,
                    {"not enough values to unpack (expected ", expected, number_text(context, count), ", got ",
                     number_text(context, got), ")"});
}

const Tuple* unpack(Context& context, Iterable iterable, int64_t count) {
  const std::span<const Value> items = elements_of(context, iterable);
  const auto wanted = static_cast<size_t>(count);
  if (context.failed()) return nullptr;
  if (items.size() < wanted) return too_few(context, "", wanted, items.size());
  if (items.size() > wanted) {
    return raise_with(context, Raise::ValueError,
                      {"too many values to unpack (expected ", number_text(context, wanted), ")"});
  }
  return iterable.is(Kind::Tuple) ? &iterable.as<Tuple>() : Tuple::make(context, items);
}

const Tuple* unpack_star(Context& context, Iterable iterable, int64_t before, int64_t after) {
  const std::span<const Value> items = elements_of(context, iterable);
  const auto named = static_cast<size_t>(before + after);
  if (context.failed()) return nullptr;
  if (items.size() < named) return too_few(context, "at least ", named, items.size());
  List* all = List::make(context, items.first(before));
  all->append(context, Value::object(List::make(context, items.subspan(before, items.size() - named))));
  for (const Value item : items.last(after)) all->append(context, item);
  return Tuple::make(context, all->view());
}

Never not_unpackable(Context& context, Value value, Arguments /*counts*/) {
  return raise_with(context, Raise::TypeError, {"cannot unpack non-iterable ", type_name(value), " object"});
}

int64_t range_length(Context& context, int64_t start, int64_t stop, int64_t step) {
  if (step == 0) return context.raise(Raise::ValueError, "range() arg 3 must not be zero");
  const Int128 span = step > 0 ? Int128{stop} - start : Int128{start} - stop;
  const Int128 stride = step > 0 ? Int128{step} : -Int128{step};
  const Int128 length = span > 0 ? (span + stride - 1) / stride : 0;
  if (length != static_cast<int64_t>(length)) return context.exit();
  return static_cast<int64_t>(length);
}

bool range_contains(int64_t start, int64_t length, int64_t step, int64_t value) {
  const Int128 distance = Int128{value} - start;
  return distance % step == 0 && distance / step >= 0 && distance / step < length;
}

}  // namespace

size_t size_of(Iterable iterable) {
  if (iterable.is(Sequence::kinds)) return items_of(iterable).size();
  if (iterable.is(in_dict)) return iterable.as<Dict>().size();
  return iterable.is(Kind::Set) ? iterable.as<Set>().size() : Str::from(iterable).text.size();
}

int64_t first_position(Context& context, Iterable iterable) {
  if (iterable.is(in_dict)) return stamped(iterable.as<Dict>().version(), 0);
  if (!iterable.is(Kind::Set)) return 0;
  const Set& set = iterable.as<Set>();
  if (!set.order_is_known()) return context.exit("the order of a set that holds None, dates or a captured set");
  return stamped(set.version(), set.next_slot(0));
}

bool has_item(Context& context, Iterable iterable, int64_t position) {
  if (iterable.is(in_dict)) {
    if (version_in(position) != iterable.as<Dict>().version()) return context.exit();
    return index_in(position) < iterable.as<Dict>().size();
  }
  if (iterable.is(Kind::Set)) {
    if (version_in(position) != iterable.as<Set>().version()) return context.exit();
    return index_in(position) < iterable.as<Set>().slots().size();
  }
  return static_cast<size_t>(position) < size_of(iterable);
}

Value item_at(Context& context, Iterable iterable, int64_t position) {
  switch (iterable.kind()) {
    case Kind::Str: {
      const Str text = Str::from(iterable);
      return Str{text.text.substr(position, runtime::sequence_size(text.text[position])), text.known_ascii}.boxed();
    }
    case Kind::Bytes: return Value::integer(static_cast<uint8_t>(Bytes::from(iterable).data[position]));
    case Kind::Set: return iterable.as<Set>().slots()[index_in(position)].key;
    case Kind::Dict:
    case Kind::DictKeys: return iterable.as<Dict>().entries()[index_in(position)].key;
    case Kind::DictValues: return iterable.as<Dict>().entries()[index_in(position)].value;
    case Kind::DictItems: {
      const Dict::Entry& entry = iterable.as<Dict>().entries()[index_in(position)];
      return Value::object(Tuple::make(context, std::array{entry.key, entry.value}));
    }
    default: return items_of(iterable)[position];
  }
}

int64_t next_position(Iterable iterable, int64_t position) {
  if (iterable.is(Kind::Set))
    return stamped(version_in(position), iterable.as<Set>().next_slot(index_in(position) + 1));
  if (!iterable.is(Kind::Str)) return position + 1;
  return position + static_cast<int64_t>(runtime::sequence_size(Str::from(iterable).text[position]));
}

void declare_iteration(Table& table) {
  table.function<not_iterable>("native.not_iterable(value)");
  table.function<first_position>("native.first_position(iterable)");
  table.function<has_item>("native.has_item(iterable, position)");
  table.function<item_at>("native.item_at(iterable, position)");
  table.function<next_position>("native.next_position(iterable, position)");
  table.function<unpack>("native.unpack(iterable, count)");
  table.function<not_unpackable>("native.unpack(value, counts)");
  table.function<unpack_star>("native.unpack_star(iterable, before, after)");
  table.function<not_unpackable>("native.unpack_star(value, counts)");
  table.function<range_contains>("native.range_contains(start, length, step, value)");
  table.function<range_length>("native.range_length(start, stop, step)").rejects_none();
}

}  // namespace firesteel::python
