#pragma once

// Interval arithmetic on Python values. A call that is monotonic is bounded by running its own entry at the corners,
// so the bounds round as the kernel does.

#include <optional>
#include <span>

#include "runtime/python/context.h"

namespace firesteel::python {
struct Entry;
}

namespace firesteel::compiler {

struct Bounds {
  python::KindSet kinds;
  bool is_known = false;  // then it has one kind, and lies from `low` to `high`
  python::Value low;
  python::Value high;
  bool is_point = false;  // it is that very value

  static Bounds point(python::Value value) { return {value.kind(), true, value, value, true}; }
  // The least that hold the values, which are of one kind.
  static Bounds around(python::Context& context, std::span<const python::Value> values);
};

// Nothing if the call fails.
std::optional<python::Value> try_call(python::Context& context, const python::Entry& entry,
                                      std::span<const python::Value> arguments);

// Of the result of a call with some argument that is no point. Nothing where that is not known, or the call may fail.
std::optional<Bounds> bounds_of_call(python::Context& context, const python::Entry& entry,
                                     std::span<const Bounds> arguments);

}  // namespace firesteel::compiler
