#include "runtime/python/containers.h"

#include <algorithm>
#include <bit>

#include "runtime/python/iteration.h"
#include "runtime/python/protocols.h"

namespace firesteel::python {
namespace {

bool is_text(Value key, std::string_view wanted) {
  using Short = runtime::Window<16>;
  const std::string_view text = Str::from(key).text;
  if (!key.is(Kind::Str) || text.size() != wanted.size()) return false;
  if (text.size() > 16) return text == wanted;
  const Short window(text);
  return window.where(window.bytes() != Short(wanted).bytes()) == 0;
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
  // Sparse slots make a miss, and so a mispredicted branch, rare. Large tables save the memory instead.
  constexpr size_t largest_sparse = 256;
  const size_t slots = std::bit_ceil(capacity * (capacity <= largest_sparse ? 4 : 2));
  slots_ = context.allocate_array<uint32_t>(slots);
  slot_mask_ = static_cast<uint32_t>(slots - 1);
  index_all();
}

void Dict::index_all() {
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
  for (size_t slot = hash & slot_mask_; slots_[slot] != 0; slot = (slot + 1) & slot_mask_) {
    Entry& entry = entries_[slots_[slot] - 1];
    if (entry.hash == hash && same_or_equal(context, entry.key, key)) return &entry;
  }
  return nullptr;
}

Value* Dict::find(Context& context, Value key) const {
  if (key.is(Kind::Str)) return find(Str::from(key));
  Entry* entry = find(context, key, hash_of(context, key));
  return entry != nullptr ? &entry->value : nullptr;
}

Value* Dict::find(Str key) const {
  if (size_ == 0) return nullptr;
  const uint64_t hash = hash_bytes(key.text);
  for (size_t slot = hash & slot_mask_; slots_[slot] != 0; slot = (slot + 1) & slot_mask_) {
    Entry& entry = entries_[slots_[slot] - 1];
    if (entry.hash == hash && is_text(entry.key, key.text)) return &entry.value;
  }
  return nullptr;
}

void Dict::set(Context& context, Str key, Value value) {
  constexpr size_t smallest = 8;
  if (size_ == capacity_ && find(key) == nullptr) reserve(context, std::max(smallest, size_t{2} * size_));
  const uint64_t hash = hash_bytes(key.text);
  size_t slot = hash & slot_mask_;
  for (; slots_[slot] != 0; slot = (slot + 1) & slot_mask_) {
    Entry& entry = entries_[slots_[slot] - 1];
    if (entry.hash != hash || !is_text(entry.key, key.text)) continue;
    entry.value = value;
    return;
  }
  entries_[size_] = {key.boxed(), value, hash};
  slots_[slot] = ++size_;
  ++version_;
}

void Dict::set(Context& context, Value key, Value value) {
  if (key.is(Kind::Str) && !context.failed()) return set(context, Str::from(key), value);
  const uint64_t hash = hash_of(context, key);
  if (Entry* entry = find(context, key, hash)) {
    entry->value = value;
    return;
  }
  if (context.failed()) return;
  constexpr size_t smallest = 8;
  if (size_ == capacity_) reserve(context, std::max(smallest, size_t{2} * size_));
  entries_[size_] = {key, value, hash};
  index(size_++);
  ++version_;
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
