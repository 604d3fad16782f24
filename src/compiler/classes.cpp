// isinstance, type and `except`.

#include <algorithm>
#include <array>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

// No value in a kernel is of these.
constexpr auto absent_classes = std::to_array<std::string_view>(
    {"complex", "bytearray", "memoryview", "numpy.ndarray", "pandas.Series", "pandas.DataFrame", "pandas.Timestamp"});

Sym is_of(Builder& builder, Sym value, KindSet kinds) {
  const bool tells_numbers_apart =
      kinds.overlaps(Kind::Int) != kinds.overlaps(Kind::Float) && builder.kinds_of(value).overlaps(Kind::Float);
  const Code* code = builder.compilation().place.code;
  if (tells_numbers_apart && (code == nullptr || !code->is_model)) ++builder.compilation().number_types_seen;
  return builder.is(value, kinds);
}

Sym is_instance_of_name(Builder& builder, Sym value, std::string_view name) {
  if (name == "object") return builder.boolean(true);
  if (const std::optional<python::Raise> type = python::exception_named(name)) {
    const Sym classes = builder.integer(static_cast<int64_t>(python::subclasses_of(*type)));
    return builder.choose(
        builder.is(value, Kind::Exception), [&] { return call_entry(builder, "native.is_among", {value, classes}); },
        [&] { return builder.boolean(false); });
  }
  if (const std::string test = "native.isinstance." + std::string(name); !python::library().functions(test).empty()) {
    return builder.kinds_of(value).overlaps(python::container_kinds) ? call_entry(builder, test, {value})
                                                                     : builder.boolean(false);
  }
  const KindSet kinds = kinds_of_class(name, true);
  if (kinds.empty() && std::ranges::find(absent_classes, name) == absent_classes.end()) {
    builder.unsupported("tests for the class " + std::string(name));
  }
  return is_of(builder, value, kinds);
}

Sym is_instance(Builder& builder, Sym value, Sym classes) {
  if (classes->tag == Tag::Name) return is_instance_of_name(builder, value, classes->name);
  if (classes->tag != Tag::Tuple) builder.unsupported("tests for " + describe(builder, classes));
  // One test for all the plain classes, so that the branch on it narrows the value.
  KindSet kinds;
  Syms others;
  for (const Sym each : classes->parts) {
    const KindSet plain =
        each->tag == Tag::Name ? kinds_of_class(each->name, true) - (Kind::Set | Kind::Exception) : KindSet();
    kinds = kinds | plain;
    if (plain.empty()) others.push_back(each);
  }
  Sym result = is_of(builder, value, kinds);
  for (const Sym other : others) {
    result = builder.choose(
        result, [&] { return builder.boolean(true); }, [&] { return is_instance(builder, value, other); });
  }
  return result;
}

Sym lower_isinstance(Builder& builder, const Syms& values) {
  const Sym value = values[0];
  const Sym classes = values[1];
  if (classes->tag == Tag::Static && classes->object->is_model && value->tag != Tag::Unusable) {
    return builder.boolean(value->tag == Tag::Tuple && value->object == classes->object);
  }
  const bool is_plain_tuple = value->tag == Tag::Tuple && value->object == nullptr;
  if (is_plain_tuple && classes->tag == Tag::Name && classes->name == "tuple") return builder.boolean(true);
  if (builder.kinds_of(value).empty()) builder.unsupported("tests the class of " + describe(builder, value));
  return is_instance(builder, value, classes);
}

Sym exception_matches(Builder& builder, const Syms& values) {
  const Syms classes = values[1]->tag == Tag::Tuple ? values[1]->parts : Syms{values[1]};
  uint64_t mask = 0;
  for (const Sym each : classes) {
    const auto type = each->tag == Tag::Name ? python::exception_named(each->name) : std::nullopt;
    if (!type) builder.unsupported("catches " + describe(builder, each));
    mask |= python::subclasses_of(*type);
  }
  return call_entry(builder, "native.is_among", {values[0], builder.integer(static_cast<int64_t>(mask))});
}

