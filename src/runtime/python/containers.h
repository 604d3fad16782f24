#pragma once

// Tuples, lists, dicts and sets. They hold tagged values, so aliasing and mixed contents are as in CPython.
// A captured container is shared by all rows and threads, and must not be changed.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/python/context.h"
#include "runtime/python/value.h"

namespace firesteel::python {

struct Tuple;

// The class of a Row or a named tuple. It must outlive the row.
struct TupleShape {
  std::string_view class_name;  // as repr() shows it: "Row", "time.struct_time"
  std::span<const std::string_view> fields;
  bool is_row = false;
  // Attributes that are not fields. Exits for a name that it does not know.
  Value (*property)(Context&, const Tuple&, std::string_view name) = nullptr;
};

// What a Row has as a tuple hides a field of that name.
inline bool is_tuples_own(std::string_view name) {
  return name == "count" || name == "index" || name == "asDict" || name.starts_with("__");
}

struct Tuple {
  static constexpr Kind kind = Kind::Tuple;

  Value* items;
  size_t size;
  const TupleShape* shape = nullptr;

  static Tuple* make(Context& context, std::span<const Value> items, const TupleShape* shape = nullptr);
  std::span<const Value> view() const { return {items, size}; }
};

struct List {
  static constexpr Kind kind = Kind::List;

  Value* items;  // List and Tuple begin alike, so that reading either is the same code
  size_t size;
  size_t capacity;
  bool captured = false;

  static List* make(Context& context, size_t capacity = 0) {
    return context.make<List>(context.allocate_array<Value>(capacity), size_t{0}, capacity);
  }
  static List* make(Context& context, std::span<const Value> items);
  std::span<const Value> view() const { return {items, size}; }
  void reserve(Context& context, size_t at_least);
  void append(Context& context, Value item) {
    if (size == capacity) [[unlikely]]
      reserve(context, size + 1);
    items[size++] = item;
  }
};

using Sequence = OneOf<Kind::Tuple, Kind::List>;

inline std::span<const Value> items_of(Sequence sequence) {
  return sequence.is(Kind::List) ? sequence.as<List>().view() : sequence.as<Tuple>().view();
}

// Keeps the order of insertion. Every function that takes a key raises if it is not hashable.
class Dict {
 public:
  static constexpr Kind kind = Kind::Dict;

  enum class Class : uint8_t { Dict, DefaultDict, Counter, OrderedDict };
  struct Entry {
    Value key;
    Value value;
    uint64_t hash;  // of a str, only once the dict has an index
  };
  // Up to so many keys, comparing with each is faster than hashing.
  static constexpr size_t most_unindexed = 8;

  static Dict* make(Context& context, size_t capacity = 0);
  Dict* copy(Context& context) const;

  size_t size() const { return size_; }
  std::span<const Entry> entries() const { return {entries_, size_}; }
  // Changes whenever a key is added or removed.
  uint32_t version() const { return version_; }

  Value* find(Context& context, Value key) const;
  Value* find(const Str& key) const { return find_text(key.text); }
  void set(Context& context, Value key, Value value);
  void set(Context& context, const Str& key, Value value) { set_text(context, key.boxed(), value); }
  void erase(Context& context, const Value* found);
  void clear();

  Class type = Class::Dict;
  Value missing;  // of a defaultdict: what its factory gives, copied for each new key
  bool captured = false;

 private:
  Entry* find(Context& context, Value key, uint64_t hash) const;
  Value* find_text(std::string_view key) const;
  void set_text(Context& context, Value key, Value value);
  void add(Context& context, Value key, Value value, uint64_t hash);
  void reserve(Context& context, size_t capacity);
  void index_all();
  void index(size_t entry);

  Entry* entries_ = nullptr;
  uint32_t* slots_ = nullptr;  // the index, if there is one: an entry's number plus one, or zero
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
  uint32_t slot_mask_ = 0;
  uint32_t version_ = 0;
};

// Everything that iterating over `iterable` gives. May be the container's own memory, so read it before changing that.
std::span<const Value> elements_of(Context& context, Iterable iterable);

Failure raise_key_error(Context& context, Value key);

// The compiler refuses a UDF that may change a captured container. Should one get here, its row exits.
bool may_change(Context& context, bool captured);

}  // namespace firesteel::python
