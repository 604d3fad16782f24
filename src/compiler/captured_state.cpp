// A kernel shares captured containers between rows and threads, and exit rows see a worker's own copy. So a UDF is
// compiled only if no row, in the kernel or out of it, can change one.

#include <algorithm>

#include "compiler/lowering.h"
#include "runtime/python/containers.h"
#include "runtime/python/set.h"

namespace firesteel::compiler {
namespace {

using python::Value;

constexpr KindSet in_dict = python::view_kinds | Kind::Dict;

bool is_mutable(Value value) {
  return value.is(python::mutable_kinds) && !(value.is(Kind::Set) && value.as<python::Set>().frozen);
}

bool holds_mutable(Compilation& compilation, Value value) {
  if (!value.is(python::Sequence::kinds | in_dict)) return false;
  if (const auto known = compilation.holds_mutable.find(value.payload); known != compilation.holds_mutable.end()) {
    return known->second;
  }
  const auto reaches = [&](Value item) { return is_mutable(item) || holds_mutable(compilation, item); };
  return compilation.holds_mutable[value.payload] =
             value.is(in_dict)
                 ? std::ranges::any_of(value.as<python::Dict>().entries(), reaches, &python::Dict::Entry::value)
                 : std::ranges::any_of(python::items_of(value), reaches);
}

}  // namespace

bool is_shareable(Value value) {
  if (value.is(Kind::Tuple)) return std::ranges::all_of(python::items_of(value), is_shareable);
  if (value.is(Kind::List)) return value.as<python::List>().captured;
  if (value.is(Kind::Set)) return value.as<python::Set>().captured_members() != nullptr;
  return value.is(in_dict) ? value.as<python::Dict>().captured : !value.is(python::mutable_kinds);
}

void note_escape(Builder& builder, Sym value) {
  const std::optional<Value> constant = builder.constant_of(value);
  if (constant && (is_mutable(*constant) || holds_mutable(builder.compilation(), *constant))) {
    builder.compilation().captured_container_escapes = true;
  }
}

void note_call(Builder& builder, const python::Entry& entry, const Syms& arguments) {
  Compilation& compilation = builder.compilation();
  if (entry.is_mutator && builder.constant_of(arguments[0])) {
    if (is_mutable(*builder.constant_of(arguments[0]))) {
      compilation.refuse("changes a captured " + describe(builder, arguments[0]) + ", which outlives the row");
    }
  } else if (entry.is_mutator && !arguments[0]->is_new && compilation.mutates_unknown.empty()) {
    compilation.mutates_unknown =
        compilation.located("may change a container that is captured, or shared by two arguments");
  }
  if (!entry.is_mutator && !entry.result.kinds.overlaps(python::container_kinds)) return;
  for (size_t i = 0; i < arguments.size(); ++i) {
    // An entry keeps the items of a parameter that is typed as a container, and never that container itself.
    const bool may_be_kept = i >= entry.parameters.size() || entry.parameters[i].type.kinds == KindSet::any();
    const std::optional<Value> constant = builder.constant_of(arguments[i]);
    if (constant && (may_be_kept || holds_mutable(compilation, *constant))) note_escape(builder, arguments[i]);
  }
}

void check_captured_state(const Compilation& compilation) {
  if (compilation.captured_container_escapes && !compilation.mutates_unknown.empty()) {
    throw Refusal{compilation.mutates_unknown};
  }
  // What lies beyond a gap has not been looked at.
  const Snapshot& snapshot = compilation.snapshot;
  const bool is_at_risk = snapshot.may_rebind || (snapshot.may_mutate && compilation.reads_captured_container);
  const auto common = std::ranges::find(compilation.gaps, false, &Gap::is_rare);
  const auto may_have_state = [](const Object& each) {
    return each.type == Object::Type::Opaque && each.name.starts_with("a captured");
  };
  if (common != compilation.gaps.end() && std::ranges::any_of(snapshot.objects, may_have_state))
    throw Refusal{common->reason};
  if (is_at_risk && !compilation.gaps.empty()) throw Refusal{compilation.gaps.front().reason};
}

}  // namespace firesteel::compiler
