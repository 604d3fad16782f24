#include "runtime/python/protocols.h"

#include <algorithm>
#include <cmath>

#include "runtime/python/containers.h"
#include "runtime/python/iteration.h"
#include "runtime/python/numbers.h"
#include "runtime/python/set.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

// Deeper values, such as a list inside itself, are the interpreter's to refuse.
constexpr int max_depth = 100;

bool is_nan(Value value) { return value.is(Kind::Float) && std::isnan(value.as_float()); }
bool has_hooks(Value value) { return value.kind() > Kind::Exception; }

Order order_of_sign(int sign) { return sign < 0 ? Order::Less : sign > 0 ? Order::Greater : Order::Equal; }

Order by_hook(Context& context, Value a, Value b, bool equality) {
  const bool swapped = !has_hooks(a);
  if (swapped) std::swap(a, b);
  const auto hook = hooks_of(a.kind()).compare;
  if (hook == nullptr) return equality && b.kind() != a.kind() ? Order::Unordered : context.exit();
  const Order order = hook(context, a, b, equality);
  if (swapped && context.status() == Context::Status::Raised) context.raise(context.raised().type);
  return swapped && order != Order::Unordered ? static_cast<Order>(-static_cast<int>(order)) : order;
}

bool equal_at(Context& context, Value a, Value b, int depth);

bool same_or_equal_at(Context& context, Value a, Value b, int depth) {
  if (is_nan(a) && is_nan(b)) return context.exit();
  if (a.payload == b.payload && a.meta == b.meta && !has_hooks(a)) return true;
  if (equal_at(context, a, b, depth)) return true;
  // Another object that does not equal itself, such as Decimal("NaN").
  if (has_hooks(a) && a.kind() == b.kind() && !context.failed() && !equal_at(context, a, a, depth)) context.exit();
  return false;
}

size_t first_difference(Context& context, std::span<const Value> a, std::span<const Value> b, int depth) {
  if (depth > 1) context.poll();
  size_t at = 0;
  while (at < a.size() && at < b.size() && same_or_equal_at(context, a[at], b[at], depth + 1)) ++at;
  return at;
}

bool equal_dicts(Context& context, const Dict& a, const Dict& b, int depth) {
  if (a.type != Dict::Class::Dict && a.type == b.type && a.type != Dict::Class::DefaultDict) return context.exit();
  return a.size() == b.size() && std::ranges::all_of(a.entries(), [&](const Dict::Entry& entry) {
           const Value* other = b.find(context, entry.key);
           return other != nullptr && same_or_equal_at(context, entry.value, *other, depth + 1);
         });
}

bool equal_at(Context& context, Value a, Value b, int depth) {
  if (a.is(number_kinds) && b.is(number_kinds)) return order_of_numbers(a, b) == Order::Equal;
  if (has_hooks(a) || has_hooks(b)) return by_hook(context, a, b, true) == Order::Equal && !context.failed();
  constexpr KindSet set_like = view_kinds | Kind::Set;
  if (a.kind() != b.kind()) return a.is(set_like) && b.is(set_like) ? context.exit() : false;
  if (depth > max_depth) return context.exit();
  switch (a.kind()) {
    case Kind::None: return true;
    case Kind::Str:
    case Kind::Bytes: return same_bytes(Str::from(a).text, Str::from(b).text);
    case Kind::Tuple:
    case Kind::List:
      return size_of(a) == size_of(b) && first_difference(context, items_of(a), items_of(b), depth) == size_of(a);
    case Kind::Dict: return equal_dicts(context, a.as<Dict>(), b.as<Dict>(), depth);
    case Kind::Set: return size_of(a) == size_of(b) && a.as<Set>().is_subset(context, b.as<Set>());
    default: return context.exit();
  }
}

Order compare_sets(Context& context, const Set& a, const Set& b) {
  if (a.size() > b.size()) return b.is_subset(context, a) ? Order::Greater : Order::Unordered;
  if (!a.is_subset(context, b)) return Order::Unordered;
  return a.size() == b.size() ? Order::Equal : Order::Less;
}

