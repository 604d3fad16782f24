#include "runtime/python/containers.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/python/iteration.h"
#include "runtime/python/protocols.h"

namespace firesteel::python {
namespace {

[[gnu::always_inline]] inline bool is_text(const Value& key, std::string_view wanted) {
  return key.is(Kind::Str) && same_bytes(Str::from(key).text, wanted);
}

}  // namespace

Tuple* Tuple::make(Context& context, std::span<const Value> items, const TupleShape* shape) {
  auto* copy = context.allocate_array<Value>(items.size());
  std::ranges::copy(items, copy);
  return context.make<Tuple>(copy, items.size(), shape);
}

List* List::make(Context& context, std::span<const Value> items) {
  List* list = make(context, items.size());
  std::ranges::copy(items, list->items);
  list->size = items.size();
  return list;
}

void List::reserve(Context& context, size_t at_least) {
  if (at_least <= capacity) return;
  constexpr size_t smallest = 12;
  const size_t grown = std::max({at_least, 2 * capacity, smallest});
  auto* moved = context.allocate_array<Value>(grown);
  std::copy_n(items, size, moved);
  items = moved;
  capacity = grown;
}

Dict* Dict::make(Context& context, size_t capacity) {
  Dict* dict = context.make<Dict>();
  if (capacity > 0) dict->reserve(context, capacity);
  return dict;
}

Dict* Dict::copy(Context& context) const {
  Dict* dict = context.make<Dict>(*this);
  dict->captured = false;
  dict->capacity_ = 0;
  dict->reserve(context, size_);
  return dict;
}

void Dict::reserve(Context& context, size_t capacity) {
  auto* moved = context.allocate_array<Entry>(capacity);
  std::copy_n(entries_, size_, moved);
  entries_ = moved;
  capacity_ = static_cast<uint32_t>(capacity);
  const bool had_index = std::exchange(slots_, nullptr) != nullptr;
  if (capacity <= most_unindexed) return;
  for (Entry& entry : std::span(entries_, had_index ? 0 : size_)) {
    if (entry.key.is(Kind::Str)) entry.hash = hash_bytes(Str::from(entry.key).text);
  }
  // Sparse slots make a miss, and so a mispredicted branch, rare. Large tables save the memory instead.
  constexpr size_t largest_sparse = 256;
  const size_t slots = std::bit_ceil(capacity * (capacity <= largest_sparse ? 4 : 2));
  slots_ = context.allocate_array<uint32_t>(slots);
  slot_mask_ = static_cast<uint32_t>(slots - 1);
  index_all();
}

void Dict::index_all() {
  if (slots_ == nullptr) return;
  std::fill_n(slots_, size_t{slot_mask_} + 1, 0);
  for (size_t entry = 0; entry < size_; ++entry) index(entry);
}

void Dict::index(size_t entry) {
  size_t slot = entries_[entry].hash & slot_mask_;
  while (slots_[slot] != 0) slot = (slot + 1) & slot_mask_;
  slots_[slot] = static_cast<uint32_t>(entry + 1);
}

Dict::Entry* Dict::find(Context& context, Value key, uint64_t hash) const {
  if (size_ == 0 || context.failed()) return nullptr;
  const auto matches = [&](const Entry& entry) { return entry.hash == hash && same_or_equal(context, entry.key, key); };
  if (slots_ == nullptr) {
    Entry* found = std::find_if(entries_, entries_ + size_, matches);
    return found != entries_ + size_ ? found : nullptr;
  }
  for (size_t slot = hash & slot_mask_; slots_[slot] != 0; slot = (slot + 1) & slot_mask_) {
    if (Entry& entry = entries_[slots_[slot] - 1]; matches(entry)) return &entry;
  }
  return nullptr;
}

Value* Dict::find(Context& context, Value key) const {
  if (key.is(Kind::Str)) return find(Str::from(key));
  Entry* entry = find(context, key, hash_of(context, key));
  return entry != nullptr ? &entry->value : nullptr;
}

Value* Dict::find_text(std::string_view key) const {
  if (slots_ == nullptr || size_ == 0) {
    for (Entry& entry : std::span(entries_, size_)) {
      if (is_text(entry.key, key)) return &entry.value;
    }
    return nullptr;
  }
  const uint64_t hash = hash_bytes(key);
  for (size_t slot = hash & slot_mask_; slots_[slot] != 0; slot = (slot + 1) & slot_mask_) {
    Entry& entry = entries_[slots_[slot] - 1];
    if (entry.hash == hash && is_text(entry.key, key)) return &entry.value;
  }
  return nullptr;
}

// Of a key that it lacks.
void Dict::add(Context& context, Value key, Value value, uint64_t hash) {
  if (size_ == capacity_) reserve(context, std::max(most_unindexed, size_t{size_} * (size_ == most_unindexed ? 4 : 2)));
  entries_[size_] = {key, value, key.is(Kind::Str) && slots_ != nullptr ? hash_bytes(Str::from(key).text) : hash};
  if (slots_ != nullptr) index(size_);
  ++size_;
  ++version_;
}

void Dict::set_text(Context& context, Value key, Value value) {
  if (Value* found = find_text(Str::from(key).text)) {
    *found = value;
  } else {
    add(context, key, value, 0);
  }
}

void Dict::set(Context& context, Value key, Value value) {
  if (key.is(Kind::Str) && !context.failed()) return set_text(context, key, value);
  const uint64_t hash = hash_of(context, key);
  if (Entry* entry = find(context, key, hash)) {
    entry->value = value;
  } else if (!context.failed()) {
    add(context, key, value, hash);
  }
}

void Dict::erase(Context& context, const Value* found) {
  // Closing the gap keeps iteration simple, but takes linear time.
  constexpr size_t largest = 512;
  if (size_ > largest) {
    context.exit();
    return;
  }
  const auto is_found = [&](const Entry& entry) { return &entry.value == found; };
  Entry* gap = std::find_if(entries_, entries_ + size_, is_found);
  std::copy(gap + 1, entries_ + size_, gap);
  --size_;
  ++version_;
  index_all();
}

void Dict::clear() {
  size_ = capacity_ = 0;
  ++version_;
}

std::span<const Value> elements_of(Context& context, Iterable iterable) {
  if (iterable.is(Sequence::kinds)) return items_of(iterable);
  List* list = List::make(context, size_of(iterable));
  for (int64_t at = first_position(context, iterable); !context.failed() && has_item(context, iterable, at);
       at = next_position(iterable, at)) {
    list->append(context, item_at(context, iterable, at));
  }
  return list->view();
}

bool may_change(Context& context, bool captured) {
  if (captured) context.exit();
  return !captured;
}

}  // namespace firesteel::python
