#include "functions/variant_casts.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/owned_column.h"
#include "functions/value_text.h"
#include "runtime/variant/json.h"

namespace firesteel::functions {

using runtime::Variant;
using runtime::VariantShape;
using runtime::VariantTree;

bool fits_variant(const DataType& type, bool with_objects) {
  if (!type.is_nested()) return type.id() <= TypeId::TimestampNtz;
  if (!type.is(TypeId::Array) && !with_objects) return false;
  if (type.is(TypeId::Map) && !type.key().type.is(TypeId::String)) return false;
  return std::ranges::all_of(type.fields(), [&](const Field& field) { return fits_variant(field.type, with_objects); });
}

VariantTree variant_of(const DataType& type, Ref value) {
  if (value.is_null()) return {};
  if (type.is(TypeId::Variant)) return VariantTree(Variant(value.text()));
  if (!type.is_nested()) return {type, read_value(type, *value.column, value.row)};
  VariantTree tree(type.is(TypeId::Array) ? VariantShape::Array : VariantShape::Object);
  if (type.is(TypeId::Struct)) {
    for (const Field& field : type.fields()) {
      tree.items.push_back(variant_of(field.type, value.field(tree.keys.size())));
      tree.keys.push_back(field.name);
    }
    return tree;
  }
  for (const Ref item : value.elements()) {
    if (type.is(TypeId::Map)) tree.keys.emplace_back(item.field(0).text());
    tree.items.push_back(type.is(TypeId::Map) ? variant_of(type.value().type, item.field(1))
                                              : variant_of(type.element().type, item));
  }
  return tree;
}

void VariantReader::read(const Variant& variant, const DataType& type, Slot result, Arena& arena) {
  if (type.is(TypeId::Variant)) return result.set_text(variant.cell());
  if (variant.is_null()) return result.set_null();
  const bool is_scalar = variant.shape() == VariantShape::Scalar;
  if (is_scalar ? read_scalar(variant.scalar(), type, result) : read_items(variant, type, result, arena)) return;
  runtime::TextBuilder json(arena);
  runtime::append_variant_json(json, variant, zone_);
  if (!is_scalar && type.is(TypeId::String)) return result.set_text(json.view());
  if (!fails_) return result.set_null();
  throw Error(ErrorKind::Runtime, "INVALID_VARIANT_CAST",
              fmt::format("The variant value `{}` cannot be cast into `{}`. Please use `try_variant_get` instead.",
                          json.view(), quoted_type(type)));
}

bool VariantReader::read_scalar(const runtime::TypedValue& scalar, const DataType& type, Slot result) {
  if (scalar.type.same_shape(type)) return write_value(type, scalar.value, *result.column, result.row), true;
  if (!can_cast(scalar.type, type, EvalMode::Try)) return false;
  plan::VectorFunction& convert = casts_[{scalar.type.simple_string(), &type}];
  if (!convert) convert = cast_routine(scalar.type, type, EvalMode::Try, zone_);
  OwnedColumn given(scalar.type, 1);
  OwnedColumn converted(type, 1);
  write_value(scalar.type, scalar.value, given, 0);
  const ColumnView argument = given.view();
  convert({{&argument, 1}, 1}, converted);
  const ColumnView view = converted.view();
  if (!view.is_null(0)) result.copy(type, {&view, 0});
  return !view.is_null(0);
}

bool VariantReader::read_items(const Variant& variant, const DataType& type, Slot result, Arena& arena) {
  if (!type.is_nested() || type.is(TypeId::Array) != (variant.shape() == VariantShape::Array)) return false;
  if (type.is(TypeId::Struct)) {
    for (size_t i = 0; i < type.fields().size(); ++i) {
      const std::optional<Variant> member = variant.find(type.fields()[i].name);
      member ? read(*member, type.fields()[i].type, result.field(i), arena) : result.field(i).set_null();
    }
    return true;
  }
  const Slot first = result.make_list(variant.size());
  for (size_t i = 0; i < variant.size(); ++i) {
    if (type.is(TypeId::Array)) {
      read(variant.item(i), type.element().type, first + i, arena);
    } else {
      (first + i).field(0).set_text(variant.key(i));
      read(variant.item(i), type.value().type, (first + i).field(1), arena);
    }
  }
  return true;
}

plan::VectorFunction variant_cast(const DataType& from, const DataType& to, EvalMode mode,
                                  const runtime::TimeZone& zone) {
  if (to.is(TypeId::Variant))
    return vectorize([from](const Row& row) { row.result.set_text(variant_of(from, row[0]).cell()); }, false);
  return [=](const Batch& batch, ColumnWriter& result) {
    VariantReader reader(zone, mode != EvalMode::Try);
    vectorize([&](const Row& row) { reader.read(Variant(row[0].text()), to, row.result, row.arena); }, false)(batch,
                                                                                                              result);
  };
}

}  // namespace firesteel::functions