Order compare_at(Context& context, Value a, Value b, std::string_view symbol, int depth) {
  if (a.is(number_kinds) && b.is(number_kinds)) return order_of_numbers(a, b);
  if (a.kind() == b.kind() && a.is(Kind::Str | Kind::Bytes)) {
    return order_of_sign(Str::from(a).text.compare(Str::from(b).text));
  }
  if (a.kind() == b.kind() && a.is(Sequence::kinds)) {
    const std::span<const Value> left = items_of(a);
    const std::span<const Value> right = items_of(b);
    const size_t at = first_difference(context, left, right, depth);
    if (context.failed() || depth > max_depth) return context.failed() ? Order::Unordered : context.exit();
    if (at < left.size() && at < right.size()) return compare_at(context, left[at], right[at], symbol, depth + 1);
    return order_of_sign(static_cast<int>(at < left.size()) - static_cast<int>(at < right.size()));
  }
  if (a.is(Kind::Set) && b.is(Kind::Set)) return compare_sets(context, a.as<Set>(), b.as<Set>());
  if (!a.is(Kind::None) && !b.is(Kind::None)) {
    if (has_hooks(a) || has_hooks(b)) return by_hook(context, a, b, false);
    if (a.is(view_kinds | Kind::Dict) || b.is(view_kinds)) return context.exit();
  }
  return raise_with(
      context, Raise::TypeError,
      {"'", symbol, "' not supported between instances of '", type_name(a), "' and '", type_name(b), "'"});
}

uint64_t hash_at(Context& context, Value value, int depth) {
  switch (value.kind()) {
    case Kind::None: return 0;
    case Kind::Bool:
    case Kind::Int: return mix_hashes(value.payload, 1);
    case Kind::Float: {
      const double number = value.as_float();
      if (std::isnan(number)) return context.exit();
      const bool is_int = number >= -0x1p63 && number < 0x1p63 && std::trunc(number) == number;
      return mix_hashes(is_int ? static_cast<int64_t>(number) : value.payload, 1);
    }
    case Kind::Str:
    case Kind::Bytes: return hash_bytes(Str::from(value).text);
    case Kind::Tuple: {
      if (depth > max_depth) return context.exit();
      if (depth > 1) context.poll();
      uint64_t hash = 2;
      for (const Value item : value.as<Tuple>().view()) {
        hash = mix_hashes(hash, hash_at(context, item, depth + 1));
        if (context.failed()) break;
      }
      return hash;
    }
    case Kind::Set:
      if (value.as<Set>().frozen) return context.exit();
      [[fallthrough]];
    case Kind::List:
    case Kind::Dict: return raise_with(context, Raise::TypeError, {"unhashable type: '", type_name(value), "'"});
    default: {
      const auto hook = hooks_of(value.kind()).hash;
      return hook != nullptr ? hook(context, value) : context.exit();
    }
  }
}

// Only where identity follows from the value, or is kept.
bool is_same(Context& context, Value a, Value b) {
  if (a.kind() != b.kind()) return false;
  if (a.is(Kind::None)) return true;
  if (a.is(mutable_kinds | Kind::Bool) && !a.is(Kind::Set)) return a.payload == b.payload;
  return is_nan(a) || equal(context, a, b) ? context.exit("`is` between equal values") : false;
}

Str class_name(Value value) {
  const std::string_view name = type_name(value);
  return {name.substr(name.rfind('.') + 1)};
}

// Not of a subclass, nor a frozenset.
bool is_plain(Value value) {
  if (value.is(Kind::Tuple)) return value.as<Tuple>().shape == nullptr;
  if (value.is(Kind::Dict)) return value.as<Dict>().type == Dict::Class::Dict;
  return !value.is(Kind::Set) || !value.as<Set>().frozen;
}

void describe(Table& table, Kind kind, std::string_view name, std::string_view samples) {
  table.kind(kind).name = name;
  table.kind(kind).samples = samples;
}

}  // namespace

std::string_view type_name(Value value) {
  if (value.is(Kind::Exception)) return qualified_name(value.as<Exception>().type);
  if (is_plain(value)) {
    const KindHooks& hooks = hooks_of(value.kind());
    return hooks.error_name.empty() ? hooks.name : hooks.error_name;
  }
  if (value.is(Kind::Tuple)) return value.as<Tuple>().shape->class_name;
  if (value.is(Kind::Set)) return "frozenset";
  constexpr std::string_view dict_names[] = {"dict", "collections.defaultdict", "Counter", "collections.OrderedDict"};
  return dict_names[static_cast<size_t>(value.as<Dict>().type)];
}

