#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/python/containers.h"

namespace firesteel::python {

// A set's order is visible, as in `list(set(words))`. So this one probes, grows and merges as CPython's does.
class Set {
 public:
  static constexpr Kind kind = Kind::Set;

  struct Slot {
    Value key;  // of Kind::Unbound if there is none
    int64_t hash;
  };

  static Set* make(Context& context, bool frozen = false);
  // `members` are in the interpreter's order.
  static Set* make_captured(Context& context, std::span<const Value> members, bool frozen);
  Set* copy(Context& context) const;

  size_t size() const { return used_; }
  bool order_is_known() const { return order_known_ || used_ <= 1; }
  uint32_t version() const { return version_; }
  std::span<const Slot> slots() const { return {slots_, slot_count_}; }
  // The first slot from `slot` on that has a key, or else the number of slots.
  size_t next_slot(size_t slot) const;
  // Null unless the set is captured.
  const Dict* captured_members() const { return captured_; }

  bool contains(Context& context, Value key) const;
  bool is_subset(Context& context, const Set& other) const;
  Set* intersection(Context& context, Iterable other) const;
  Set* difference(Context& context, Iterable other) const;

  void add(Context& context, Value key);
  bool discard(Context& context, Value key);
  void update(Context& context, Iterable other);
  void subtract(Context& context, Iterable other);
  void toggle(Context& context, const Set& other);
  void replace_with(const Set& other);
  void forget_order() { order_known_ = false; }

  bool frozen = false;

 private:
  template <class Visit>
  void probe(int64_t hash, Visit visit) const;
  template <class Visit>
  void each_key(Context& context, Visit visit) const;
  Slot* find(Context& context, Value key) const;
  void add_new(const Slot& slot);
  void merge(Context& context, const Set& other);
  void make_room(Context& context, size_t more);
  void resize(Context& context, size_t more_than);
  void grow(Context& context);

  Slot* slots_ = nullptr;
  size_t slot_count_ = 0;
  size_t used_ = 0;
  size_t filled_ = 0;  // also by keys that were removed
  uint32_t version_ = 0;
  bool order_known_ = true;
  const Dict* captured_ = nullptr;
};

}  // namespace firesteel::python
