// Functions that give a changed copy of a variant.

#include <fmt/core.h>

#include <algorithm>

#include "functions/library/variants.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

using runtime::Variant;
using runtime::VariantShape;
using runtime::VariantTree;
using Steps = std::span<const VariantStep>;

enum class Edit : uint8_t { Insert, Set, Replace, Append };
enum class Outcome : uint8_t { Done, WrongType, KeyTaken };

VariantPath path_of(std::string_view text, bool may_be_root, std::string_view function) {
  std::optional<VariantPath> path = parse_variant_path(text);
  if (path && (may_be_root || !path->empty())) return *std::move(path);
  throw Error(ErrorKind::Runtime, "INVALID_VARIANT_PATH",
              fmt::format("The path `{}` is not a valid variant path in `{}`.", text, function));
}

VariantShape shape_for(const VariantStep& step) {
  return step.index() == 0 ? VariantShape::Object : VariantShape::Array;
}

// Past the items if there is no such one.
size_t position_in(const VariantTree& tree, const VariantStep& step) {
  if (step.index() == 1) return std::get<size_t>(step);
  return std::ranges::find(tree.keys, std::get<std::string>(step)) - tree.keys.begin();
}

void erase_item(VariantTree& tree, size_t position) {
  tree.items.erase(tree.items.begin() + static_cast<ptrdiff_t>(position));
  if (tree.shape == VariantShape::Object) tree.keys.erase(tree.keys.begin() + static_cast<ptrdiff_t>(position));
}

void remove(VariantTree& tree, Steps path) {
  const size_t position = position_in(tree, path[0]);
  if (tree.shape != shape_for(path[0]) || position >= tree.items.size()) return;
  path.size() == 1 ? erase_item(tree, position) : remove(tree.items[position], path.subspan(1));
}

Outcome change(VariantTree& tree, Steps path, Edit edit, VariantTree value) {
  if (path.empty() && edit != Edit::Append) return tree = std::move(value), Outcome::Done;
  if (tree.shape != (path.empty() ? VariantShape::Array : shape_for(path[0]))) return Outcome::WrongType;
  if (path.empty()) return tree.items.push_back(std::move(value)), Outcome::Done;
  const size_t position = position_in(tree, path[0]);
  if (position >= tree.items.size()) {
    if (edit == Edit::Replace || edit == Edit::Append) return Outcome::Done;
    constexpr size_t most_padding = 1'000'000;
    constexpr size_t most_steps = 1000;
    if (position - tree.items.size() > most_padding || path.size() > most_steps) {
      throw Error(
          ErrorKind::Runtime, "FIRESTEEL_LIMIT",
          fmt::format("A path may add {} levels to a variant, and {} nulls to an array.", most_steps, most_padding));
    }
    if (tree.shape == VariantShape::Object) tree.keys.push_back(std::get<std::string>(path[0]));
    tree.items.resize(position + 1);
    if (path.size() > 1) tree.items[position].shape = shape_for(path[1]);
  } else if (edit == Edit::Insert && path.size() == 1) {
    if (tree.shape == VariantShape::Object) return Outcome::KeyTaken;
    tree.items.emplace(tree.items.begin() + static_cast<ptrdiff_t>(position));
  }
  return change(tree.items[position], path.subspan(1), edit, std::move(value));
}

template <Edit kind>
ExprPtr edit_variant(Call& call) {
  if (kind == Edit::Set) call.set_default(3, boolean_literal(true));
  const Value creates = kind == Edit::Set ? call.constant(3, TypeId::Boolean) : Value{true};
  if (!fits_variant(call.type(2), false))
    throw call.mismatch("CAST_WITHOUT_SUGGESTION",
                        fmt::format(R"(cannot cast {} to "VARIANT".)", quoted_type(call.type(2))));
  if (creates.is_null()) return plan::literal(TypeId::Variant, {});
  const bool fails = !call.name().starts_with("try_");
  const auto edit = [fails, how = creates.boolean() ? kind : Edit::Replace, type = call.type(2),
                     name = call.name()](const Row& row) {
    VariantTree tree{Variant(row[0].text())};
    const Outcome outcome =
        change(tree, path_of(row[1].text(), how == Edit::Append, name), how, variant_of(type, row[2]));
    if (outcome == Outcome::Done) return row.result.set_text(tree.cell());
    if (!fails) return row.result.set_null();
    const bool is_taken = outcome == Outcome::KeyTaken;
    throw Error(ErrorKind::Runtime, is_taken ? "VARIANT_DUPLICATE_KEY" : "VARIANT_PATH_TYPE_MISMATCH",
                fmt::format("The path `{}` in `{}` {}.", row[1].text(), name,
                            is_taken ? "names a key that exists" : "meets a value of another type"));
  };
  return call.dynamic({call.as(0, TypeId::Variant), call.as(1, TypeId::String), call[2]}, TypeId::Variant, edit,
                      MayFail | (fails ? 0 : Nullable));
}

ExprPtr variant_delete(Call& call) {
  Exprs arguments = call.all_as(TypeId::String, 1);
  arguments.insert(arguments.begin(), call.as(0, TypeId::Variant));
  const auto edit = [](const Row& row) {
    if (row[0].is_null()) return row.result.set_null();
    VariantTree tree{Variant(row[0].text())};
    for (size_t i = 1; i < row.size(); ++i) {
      if (!row[i].is_null()) remove(tree, path_of(row[i].text(), false, "variant_delete"));
    }
    row.result.set_text(tree.cell());
  };
  return call.dynamic(arguments, TypeId::Variant, edit,
                      SeesNulls | MayFail | (arguments[0]->nullable ? Nullable : NeverNull));
}

VariantTree without_nulls(VariantTree tree, bool in_arrays) {
  std::vector<std::string> keys = std::exchange(tree.keys, {});
  std::vector<VariantTree> items = std::exchange(tree.items, {});
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].is_null() && (in_arrays || !keys.empty())) continue;
    if (!keys.empty()) tree.keys.push_back(std::move(keys[i]));
    tree.items.push_back(without_nulls(std::move(items[i]), in_arrays));
  }
  return tree;
}

ExprPtr variant_strip_nulls(Call& call) {
  call.set_default(1, boolean_literal(true));
  return call.dynamic({call.as(0, TypeId::Variant), call.as(1, TypeId::Boolean)}, TypeId::Variant, [](const Row& row) {
    row.result.set_text(without_nulls(VariantTree(Variant(row[0].text())), row[1].as<bool>()).cell());
  });
}

constexpr Function functions[] = {
    {"variant_insert", 3, 3, edit_variant<Edit::Insert>},
    {"try_variant_insert", 3, 3, edit_variant<Edit::Insert>},
    {"variant_set", 3, 4, edit_variant<Edit::Set>},
    {"try_variant_set", 3, 4, edit_variant<Edit::Set>},
    {"variant_array_append", 3, 3, edit_variant<Edit::Append>},
    {"try_variant_array_append", 3, 3, edit_variant<Edit::Append>},
    {"variant_delete", 2, any_number, variant_delete},
    {"variant_strip_nulls", 1, 2, variant_strip_nulls},
};

}  // namespace

const Family variant_edit_family{"Changing variants", functions};

}  // namespace firesteel::functions
