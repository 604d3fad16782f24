#include "runtime/python/iteration.h"
#include "runtime/python/python_hash.h"
#include "runtime/python/set.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

using SetValue = OneOf<Kind::Set>;
using SetLike = OneOf<Kind::Set, Kind::DictKeys>;

// A frozenset has no such methods.
bool is_changeable(Context& context, const Set& set) {
  return may_change(context, set.frozen || set.captured_members() != nullptr);
}

template <bool Frozen>
Set* empty_set(Context& context) {
  return Set::make(context, Frozen);
}

Set* collected(Context& context, Iterable members, bool frozen) {
  Set* set = Set::make(context, frozen);
  set->update(context, members);
  return set;
}

Set* set_of(Context& context, Iterable members) { return collected(context, members, false); }

Set* copy(Context& context, const Set& set) {
  return set.frozen ? context.make<Set>(set) : set.copy(context);  // A frozenset is its own copy.
}

Set* frozenset_of(Context& context, Iterable members) {
  const bool is_frozen = members.is(Kind::Set) && members.as<Set>().frozen;
  return is_frozen ? copy(context, members.as<Set>()) : collected(context, members, true);
}

Set* display(Context& context, Arguments members) {
  Set* set = Set::make(context);
  for (const Value member : members) {
    if (!context.failed()) set->add(context, member);
  }
  return set;
}

bool contains(Context& context, const Set& set, Value key) { return set.contains(context, key); }

void add(Context& context, Set& set, Value key) {
  if (is_changeable(context, set)) set.add(context, key);
}

void discard(Context& context, Set& set, Value key) {
  if (is_changeable(context, set)) set.discard(context, key);
}

void remove(Context& context, Set& set, Value key) {
  if (is_changeable(context, set) && !set.discard(context, key) && !context.failed()) raise_key_error(context, key);
}

void clear(Context& context, Set& set) {
  if (is_changeable(context, set)) set.replace_with(*Set::make(context));
}

void update(Context& context, Set& set, Iterable other) {
  if (is_changeable(context, set)) set.update(context, other);
}

void difference_update(Context& context, Set& set, Iterable other) {
  if (is_changeable(context, set)) set.subtract(context, other);
}

void intersection_update(Context& context, Set& set, Iterable other) {
  if (!is_changeable(context, set)) return;
  if (const Set* common = set.intersection(context, other); !context.failed()) set.replace_with(*common);
}

void toggle_all(Context& context, Set& set, SetValue other) {
  if (is_changeable(context, set)) set.toggle(context, other.as<Set>());
}

Set* union_of(Context& context, const Set& set, Iterable other) {
  Set* result = set.copy(context);
  if (!other.is(Kind::Set) || &other.as<Set>() != &set) result->update(context, other);
  return result;
}

Set* union_of_three(Context& context, const Set& set, Iterable second, Iterable third) {
  Set* result = union_of(context, set, second);
  if (!context.failed() && (!third.is(Kind::Set) || &third.as<Set>() != &set)) result->update(context, third);
  return result;
}

Set* intersection(Context& context, const Set& set, Iterable other) { return set.intersection(context, other); }
Set* difference(Context& context, const Set& set, Iterable other) { return set.difference(context, other); }

Set* symmetric_difference(Context& context, const Set& set, Iterable other) {
  Set* result = collected(context, other, set.frozen);
  result->toggle(context, set);
  return result;
}

template <auto Method>
Set* between_sets(Context& context, const Set& a, SetValue b) {
  return Method(context, a, b);
}

template <auto Method, auto Operator>
SetValue in_place(Context& context, SetValue a, SetValue b) {
  if (a.as<Set>().frozen) return Value::object(Operator(context, a.as<Set>(), b));
  Method(context, a.as<Set>(), b);
  return a;
}

// The order of the result is left unknown.
template <auto Method>
Set* between_keys(Context& context, SetLike a, SetLike b) {
  Set* result = Method(context, *collected(context, a, false), Value::object(collected(context, b, false)));
  if (!context.failed()) result->forget_order();
  return result;
}