bool is_true(Value value) {
  if (value.is(iterable_kinds)) return size_of(value) != 0;
  if (value.is(number_kinds)) return value.to_float() != 0;
  if (value.is(Kind::None)) return false;
  const auto hook = hooks_of(value.kind()).truth;
  return hook == nullptr || hook(value);
}

Failure raise_with(Context& context, Raise type, std::initializer_list<std::string_view> parts) {
  runtime::TextBuilder message(context.arena(), 96);
  for (const std::string_view part : parts) message.append(part);
  return context.raise(type, message.view());
}

bool equal(Context& context, Value a, Value b) { return equal_at(context, a, b, 0); }
bool same_or_equal(Context& context, Value a, Value b) { return same_or_equal_at(context, a, b, 0); }
Order compare(Context& context, Value a, Value b, std::string_view symbol) {
  return compare_at(context, a, b, symbol, 0);
}
uint64_t hash_of(Context& context, Value value) { return hash_at(context, value, 0); }

void declare_protocols(Table& table) {
  describe(table, Kind::None, "NoneType", "[None]");
  describe(table, Kind::Bool, "bool", "[False, True]");
  describe(table, Kind::Int, "int",
           "[0, 1, -1, 2, 3, -3, 5, 7, 10, 12, 36, 100, 255, -128, 2024, 2**31, 2**53 + 1, 2**63 - 1, -2**63]");
  describe(table, Kind::Float, "float",
           "[0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -7.5, 0.1, 2.675, 1e-7, 1e16, 123456.789, 2.0**63, 1e308, 5e-324, "
           "math.inf, -math.inf, math.nan]");
  describe(table, Kind::Str, "str",
           R"(['', 'a', 'b', 'ab', ' ', ',', 'a,b,,c', ' Two  words ', '12', '-3.5', 'straße', 'ΟΔΟΣ İı', 'añ😀z',)"
           R"( 'x\ty\n', '٤٢', "it's", '\x00\x1f\xa0', 'banana and a longer text than sixteen bytes'])");
  describe(table, Kind::Bytes, "bytes", R"([b'', b'a', b'a,b', b' Ab ', b'12', b'\xc3\xa9', b'\xff\x00'])");
  describe(table, Kind::Tuple, "tuple",
           "[(), (1,), (1, 2), (3, 1, 2, 1), ('a', 'b'), (1, 'a', None), ((1, 2), (0, 3))]");
  describe(table, Kind::List, "list",
           "[[], [1], [3, 1, 2, 1], [2.5, -1, True], ['b', 'a', 'é', 'a'], [None, 1], [[1], [0, 2]], "
           "[('b', 1), ('a', 2), ('b', 0)], [8, 16, 24, 0, 32, 40, 1, 9, 17, 64, -1, -2]]");
  describe(table, Kind::Dict, "dict", "[{}, {'a': 1}, {'b': 2, 'a': None}, {1: 'x', 2.5: 'y', 'a': [1]}]");
  describe(table, Kind::Set, "set",
           "[set(), set([1]), set([8, 16, 0, 1]), set(['a', 'b', 'é']), frozenset([1, 2]), set(range(0, 200, 7)), "
           "set([(1, 2), 2.5, 'a'])]");
  describe(table, Kind::DictKeys, "dict_keys", "[{}.keys(), {'b': 2, 'a': 1}.keys()]");
  describe(table, Kind::DictValues, "dict_values", "[{}.values(), {'b': 2, 'a': 1}.values()]");
  describe(table, Kind::DictItems, "dict_items", "[{}.items(), {'b': 2, 'a': 1}.items()]");
  describe(table, Kind::Exception, "BaseException", "[ValueError('bad'), KeyError('k'), TypeError()]");
  table.kind(Kind::Bool).base = Kind::Int;
  table.function<is_same>("operator.is_(a, b, /)");
  table.function<class_name>("native.class_name(value)");
  table.function<is_plain>("native.is_plain(value)");
}

}  // namespace firesteel::python
