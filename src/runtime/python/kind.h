#pragma once

#include <bit>
#include <cstdint>

namespace firesteel::python {

// The Python class of a value in a kernel. What each kind can do is declared in the library's tables.
enum class Kind : uint8_t {
  None,
  Bool,
  Int,
  Float,
  Str,
  Bytes,
  Tuple,  // also Row and named tuples
  List,
  Dict,  // also defaultdict, Counter and OrderedDict
  Set,   // also frozenset
  DictKeys,
  DictValues,
  DictItems,
  Exception,
  Date,
  DateTime,
  Time,
  TimeDelta,
  TimeZone,
  Decimal,
  Pattern,
  Match,
  Hash,
  Random,
  Uuid,
  BigInt,  // an int that is not an Int; see big_int.h
  // No Python value has a kind from here on.
  Unbound,   // a local variable that has not been assigned
  Prepared,  // an argument that was prepared at compile time
  Failed,    // what a call returns when it raised, or asked for an exit
};

inline constexpr int python_kind_count = static_cast<int>(Kind::Unbound);

class KindSet {
 public:
  constexpr KindSet() = default;
  constexpr KindSet(Kind kind) : bits_(uint64_t{1} << static_cast<int>(kind)) {}  // NOLINT(google-explicit-constructor)

  static constexpr KindSet any() { return from_bits((uint64_t{1} << python_kind_count) - 1); }
  static constexpr KindSet from_bits(uint64_t bits) {
    KindSet set;
    set.bits_ = bits;
    return set;
  }

  constexpr uint64_t bits() const { return bits_; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr int count() const { return std::popcount(bits_); }
  constexpr Kind first() const { return static_cast<Kind>(std::countr_zero(bits_)); }
  constexpr bool overlaps(KindSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool within(KindSet other) const { return (bits_ & ~other.bits_) == 0; }
  constexpr bool operator==(const KindSet&) const = default;

 private:
  uint64_t bits_ = 0;
};

constexpr KindSet operator|(KindSet a, KindSet b) { return KindSet::from_bits(a.bits() | b.bits()); }
constexpr KindSet operator|(Kind a, Kind b) { return KindSet(a) | KindSet(b); }
constexpr KindSet operator&(KindSet a, KindSet b) { return KindSet::from_bits(a.bits() & b.bits()); }
constexpr KindSet operator-(KindSet a, KindSet b) { return KindSet::from_bits(a.bits() & ~b.bits()); }

inline constexpr KindSet integer_kinds = Kind::Bool | Kind::Int;
inline constexpr KindSet number_kinds = integer_kinds | Kind::Float;
inline constexpr KindSet view_kinds = Kind::DictKeys | Kind::DictValues | Kind::DictItems;
inline constexpr KindSet mutable_kinds = Kind::List | Kind::Dict | Kind::Set | Kind::Hash | Kind::Random;
inline constexpr KindSet container_kinds = Kind::Tuple | Kind::List | Kind::Dict | Kind::Set | view_kinds;
inline constexpr KindSet iterable_kinds = container_kinds | Kind::Str | Kind::Bytes;

}  // namespace firesteel::python
