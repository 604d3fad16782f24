#include "runtime/python/constant_table.h"

#include <algorithm>
#include <bit>

#include "runtime/python/containers.h"
#include "runtime/python/protocols.h"
#include "runtime/python/set.h"

namespace firesteel::python {

std::optional<ConstantTable> ConstantTable::of(Value container) {
  ConstantTable table;
  bool fits = true;
  if (container.is(Kind::Dict)) {
    for (const Dict::Entry& entry : container.as<Dict>().entries()) fits = fits && table.add(entry.key, entry.value);
  } else if (container.is(Kind::Set)) {
    for (const Set::Slot& slot : container.as<Set>().slots())
      fits = fits && (slot.key.is(Kind::Unbound) || table.add(slot.key, {}));
  } else if (container.is(Kind::List) || (container.is(Kind::Tuple) && container.as<Tuple>().shape == nullptr)) {
    for (const Value item : items_of(container)) fits = fits && table.add(item, {});
  }
  return fits && !table.slots_.empty() && table.find_factors() ? std::optional(std::move(table)) : std::nullopt;
}

bool ConstantTable::add(Value key, Value value) {
  if (!key.is(Key::kinds) || (key.is(Kind::Str) && Str::from(key).text.size() > longest_text)) return false;
  const Words words = words_of(key);
  if (std::ranges::count(slots_, words, &Slot::key) == 0) slots_.push_back({words, value});
  return slots_.size() <= UINT8_MAX;
}

// With a place for every eighth pair of keys, about one try in fifty succeeds. A place without a key leads to the first
// slot, whose key has another.
bool ConstantTable::find_factors() {
  constexpr uint64_t most_tries = 2000;
  places_.resize(std::bit_ceil(std::max<size_t>(slots_.size() * slots_.size() / 8, 64)));
  shift_ = 64 - std::countr_zero(places_.size());
  for (uint64_t attempt = 0; attempt < most_tries; ++attempt) {
    factors_ = {mix_hashes(attempt, 1) | 1, mix_hashes(attempt, 2) | 1};
    std::ranges::fill(places_, 0);
    for (size_t slot = 0; slot < slots_.size(); ++slot)
      places_[place_of(slots_[slot].key)] = static_cast<uint8_t>(slot);
    if (std::ranges::all_of(slots_, [&](const Slot& slot) { return &slot_for(slot.key) == &slot; })) return true;
  }
  return false;
}

}  // namespace firesteel::python
