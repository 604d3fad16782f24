// What a container is known to hold, so that reading an item needs no test of its kind. Lists and dicts may change, so
// this is a wager: if one then gets an item that was not reckoned with, the UDF is compiled again without it.

#include <algorithm>
#include <array>

#include "compiler/lowering.h"
#include "runtime/python/containers.h"

namespace firesteel::compiler {
namespace {

using python::ColumnType;
using python::Entry;
using python::Value;

constexpr KindSet growing_kinds = Kind::List | Kind::Dict;

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

// Nothing enforces that a nested field is not null.
KindSet kinds_of_cells(const ColumnType& type) { return type.kind | Kind::None; }

Contents contents_of_column(const ColumnType& type) {
  if (type.kind == Kind::Tuple) return {.record = &type};
  const ColumnType& item = *type.children.back();
  return {.kinds = kinds_of_cells(item), .item_type = item.type.is_nested() ? &item : nullptr};
}

Contents contents_of_constant(Value value) {
  KindSet kinds;
  if (value.is(python::Sequence::kinds)) {
    for (const Value item : python::items_of(value)) kinds = kinds | item.kind();
  } else if (value.is(Kind::Dict) && value.as<python::Dict>().type == python::Dict::Class::Dict) {
    for (const python::Dict::Entry& entry : value.as<python::Dict>().entries()) kinds = kinds | entry.value.kind();
  }
  return {.kinds = kinds};
}

// What `container` holds from now on.
Contents rely_on(Builder& builder, Sym container) {
  const std::optional<Value> constant = builder.constant_of(container);
  if (constant && !builder.contents().contains(container->number))
    builder.contents()[container->number] = contents_of_constant(*constant);
  const auto found = builder.contents().find(container->number);
  if (found == builder.contents().end() || found->second.kinds.empty()) return {};
  const KindSet growing = constant ? KindSet() : builder.kinds_of(container) & growing_kinds;
  Wagers& wagers = builder.compilation().wagers;
  if (growing.empty() || found->second.kinds == KindSet::any()) return found->second;
  if (!wagers.are_allowed) return {};
  wagers.made_on = wagers.made_on | growing;
  found->second.is_relied_on = true;
  return found->second;
}

bool is_sequence(Builder& builder, Sym value) { return builder.kinds_of(value).within(python::Sequence::kinds); }

bool takes_item(Builder& builder, const Entry& entry, const Syms& arguments) {
  if (is_among(entry.name, {"operator.getitem", "dict.get"}) && builder.kinds_of(arguments[0]) == Kind::Dict)
    return true;
  return is_among(entry.name, {"native.item_at", "native.tuple_item", "operator.getitem", "list.pop"}) &&
         is_sequence(builder, arguments[0]);
}

const ColumnType* record_of(Builder& builder, Sym value) {
  const auto found = builder.contents().find(value->number);
  return found != builder.contents().end() ? found->second.record : nullptr;
}

const ColumnType* field_taken(Builder& builder, const Entry& entry, const Syms& arguments) {
  if (entry.name != "native.tuple_item" && entry.name != "operator.getitem") return nullptr;
  const ColumnType* record = record_of(builder, arguments[0]);
  const std::optional<int64_t> index = record != nullptr ? builder.integer_of(arguments[1]) : std::nullopt;
  return index && *index >= 0 && *index < std::ssize(record->children) ? record->children[*index].get() : nullptr;
}

KindSet kinds_of_each(Builder& builder, const Syms& values, size_t first, size_t end, size_t step) {
  KindSet kinds;
  for (size_t i = first; i < end; i += step) kinds = kinds | builder.kinds_of(values[i]);
  return kinds;
}

Contents contents_of_new(Builder& builder, const Entry& entry, const Syms& arguments) {
  const std::string_view name = entry.name;
  const size_t count = arguments.size();
  if (is_among(name, {"str.split", "str.rsplit", "str.splitlines", "str.partition", "str.rpartition"}))
    return {Kind::Str};
  if (name == "re.Pattern.findall") return {Kind::Str | Kind::Tuple};
  if (name == "re.Pattern.split") return {Kind::Str | Kind::None};
  if (name == "re.Match.groups") return {builder.kinds_of(arguments[1]) | Kind::Str};
  if (name == "native.list" || (name == "list" && count == 0)) return {kinds_of_each(builder, arguments, 0, count, 1)};
  if (name == "native.dict") return {kinds_of_each(builder, arguments, 1, count, 2)};
  if (name == "native.dict_with_keys") return {kinds_of_each(builder, arguments, 0, count - 1, 1)};
  const bool copies = is_among(name, {"list", "tuple", "list.copy", "native.slice", "native.unpack"}) && count > 0;
  if (!copies || !is_sequence(builder, arguments[0])) return {};
  const Contents copied = rely_on(builder, arguments[0]);
  return {.kinds = copied.kinds, .item_type = copied.item_type};
}

KindSet kinds_added(Builder& builder, const Entry& entry, const Syms& arguments) {
  if (is_among(entry.name, {"native.sort_by", "list.reverse", "list.pop", "list.remove", "list.clear", "dict.pop",
                            "operator.delitem", "native.delete_slice"})) {
    return {};
  }
  if (is_among(entry.name, {"list.append", "list.insert", "operator.setitem", "dict.setdefault"}))
    return builder.kinds_of(arguments.back());
  const bool merges =
      entry.name == "native.merge_dict" || (entry.name == "list.extend" && is_sequence(builder, arguments[1]));
  return merges ? rely_on(builder, arguments[1]).kinds : KindSet::any();
}

}  // namespace

void note_argument(Builder& builder, Sym value, const ColumnType& type) {
  if (!type.type.is_nested()) return;
  (builder.contents()[value->number] = contents_of_column(type)).has_one_name = true;
}

Sym field_by_name(Builder& builder, const Entry& entry, const Syms& arguments) {
  if (entry.name != "native.field" && entry.name != "operator.getitem") return nullptr;
  const ColumnType* record = record_of(builder, arguments[0]);
  const std::optional<Value> name = builder.constant_of(arguments[1]);
  if (record == nullptr || builder.kinds_of(arguments[0]) != Kind::Tuple || !name || !name->is(Kind::Str))
    return nullptr;
  const auto found = std::ranges::find(record->field_names, python::Str::from(*name).text);
  if (found == record->field_names.end() || (entry.name == "native.field" && python::is_tuples_own(*found)))
    return nullptr;
  return call_entry(builder, "native.tuple_item", {arguments[0], builder.integer(found - record->field_names.begin())});
}

KindSet kinds_of_result(Builder& builder, const Entry& entry, const Syms& arguments) {
  if (const ColumnType* field = field_taken(builder, entry, arguments))
    return kinds_of_cells(*field) & entry.result.kinds;
  if (entry.result.kinds != KindSet::any() || !takes_item(builder, entry, arguments)) return entry.result.kinds;
  return rely_on(builder, arguments[0]).kinds | (entry.name == "dict.get" ? builder.kinds_of(arguments[2]) : KindSet());
}

void note_result(Builder& builder, const Entry& entry, const Syms& arguments, Sym result) {
  if (result->tag != Tag::Runtime || !builder.kinds_of(result).overlaps(growing_kinds | Kind::Tuple)) return;
  const ColumnType* type = field_taken(builder, entry, arguments);
  if (type == nullptr && entry.name != "dict.get" && takes_item(builder, entry, arguments))
    type = rely_on(builder, arguments[0]).item_type;
  if (type != nullptr) {
    builder.contents()[result->number] = contents_of_column(*type);
  } else if (entry.result.is_new) {
    const Contents contents = contents_of_new(builder, entry, arguments);
    (builder.contents()[result->number] = contents).has_one_name = true;
  }
}

void note_growth(Builder& builder, const Entry& entry, const Syms& arguments) {
  const KindSet changed =
      entry.is_mutator ? builder.kinds_of(arguments[0]) & entry.parameters[0].type.kinds : KindSet();
  const KindSet added = changed.overlaps(growing_kinds) ? kinds_added(builder, entry, arguments) : KindSet();
  if (added.empty()) return;
  Wagers& wagers = builder.compilation().wagers;
  const auto found = builder.contents().find(arguments[0]->number);
  if (found == builder.contents().end() || !found->second.has_one_name) {
    wagers.grown_unseen = wagers.grown_unseen | changed;
    return;
  }
  Contents& contents = found->second;
  wagers.is_one_lost |= contents.is_relied_on && (!added.within(contents.kinds) || contents.item_type != nullptr);
  contents.kinds = contents.kinds | added;
  contents.item_type = nullptr;
}

}  // namespace firesteel::compiler
