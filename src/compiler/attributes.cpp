#include <fmt/core.h>

#include <algorithm>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

KindSet receivers_of(python::Overloads overloads) {
  KindSet kinds;
  for (const python::Entry* entry : overloads) kinds = kinds | entry->parameters[0].type.kinds;
  return kinds;
}

// The models of methods called `name`, with the kinds that they are for.
std::vector<std::pair<KindSet, Sym>> method_models(Builder& builder, std::string_view name) {
  std::vector<std::pair<KindSet, Sym>> found;
  for (const auto& [qualified, operand] : builder.compilation().snapshot.models) {
    const size_t dot = qualified.rfind('.');
    if (dot == std::string_view::npos || qualified.substr(dot + 1) != name) continue;
    const KindSet kinds = kinds_of_class(qualified.substr(0, dot), false);
    if (const Sym model = kinds.empty() ? nullptr : model_of(builder, qualified)) found.emplace_back(kinds, model);
  }
  return found;
}

KindSet kinds_with_method(Builder& builder, std::string_view name) {
  KindSet kinds = receivers_of(python::library().methods(name));
  for (const auto& [modelled, model] : method_models(builder, name)) kinds = kinds | modelled;
  return kinds;
}

// Raises for None, and exits for another kind that is not among `kinds`.
void require_member(Builder& builder, Sym owner, std::string_view name, KindSet kinds) {
  if (!name.starts_with("__")) {
    builder.divert(builder.is(owner, Kind::None), true,
                   [&] { call_entry(builder, "native.missing_attribute", {owner, builder.text(name)}); });
  }
  if (!builder.kinds_of(owner).overlaps(kinds)) {
    builder.unsupported(fmt::format("uses .{} of {}, which has no native version", name, describe(builder, owner)));
  }
  builder.guard(owner, kinds);
}

Sym bound_to(Builder& builder, Sym member, Sym owner) {
  const bool is_static = member->tag == Tag::Static;
  if (is_static && member->object->type == Object::Type::Property) {
    return call(builder, symbol_of(builder, member->object->items[0]), {{owner}});
  }
  return owner->tag == Tag::Tuple ? builder.make({.tag = Tag::Partial, .parts = {member, owner}}) : member;
}

Sym structural_attribute(Builder& builder, Sym owner, std::string_view name) {
  if (const Sym found = static_attribute(builder, owner, name)) return found;
  Compilation& compilation = builder.compilation();
  if (owner->tag == Tag::Name && name == "__name__")
    return builder.text(owner->name.substr(owner->name.rfind('.') + 1));
  if (owner->tag == Tag::TypeOf && name == "__name__") return call_entry(builder, "native.class_name", owner->parts);
  if (owner->tag == Tag::Name) {
    return builder.make(
        {.tag = Tag::Name, .name = compilation.texts.emplace_back(fmt::format("{}.{}", owner->name, name))});
  }
  if (owner->tag == Tag::Unusable) builder.unsupported("uses " + describe(builder, owner));
  if (builder.kinds_of(owner).empty()) {
    const bool is_record = owner->tag == Tag::Tuple && owner->object != nullptr;
    const std::string what = is_record ? fmt::format("a {}", owner->object->name) : describe(builder, owner);
    builder.unsupported(fmt::format("uses .{} of {}, which has no native version", name, what));
  }
  return nullptr;
}

}  // namespace

Sym static_attribute(Builder& builder, Sym owner, std::string_view name) {
  const Object* object = owner->object;
  if (object == nullptr || (owner->tag != Tag::Static && owner->tag != Tag::Name && owner->tag != Tag::Tuple))
    return nullptr;
  const auto field = std::ranges::find(object->fields, name);
  if (owner->tag == Tag::Tuple && field != object->fields.end()) return owner->parts[field - object->fields.begin()];
  const auto found = object->attributes.find(name);
  return found != object->attributes.end() ? bound_to(builder, symbol_of(builder, found->second), owner) : nullptr;
}

Sym attribute(Builder& builder, Sym owner, std::string_view name) {
  if (owner->tag != Tag::Runtime) {
    if (const Sym found = structural_attribute(builder, owner, name)) return found;
    owner = materialise(builder, owner);
  }
  const python::Overloads entries = python::library().attributes(name);
  const KindSet kinds = builder.kinds_of(owner);
  const bool may_be_field = kinds.overlaps(Kind::Tuple) && builder.compilation().field_names.contains(name);
  if (!may_be_field && !kinds.overlaps(receivers_of(entries)) && kinds.overlaps(kinds_with_method(builder, name))) {
    return method(builder, owner, name);
  }
  require_member(builder, owner, name, receivers_of(entries) | Kind::Tuple);
  return builder.choose(
      builder.is(owner, Kind::Tuple), [&] { return call_entry(builder, "native.field", {owner, builder.text(name)}); },
      [&] { return call_overloads(builder, name, entries, {{owner}}); });
}

Sym method(Builder& builder, Sym owner, std::string_view name) {
  if (owner->tag != Tag::Runtime) {
    if (const Sym found = structural_attribute(builder, owner, name)) return found;
    owner = materialise(builder, owner);
  }
  require_member(builder, owner, name, kinds_with_method(builder, name));
  return builder.make({.tag = Tag::Method, .name = name, .parts = {owner}});
}

Sym call_method(Builder& builder, Sym receiver, std::string_view name, Arguments arguments) {
  arguments.values.insert(arguments.values.begin(), receiver);
  Label done;
  Builder::follow([&] {
    for (const auto& [kinds, model] : method_models(builder, name)) {
      // Callables are left out: with one, the rest of the UDF's own code would go unseen.
      const bool is_unlikely =
          !builder.kinds_of(receiver).within(kinds) &&
          std::ranges::none_of(arguments.values, [&](Sym each) { return builder.kinds_of(each).empty(); });
      const Scoped unlikely(builder.compilation().place.is_unlikely, is_unlikely);
      builder.divert(builder.is(receiver, kinds), true,
                     [&, callee = model] { call_to(builder, callee, arguments, done); });
    }
    const python::Overloads entries = python::library().methods(name);
    const auto is_possible = [&](const python::Entry* entry) {
      return entry->parameters[0].type.kinds.overlaps(builder.kinds_of(receiver));
    };
    const auto first = std::ranges::find_if(entries, is_possible);
    builder.leave_for(done,
                      {call_overloads(builder, first != entries.end() ? (*first)->name : name, entries, arguments)});
  });
  return builder.bind(done)[0];
}

}  // namespace firesteel::compiler