Sym type_of(Builder& builder, const Syms& values) {
  return builder.make({.tag = Tag::TypeOf, .parts = {materialise(builder, values[0])}});
}

Sym is_callable(Builder& builder, const Syms& values) {
  const Sym value = values[0];
  if (!builder.kinds_of(value).empty()) return builder.boolean(false);
  if (value->tag == Tag::Choice)
    return for_each_option(builder, value, [&](Sym option) { return is_callable(builder, {option}); });
  if (is_function(builder, value)) return builder.boolean(true);
  builder.unsupported("uses " + describe(builder, value));
}

Sym get_attribute(Builder& builder, const Syms& values) {
  const std::optional<python::Value> name = builder.constant_of(values[1]);
  if (!name || !name->is(Kind::Str)) return call_entry(builder, "native.field", values);
  return attribute(builder, values[0], python::Str::from(*name).text);
}

// Whether a function's result is a constant that no variable of the UDF can change later.
Sym returns_constant(Builder& builder, const Syms& values) {
  const Sym function = values[0];
  const bool is_closed = function->tag != Tag::Closure || function->parts[0]->parts.empty();
  return builder.boolean(function->tag != Tag::Method && function->tag != Tag::Partial && is_closed &&
                         builder.constant_of(values[1]).has_value());
}

constexpr auto intrinsics = std::to_array<IntrinsicEntry>({
    {"isinstance", 2, 2, lower_isinstance},
    {"type", 1, 1, type_of},
    {"callable", 1, 1, is_callable},
    {"getattr", 2, 2, get_attribute},
    {"native.returns_constant", 2, 2, returns_constant},
    {"native.exception_matches", 2, 2, exception_matches},
});

}  // namespace

std::span<const IntrinsicEntry> class_intrinsics() { return intrinsics; }

bool is_function(Builder& builder, Sym symbol) {
  if (symbol->tag == Tag::Name)
    return !python::library().functions(symbol->name).empty() || model_of(builder, symbol->name) != nullptr;
  return symbol->tag == Tag::Static ? symbol->object->type == Object::Type::Function
                                    : symbol->tag >= Tag::Closure && symbol->tag <= Tag::Method;
}

KindSet kinds_of_class(std::string_view name, bool with_subclasses) {
  KindSet kinds;
  for (int i = 0; i < python::python_kind_count; ++i) {
    const python::KindHooks& hooks = python::hooks_of(static_cast<Kind>(i));
    if (hooks.name == name || (with_subclasses && hooks.base && python::hooks_of(*hooks.base).name == name)) {
      kinds = kinds | static_cast<Kind>(i);
    }
  }
  return kinds;
}

Sym same_class(Builder& builder, Sym a, Sym b) {
  if (a->tag == Tag::Name && b->tag == Tag::Name && a->object != nullptr && b->object != nullptr)
    return builder.boolean(a->object == b->object);
  if (a->tag != Tag::TypeOf) std::swap(a, b);
  if (a->tag != Tag::TypeOf) return nullptr;
  const Sym value = a->parts[0];
  const bool is_of_one_kind = b->tag == Tag::TypeOf && builder.kinds_of(b->parts[0]).count() == 1;
  const KindSet kinds = is_of_one_kind        ? builder.kinds_of(b->parts[0]) - python::container_kinds
                        : b->tag == Tag::Name ? kinds_of_class(b->name, false)
                                              : KindSet();
  if (kinds.empty() || kinds == Kind::Exception) builder.unsupported("compares a class with " + describe(builder, b));
  const Sym is_kind = is_of(builder, value, kinds);
  if (!kinds.overlaps(Kind::Tuple | Kind::Dict | Kind::Set)) return is_kind;
  return builder.choose(
      is_kind, [&] { return call_entry(builder, "native.is_plain", {value}); }, [&] { return builder.boolean(false); });
}

}  // namespace firesteel::compiler
