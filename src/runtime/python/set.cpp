#include "runtime/python/set.h"

#include <algorithm>
#include <bit>

#include "runtime/python/iteration.h"
#include "runtime/python/protocols.h"
#include "runtime/python/python_hash.h"

namespace firesteel::python {
namespace {

constexpr size_t smallest_table = 8;
constexpr Set::Slot unused{Value::of(Kind::Unbound, 0), 0};
constexpr Set::Slot removed{Value::of(Kind::Unbound, 0), -1};

bool has_key(const Set::Slot& slot) { return !slot.key.is(Kind::Unbound); }
bool is_unused(const Set::Slot& slot) { return !has_key(slot) && slot.hash == 0; }
bool is_plain_dict(Value value) { return value.is(Kind::Dict) && value.as<Dict>().type == Dict::Class::Dict; }

}  // namespace

// Offers the slots for `hash`, in their order, until `visit` returns true.
template <class Visit>
void Set::probe(int64_t hash, Visit visit) const {
  constexpr size_t neighbours = 9;
  const size_t mask = slot_count_ - 1;
  auto perturbation = static_cast<uint64_t>(hash);
  for (size_t at = perturbation & mask;; at = (at * 5 + 1 + (perturbation >>= 5)) & mask) {
    const size_t last = at + neighbours <= mask ? at + neighbours : at;
    for (size_t slot = at; slot <= last; ++slot) {
      if (visit(slots_[slot])) return;
    }
  }
}

template <class Visit>
void Set::each_key(Context& context, Visit visit) const {
  for (const Slot& slot : slots()) {
    if (has_key(slot) && !context.failed()) visit(slot.key);
  }
}

Set* Set::make(Context& context, bool frozen) {
  Set* set = context.make<Set>();
  set->frozen = frozen;
  set->resize(context, 0);
  return set;
}

Set* Set::make_captured(Context& context, std::span<const Value> members, bool frozen) {
  Set* set = context.make<Set>();
  Dict* index = Dict::make(context, members.size());
  set->frozen = frozen;
  set->captured_ = index;
  set->slots_ = context.allocate_array<Slot>(members.size());
  for (const Value member : members) {
    set->slots_[set->slot_count_++] = {member, 0};
    index->set(context, member, member);
  }
  set->used_ = set->filled_ = members.size();
  return set;
}

Set* Set::copy(Context& context) const {
  Set* result = make(context, frozen);
  result->merge(context, *this);
  return result;
}

size_t Set::next_slot(size_t slot) const {
  while (slot < slot_count_ && !has_key(slots_[slot])) ++slot;
  return slot;
}

void Set::resize(Context& context, size_t more_than) {
  const std::span<const Slot> old = slots();
  if (more_than < smallest_table && slot_count_ == smallest_table && filled_ == used_) return;
  const size_t count = std::max(smallest_table, std::bit_ceil(more_than + 1));
  slots_ = context.allocate_array<Slot>(count);
  slot_count_ = count;
  std::fill_n(slots_, count, unused);
  filled_ = used_;
  ++version_;
  for (const Slot& slot : old) {
    if (has_key(slot)) add_new(slot);
  }
}

void Set::grow(Context& context) {
  constexpr size_t large = 50'000;
  resize(context, used_ * (used_ > large ? 2 : 4));
}

void Set::make_room(Context& context, size_t more) {
  if ((filled_ + more) * 5 >= (slot_count_ - 1) * 3) resize(context, (used_ + more) * 2);
}

void Set::add_new(const Slot& slot) {
  probe(slot.hash, [&](Slot& place) { return is_unused(place) && (place = slot, true); });
}

Set::Slot* Set::find(Context& context, Value key) const {
  // CPython looks for a set as for a frozenset.
  if (key.is(Kind::Set)) return context.exit();
  bool exact = true;
  const int64_t hash = python_hash(context, key, exact);
  Slot* found = nullptr;
  probe(hash, [&](Slot& slot) {
    if (!context.failed() && slot.hash == hash && has_key(slot) && same_or_equal(context, slot.key, key)) found = &slot;
    return found != nullptr || is_unused(slot);
  });
  return found;
}

bool Set::contains(Context& context, Value key) const {
  if (captured_ != nullptr && !key.is(Kind::Set)) return captured_->find(context, key) != nullptr;
  return find(context, key) != nullptr;
}

void Set::add(Context& context, Value key) {
  const int64_t hash = python_hash(context, key, order_known_);
  Slot* reusable = nullptr;
  probe(hash, [&](Slot& slot) {
    if (context.failed()) return true;
    if (has_key(slot)) return slot.hash == hash && same_or_equal(context, slot.key, key);
    if (!is_unused(slot)) return reusable = &slot, false;
    *(reusable != nullptr ? reusable : &slot) = {key, hash};
    ++used_;
    ++version_;
    if (reusable == nullptr && ++filled_ * 5 >= (slot_count_ - 1) * 3) grow(context);
    return true;
  });
}

bool Set::discard(Context& context, Value key) {
  Slot* slot = find(context, key);
  if (slot == nullptr) return false;
  *slot = removed;
  --used_;
  ++version_;
  return true;
}

void Set::merge(Context& context, const Set& other) {
  if (&other == this || other.used_ == 0) return;
  make_room(context, other.used_);
  // The size of a captured set's table is not known, and decides whether it is copied slot by slot.
  order_known_ &= other.order_is_known() && (other.captured_ == nullptr || other.used_ == 1 || filled_ != 0);
  if (filled_ != 0 || other.captured_ != nullptr) {
    other.each_key(context, [&](Value key) { add(context, key); });
    return;
  }
  order_known_ &= other.order_known_;
  if (slot_count_ == other.slot_count_ && other.filled_ == other.used_) {
    std::ranges::copy(other.slots(), slots_);
  } else {
    for (const Slot& slot : other.slots()) {
      if (has_key(slot)) add_new(slot);
    }
  }
  used_ = filled_ = other.used_;
  ++version_;
}

void Set::update(Context& context, Iterable other) {
  if (other.is(Kind::Set)) return merge(context, other.as<Set>());
  if (is_plain_dict(other)) make_room(context, size_of(other));
  for (const Value key : elements_of(context, other)) {
    if (!context.failed()) add(context, key);
  }
}

bool Set::is_subset(Context& context, const Set& other) const {
  return used_ <= other.used_ && std::ranges::all_of(slots(), [&](const Slot& slot) {
           return !has_key(slot) || other.contains(context, slot.key);
         });
}

Set* Set::intersection(Context& context, Iterable other) const {
  if (other.is(Kind::Set) && &other.as<Set>() == this) return copy(context);
  Set* result = make(context, frozen);
  const auto add_if_in = [&](const Set& set, Value key) {
    if (set.contains(context, key)) result->add(context, key);
  };
  if (other.is(Kind::Set)) {
    const bool swap = other.as<Set>().used_ > used_;
    const Set& smaller = swap ? *this : other.as<Set>();
    smaller.each_key(context, [&](Value key) { add_if_in(swap ? other.as<Set>() : *this, key); });
    result->order_known_ &= smaller.order_is_known();
    return result;
  }
  for (const Value key : elements_of(context, other)) {
    add_if_in(*this, key);
    if (context.failed()) return context.exit();  // CPython may stop before an unhashable key.
  }
  return result;
}

void Set::subtract(Context& context, Iterable other) {
  if (other.is(Kind::Set) && &other.as<Set>() == this) return replace_with(*make(context));
  if (other.is(Kind::Set)) {
    other.as<Set>().each_key(context, [&](Value key) { discard(context, key); });
  } else {
    for (const Value key : elements_of(context, other)) {
      if (!context.failed()) discard(context, key);
    }
  }
  if (filled_ - used_ > (slot_count_ - 1) / 4) grow(context);
}

Set* Set::difference(Context& context, Iterable other) const {
  if ((!other.is(Kind::Set) && !is_plain_dict(other)) || used_ / 4 > size_of(other)) {
    Set* result = copy(context);
    result->subtract(context, other);
    return result;
  }
  Set* result = make(context, frozen);
  result->order_known_ = order_is_known();
  each_key(context, [&](Value key) {
    const bool shared =
        other.is(Kind::Set) ? other.as<Set>().contains(context, key) : other.as<Dict>().find(context, key) != nullptr;
    if (!shared) result->add(context, key);
  });
  return result;
}

void Set::toggle(Context& context, const Set& other) {
  if (&other == this) return replace_with(*make(context));
  order_known_ &= other.order_is_known();
  other.each_key(context, [&](Value key) {
    if (!discard(context, key)) add(context, key);
  });
}

void Set::replace_with(const Set& other) {
  const uint32_t version = version_ + 1;
  *this = other;
  version_ = version;
}

}  // namespace firesteel::python
