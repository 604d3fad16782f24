#include <algorithm>
#include <array>

#include "runtime/python/containers.h"
#include "runtime/python/set.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

using DictValue = OneOf<Kind::Dict>;

Dict* display(Context& context, Arguments keys_and_values) {
  Dict* dict = Dict::make(context, keys_and_values.size() / 2);
  for (size_t i = 0; i < keys_and_values.size() && !context.failed(); i += 2) {
    dict->set(context, keys_and_values[i], keys_and_values[i + 1]);
  }
  return dict;
}

// The values, and then a tuple of their keys.
Dict* display_with_keys(Context& context, Arguments arguments) {
  const Tuple& keys = arguments.back().as<Tuple>();
  Dict* dict = Dict::make(context, keys.size);
  for (size_t i = 0; i < keys.size && !context.failed(); ++i) dict->set(context, keys.items[i], arguments[i]);
  return dict;
}

void merge(Context& context, Dict& dict, const Dict& other) {
  if (&dict == &other) return;
  for (const Dict::Entry& entry : other.entries()) dict.set(context, entry.key, entry.value);
}

void add_pairs(Context& context, Dict& dict, Iterable pairs) {
  if (pairs.is(Kind::Dict)) return merge(context, dict, pairs.as<Dict>());
  for (const Value pair : elements_of(context, pairs)) {
    if (context.failed()) return;
    if (!pair.is(Sequence::kinds) || items_of(pair).size() != 2) {
      context.exit();
      return;
    }
    dict.set(context, items_of(pair)[0], items_of(pair)[1]);
  }
  // A Row with a field of this name would be taken for a mapping.
  if (pairs.is(Kind::Tuple) && pairs.as<Tuple>().shape != nullptr) context.exit();
}

template <Dict::Class Class>
Dict* of_keywords(Context& context, const Dict& keywords) {
  Dict* dict = keywords.copy(context);
  dict->type = Class;
  return dict;
}

template <Dict::Class Class>
Dict* of_pairs(Context& context, Iterable pairs, const Dict& keywords) {
  Dict* dict = Dict::make(context);
  dict->type = Class;
  add_pairs(context, *dict, pairs);
  merge(context, *dict, keywords);
  return dict;
}

Dict* from_keys(Context& context, Iterable keys, Value value) {
  Dict* dict = Dict::make(context);
  for (const Value key : elements_of(context, keys)) dict->set(context, key, value);
  return dict;
}

Dict* default_dict(Context& context, Value missing) {
  Dict* dict = Dict::make(context);
  dict->type = Dict::Class::DefaultDict;
  dict->missing = missing;
  return dict;
}

Value made_anew(Context& context, Value prototype) {
  if (prototype.is(Kind::List)) return Value::object(List::make(context));
  if (prototype.is(Kind::Set)) return Value::object(Set::make(context));
  if (prototype.is(Kind::Dict)) return Value::object(prototype.as<Dict>().copy(context));
  return prototype;
}

// No captured dict is a defaultdict, so this changes none.
Value get_item(Context& context, Dict& dict, Value key) {
  if (const Value* found = dict.find(context, key)) return *found;
  if (context.failed()) return {};
  if (dict.type == Dict::Class::Counter) return Value::integer(0);
  if (dict.type != Dict::Class::DefaultDict) return raise_key_error(context, key);
  const Value value = made_anew(context, dict.missing);
  dict.set(context, key, value);
  return value;
}

void set_item(Context& context, Dict& dict, Value key, Value value) {
  if (may_change(context, dict.captured)) dict.set(context, key, value);
}

Value get(Context& context, const Dict& dict, Value key, Value fallback) {
  const Value* found = dict.find(context, key);
  return found != nullptr ? *found : fallback;
}

Value set_default(Context& context, Dict& dict, Value key, Value fallback) {
  if (const Value* found = dict.find(context, key)) return *found;
  if (!context.failed()) set_item(context, dict, key, fallback);
  return fallback;
}

Value pop_or(Context& context, Dict& dict, Value key, Value fallback) {
  if (dict.size() == 0 && dict.type != Dict::Class::OrderedDict) return fallback;  // without hashing the key
  const Value* found = dict.find(context, key);
  if (found == nullptr || !may_change(context, dict.captured)) return fallback;
  const Value value = *found;
  dict.erase(context, found);
  return value;
}

Value pop(Context& context, Dict& dict, Value key) {
  const Value value = pop_or(context, dict, key, Value::of(Kind::Unbound, 0));
  return value.is(Kind::Unbound) && !context.failed() ? raise_key_error(context, key) : value;
}

const Tuple* pop_item(Context& context, Dict& dict) {
  if (dict.size() == 0 || !may_change(context, dict.captured)) return context.exit();
  const Dict::Entry& last = dict.entries().back();
  const Tuple* pair = Tuple::make(context, std::array{last.key, last.value});
  dict.erase(context, &last.value);
  return pair;
}

void delete_item(Context& context, Dict& dict, Value key) {
  if (const Value* found = dict.find(context, key)) {
    if (may_change(context, dict.captured)) dict.erase(context, found);
  } else if (!context.failed() && dict.type != Dict::Class::Counter) {
    raise_key_error(context, key);
  }
}

