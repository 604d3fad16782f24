#pragma once

// A constant dict or set of a few short texts and ints, in which a key is found with no branch.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/python/value.h"
#include "runtime/text/window.h"

namespace firesteel::python {

class ConstantTable {
 public:
  using Key = OneOf<Kind::None, Kind::Int, Kind::Str>;

  // Of a dict, a set, a list or a tuple. Nothing if its keys are too many, too long or of other kinds.
  static std::optional<ConstantTable> of(Value container);

  bool contains(Key key) const {
    const Words words = words_of(key);
    return matches(slot_for(words), words);
  }

  Value get(Key key, Value fallback) const {
    const Words words = words_of(key);
    const Slot& slot = slot_for(words);
    const uint64_t found = -static_cast<uint64_t>(matches(slot, words));
    return {(slot.value.payload & found) | (fallback.payload & ~found),
            (slot.value.meta & found) | (fallback.meta & ~found)};
  }

 private:
  // A key's bytes. The last holds the size of a text, or else the kind.
  using Words = std::array<uint64_t, 2>;
  struct Slot {
    Words key;
    Value value;
  };

  static constexpr size_t longest_text = 15;
  static constexpr int last_byte = 56;

  static Words words_of(Key key) {
    if (!key.is(Kind::Str)) return {key.is(Kind::Int) ? key.payload : 0, ~key.meta << last_byte};
    const std::string_view text = Str::from(key).text;
    const Words words = runtime::Window<16>(text.substr(0, longest_text)).words();
    return {words[0], words[1] | std::min(text.size(), longest_text + 1) << last_byte};
  }
  static bool matches(const Slot& slot, Words key) { return ((slot.key[0] ^ key[0]) | (slot.key[1] ^ key[1])) == 0; }

  size_t place_of(Words key) const { return (key[0] * factors_[0] + key[1] * factors_[1]) >> shift_; }
  const Slot& slot_for(Words key) const { return slots_[places_[place_of(key)]]; }
  bool add(Value key, Value value);
  bool find_factors();

  Words factors_{};  // with which no two keys have the same place
  int shift_ = 0;
  std::vector<uint8_t> places_;
  std::vector<Slot> slots_;
};

}  // namespace firesteel::python
