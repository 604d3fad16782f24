#pragma once

// Python values as kernels hold them: two words, passed in registers. Whatever they point to lives until the row ends.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/python/kind.h"

namespace firesteel::python {

struct Value {
  static constexpr int extra_shift = 8;

  uint64_t payload = 0;
  uint64_t meta = 0;  // the kind in the low byte, and above it 56 bits that belong to the kind

  static constexpr Value of(Kind kind, uint64_t payload, uint64_t extra = 0) {
    return {payload, static_cast<uint64_t>(kind) | extra << extra_shift};
  }
  static constexpr Value none() { return {}; }
  static constexpr Value boolean(bool value) { return of(Kind::Bool, value ? 1 : 0); }
  static constexpr Value integer(int64_t value) { return of(Kind::Int, static_cast<uint64_t>(value)); }
  static constexpr Value floating(double value) { return of(Kind::Float, std::bit_cast<uint64_t>(value)); }
  static Value pointer(Kind kind, const void* object) { return of(kind, std::bit_cast<uint64_t>(object)); }
  // An object is a struct in the arena that has a `static constexpr Kind kind`.
  template <class Object>
  static Value object(const Object* object) {
    return pointer(Object::kind, object);
  }

  constexpr Kind kind() const { return static_cast<Kind>(meta & 0xff); }
  constexpr uint64_t extra() const { return meta >> extra_shift; }
  constexpr bool is(Kind other) const { return kind() == other; }
  constexpr bool is(KindSet kinds) const { return kinds.overlaps(kind()); }

  constexpr int64_t as_int() const { return static_cast<int64_t>(payload); }  // of an int or a bool
  constexpr double as_float() const { return std::bit_cast<double>(payload); }
  constexpr double to_float() const { return is(Kind::Float) ? as_float() : static_cast<double>(as_int()); }
  template <class Object>
  Object& as() const {
    return *std::bit_cast<Object*>(payload);
  }
};

// A view of valid UTF-8, so never of a lone surrogate.
struct Str {
  static constexpr Kind kind = Kind::Str;

  std::string_view text;
  bool known_ascii = false;  // false says nothing

  static Str from(Value value) {
    return {{std::bit_cast<const char*>(value.payload), value.extra() >> 1}, (value.extra() & 1) != 0};
  }
  Value boxed() const {
    return Value::of(kind, std::bit_cast<uint64_t>(text.data()), text.size() << 1 | (known_ascii ? 1 : 0));
  }
};

struct Bytes {
  static constexpr Kind kind = Kind::Bytes;

  std::string_view data;

  static Bytes from(Value value) { return {Str::from(value).text}; }
  Value boxed() const { return Value::of(kind, std::bit_cast<uint64_t>(data.data()), data.size() << 1); }
};

// A value of one of some kinds, for parameters and results.
template <uint64_t Bits>
struct Among : Value {
  static constexpr KindSet kinds = KindSet::from_bits(Bits);

  Among() = default;
  Among(Value value) : Value(value) {}  // NOLINT(google-explicit-constructor)
};

template <Kind... Kinds>
using OneOf = Among<(KindSet(Kinds) | ...).bits()>;

using None = OneOf<Kind::None>;
using Number = Among<number_kinds.bits()>;

// A parameter that is read once, to its end. The compiler first drains a generator or a range into a list for it.
struct Iterable : Among<iterable_kinds.bits()> {
  using Among::Among;
};

// The result of a function that always raises or exits.
struct Never {};

}  // namespace firesteel::python