void count_all(Context& context, Dict& counter, Iterable items) {
  const auto add = [&](Value key, Value amount) {
    Value* const found = counter.find(context, key);
    const Value before = found != nullptr ? *found : Value::integer(0);
    int64_t sum = 0;
    if (context.failed()) return;
    if (!before.is(Kind::Int) || !amount.is(Kind::Int) ||
        __builtin_add_overflow(before.as_int(), amount.as_int(), &sum)) {
      context.exit();
    }
    if (found != nullptr) {
      *found = Value::integer(sum);
    } else {
      counter.set(context, key, Value::integer(sum));
    }
  };
  if (items.is(Kind::Dict)) {
    for (const Dict::Entry& entry : items.as<Dict>().entries()) add(entry.key, entry.value);
  } else {
    for (const Value item : elements_of(context, items)) add(item, Value::integer(1));
  }
}

Dict* counter(Context& context, std::optional<Iterable> items) {
  Dict* dict = Dict::make(context);
  dict->type = Dict::Class::Counter;
  if (items) count_all(context, *dict, *items);
  return dict;
}

Dict* counter_of(Context& context, Iterable items) { return counter(context, items); }

void update(Context& context, Dict& dict, Iterable other) {
  if (!may_change(context, dict.captured)) return;
  (dict.type == Dict::Class::Counter ? count_all : add_pairs)(context, dict, other);
}

void update_by_keywords(Context& context, Dict& dict, const Dict& keywords) {
  update(context, dict, Value::object(&keywords));
}

void clear(Context& context, Dict& dict) {
  if (may_change(context, dict.captured)) dict.clear();
}

Dict* copy(Context& context, const Dict& dict) { return dict.copy(context); }

Dict* joined(Context& context, const Dict& a, const Dict& b) {
  if (a.type != Dict::Class::Dict || b.type != Dict::Class::Dict) return context.exit();
  Dict* result = a.copy(context);
  merge(context, *result, b);
  return result;
}

DictValue join_in_place(Context& context, DictValue a, Iterable b) {
  if (a.as<Dict>().type == Dict::Class::Counter) return context.exit();
  update(context, a.as<Dict>(), b);
  return a;
}

template <Kind View>
OneOf<View> view_of(const Dict& dict) {
  return Value::pointer(View, &dict);
}

bool has_key(Context& context, OneOf<Kind::Dict, Kind::DictKeys> keys, Value key) {
  return keys.as<Dict>().find(context, key) != nullptr;
}

bool has_value(Context& context, OneOf<Kind::DictValues> values, Value value) {
  return std::ranges::any_of(values.as<Dict>().entries(), [&](const Dict::Entry& entry) {
    return context.failed() || same_or_equal(context, entry.value, value);
  });
}

template <Dict::Class Class>
bool is_of_class(Value value) {
  return value.is(Kind::Dict) && value.as<Dict>().type == Class;
}

}  // namespace

Failure raise_key_error(Context& context, Value key) {
  const Str text = repr_of(context, key);
  return context.failed() ? context.raise(Raise::KeyError) : context.raise(Raise::KeyError, text.text);
}

void declare_dicts(Table& table) {
  using Class = Dict::Class;
  table.function<display>("native.dict(keys_and_values)");
  table.function<display_with_keys>("native.dict_with_keys(values_and_keys)");
  table.function<merge>("native.merge_dict(dict, other)").mutates();
  table.function<default_dict>("native.defaultdict(missing)");
  table.function<is_of_class<Class::Counter>>("native.isinstance.collections.Counter(value)");
  table.function<is_of_class<Class::DefaultDict>>("native.isinstance.collections.defaultdict(value)");
  table.function<is_of_class<Class::OrderedDict>>("native.isinstance.collections.OrderedDict(value)");
  table.function<of_keywords<Class::Dict>>("dict(**kwargs)");
  table.function<of_pairs<Class::Dict>>("dict(iterable, /, **kwargs)").rejects_none();
  table.function<of_keywords<Class::OrderedDict>>("collections.OrderedDict(**kwargs)");
  table.function<of_pairs<Class::OrderedDict>>("collections.OrderedDict(iterable, /, **kwargs)");
  table.function<counter_of>("collections.Counter(iterable, /)");
  table.function<counter>("collections.Counter(iterable=None, /)");
  table.function<from_keys>("dict.fromkeys(iterable, value=None, /)");
  table.function<get_item>("operator.getitem(a, b, /)");
  table.function<set_item>("operator.setitem(a, b, c, /)").mutates();
  table.function<delete_item>("operator.delitem(a, b, /)").mutates();
  table.function<has_key>("operator.contains(a, b, /)");
  table.function<has_value>("operator.contains(a, b, /)");
  table.function<joined>("operator.or_(a, b, /)");
  table.function<join_in_place>("operator.ior(a, b, /)").mutates();
  table.method<get>("dict.get(key, default=None, /)");
  table.method<get_item>("dict.__getitem__(key, /)");
  table.method<set_default>("dict.setdefault(key, default=None, /)").mutates();
  table.method<pop>("dict.pop(key, /)").mutates();
  table.method<pop_or>("dict.pop(key, default, /)").mutates();
  table.method<pop_item>("dict.popitem()").mutates();
  table.method<update>("dict.update(other, /)").mutates();
  table.method<update_by_keywords>("dict.update(**kwargs)").mutates();
  table.method<clear>("dict.clear()").mutates();
  table.method<copy>("dict.copy()");
  table.method<view_of<Kind::DictKeys>>("dict.keys()");
  table.method<view_of<Kind::DictValues>>("dict.values()");
  table.method<view_of<Kind::DictItems>>("dict.items()");
}

}  // namespace firesteel::python