const Set& as_set(Context& context, Iterable members) {
  const Set& set = members.is(Kind::Set) ? members.as<Set>() : *set_of(context, members);
  if (context.failed()) context.exit();  // CPython may stop before an unhashable member.
  return set;
}

bool is_subset(Context& context, const Set& set, Iterable other) {
  return set.is_subset(context, as_set(context, other));
}
bool is_superset(Context& context, const Set& set, Iterable other) {
  return as_set(context, other).is_subset(context, set);
}

bool is_disjoint(Context& context, const Set& set, Iterable other) {
  const Set* common = set.intersection(context, other);
  return !context.failed() && common->size() == 0;
}

// For sorting, which does not mind their order.
List* members(Context& context, const Set& set) {
  List* list = List::make(context, set.size());
  for (size_t slot = set.next_slot(0); slot < set.slots().size(); slot = set.next_slot(slot + 1))
    list->append(context, set.slots()[slot].key);
  return list;
}

template <bool Frozen>
bool is_set(Value value) {
  return value.is(Kind::Set) && value.as<Set>().frozen == Frozen;
}

int64_t hash(Context& context, Value value) {
  bool exact = true;
  const int64_t result = python_hash(context, value, exact);
  return exact || context.failed() ? result : context.exit("the hash of None or of a date");
}

}  // namespace

void declare_sets(Table& table) {
  table.function<empty_set<false>>("set()");
  table.function<set_of>("set(iterable, /)").rejects_none();
  table.function<empty_set<true>>("frozenset()");
  table.function<frozenset_of>("frozenset(iterable, /)").rejects_none();
  table.function<display>("native.set(members)");
  table.function<is_set<false>>("native.isinstance.set(value)");
  table.function<is_set<true>>("native.isinstance.frozenset(value)");
  table.function<members>("native.members(set)");
  table.function<hash>("hash(obj, /)");
  table.function<contains>("operator.contains(a, b, /)");
  table.method<add>("set.add(object, /)").mutates();
  table.method<discard>("set.discard(object, /)").mutates();
  table.method<remove>("set.remove(object, /)").mutates();
  table.method<clear>("set.clear()").mutates();
  table.method<update>("set.update(other, /)").mutates();
  table.method<difference_update>("set.difference_update(other, /)").mutates();
  table.method<intersection_update>("set.intersection_update(other, /)").mutates();
  table.method<copy>("set.copy()");
  table.method<union_of>("set.union(other, /)").rejects_none();
  table.method<union_of_three>("set.union(second, third, /)");
  table.method<intersection>("set.intersection(other, /)").rejects_none();
  table.method<difference>("set.difference(other, /)").rejects_none();
  table.method<symmetric_difference>("set.symmetric_difference(other, /)");
  table.method<is_subset>("set.issubset(other, /)");
  table.method<is_superset>("set.issuperset(other, /)");
  table.method<is_disjoint>("set.isdisjoint(other, /)");
  table.function<between_sets<union_of>>("operator.or_(a, b, /)");
  table.function<between_sets<intersection>>("operator.and_(a, b, /)");
  table.function<between_sets<difference>>("operator.sub(a, b, /)");
  table.function<between_sets<symmetric_difference>>("operator.xor(a, b, /)");
  table.function<between_keys<union_of>>("operator.or_(a, b, /)");
  table.function<between_keys<intersection>>("operator.and_(a, b, /)");
  table.function<between_keys<difference>>("operator.sub(a, b, /)");
  table.function<in_place<update, union_of>>("operator.ior(a, b, /)").mutates();
  table.function<in_place<intersection_update, intersection>>("operator.iand(a, b, /)").mutates();
  table.function<in_place<difference_update, difference>>("operator.isub(a, b, /)").mutates();
  table.function<in_place<toggle_all, symmetric_difference>>("operator.ixor(a, b, /)").mutates();
}

}  // namespace firesteel::python
