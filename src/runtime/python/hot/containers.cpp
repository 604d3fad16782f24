// What loops do most with containers.

#include "runtime/python/containers.h"

#include "runtime/python/constant_table.h"
#include "runtime/python/set.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace hot {

int64_t sequence_length(Sequence sequence) { return static_cast<int64_t>(items_of(sequence).size()); }

Value sequence_at(Context& context, Sequence sequence, int64_t index) {
  const std::span<const Value> items = items_of(sequence);
  const size_t at = static_cast<size_t>(index) + (index < 0 ? items.size() : 0);
  if (at >= items.size()) [[unlikely]] {
    return context.raise(Raise::IndexError,
                         sequence.is(Kind::List) ? "list index out of range" : "tuple index out of range");
  }
  return items[at];
}

void append(Context& context, List& list, Value item) {
  if (list.captured) [[unlikely]] {
    context.exit();
    return;
  }
  list.append(context, item);
}

// For a tuple whose size is known to be right.
Value tuple_item(const Tuple& tuple, int64_t index) { return tuple.items[index]; }

bool dict_has_text(const Dict& dict, Str key) { return dict.find(key) != nullptr; }

Value get_by_text(const Dict& dict, Str key, Value fallback) {
  const Value* found = dict.find(key);
  return *(found != nullptr ? found : &fallback);
}

bool set_has_text(Context& context, const Set& set, Str key) {
  return set.captured_members() != nullptr ? dict_has_text(*set.captured_members(), key)
                                           : set.contains(context, key.boxed());
}

using TablePointer = OneOf<Kind::Prepared>;

bool table_has(TablePointer table, ConstantTable::Key key) { return table.as<const ConstantTable>().contains(key); }

Value table_get(TablePointer table, ConstantTable::Key key, Value fallback) {
  return table.as<const ConstantTable>().get(key, fallback);
}

Value table_item(Context& context, TablePointer table, ConstantTable::Key key) {
  const Value found = table_get(table, key, Value::of(Kind::Unbound, 0));
  if (found.is(Kind::Unbound)) [[unlikely]]
    return raise_key_error(context, key);
  return found;
}

}  // namespace hot

void declare_hot_containers(Table& table) {
  using namespace hot;
  table.function<sequence_length>("len(obj, /)");
  table.function<sequence_at>("operator.getitem(a, b, /)");
  table.method<append>("list.append(object, /)").mutates();
  table.function<tuple_item>("native.tuple_item(tuple, index)");
  table.function<dict_has_text>("operator.contains(a, b, /)");
  table.function<set_has_text>("operator.contains(a, b, /)").total();
  table.method<get_by_text>("dict.get(key, default=None, /)");
  table.function<table_has>("native.table_has(table, key)");
  table.function<table_get>("native.table_get(table, key, default)");
  table.function<table_item>("native.table_item(table, key)");
}

}  // namespace firesteel::python
