// Making variants, and reading them.

#include "functions/library/variants.h"

#include <fmt/core.h>

#include <charconv>

#include "common/names.h"
#include "formats/rows.h"
#include "formats/scalars.h"
#include "functions/library/aggregates.h"
#include "functions/prepared.h"
#include "functions/value_text.h"
#include "runtime/text/java_order.h"
#include "runtime/variant/json.h"
#include "sql/parser.h"

namespace firesteel::functions {
namespace {

using runtime::Variant;
using runtime::VariantShape;

ExprPtr parse_json(Call& call) {
  const bool fails = call.name() == "parse_json";
  const auto parse = [fails](const Row& row) {
    const std::optional<runtime::VariantTree> tree = runtime::variant_from_json(row[0].text());
    try {
      if (!tree) throw formats::malformed_record(row[0].text(), "It is not valid JSON.");
      row.result.set_text(tree->cell());
    } catch (const Error& error) {
      if (!fails) return row.result.set_null();
      throw tree ? formats::malformed_record(row[0].text(), error.what()) : error;
    }
  };
  return call.dynamic({call.as(0, TypeId::String)}, TypeId::Variant, parse, fails ? MayFail : Nullable);
}

ExprPtr to_variant_object(Call& call) {
  if (!call.type(0).is_nested() || !fits_variant(call.type(0), true)) {
    throw call.mismatch("CAST_WITHOUT_SUGGESTION",
                        fmt::format(R"(cannot cast {} to "VARIANT".)", quoted_type(call.type(0))));
  }
  return call.native({call[0]}, TypeId::Variant, variant_cast(call.type(0), TypeId::Variant, EvalMode::Ansi, {}),
                     MayFail);
}

ExprPtr is_variant_null(Call& call) {
  const auto test = [](const Row& row) { row.result.set(!row[0].is_null() && Variant(row[0].text()).is_null()); };
  return call.dynamic({call.as(0, TypeId::Variant)}, TypeId::Boolean, test, SeesNulls | NeverNull);
}

// One that is not is refused on its way in.
ExprPtr is_valid_variant(Call& call) {
  return call.dynamic({call.as(0, TypeId::Variant)}, TypeId::Boolean, [](const Row& row) { row.result.set(true); });
}

std::optional<Variant> follow(Variant variant, const VariantPath& path) {
  for (const VariantStep& step : path) {
    const auto* key = std::get_if<std::string>(&step);
    if (variant.shape() != (key != nullptr ? VariantShape::Object : VariantShape::Array)) return std::nullopt;
    if (key == nullptr && std::get<size_t>(step) >= variant.size()) return std::nullopt;
    const std::optional<Variant> inner = key != nullptr ? variant.find(*key) : variant.item(std::get<size_t>(step));
    if (!inner) return std::nullopt;
    variant = *inner;
  }
  return variant;
}

ExprPtr variant_get(Call& call) {
  call.show_as(call.name(), 2);
  const Value name = call.size() > 2 ? call.constant(2, TypeId::String) : Value{std::string("variant")};
  if (name.is_null()) throw call.mismatch("UNEXPECTED_NULL", "The type must not be null.");
  const DataType type = sql::parse_schema(name.text()).as_nullable();
  if (!fits_variant(type, true))
    throw call.mismatch("CAST_WITHOUT_SUGGESTION", fmt::format(R"(cannot cast "VARIANT" to {}.)", quoted_type(type)));
  const ExprPtr path = call.as(1, TypeId::String);
  const Prepared<VariantPath> paths(path, [function = call.name()](std::string_view text) {
    if (std::optional<VariantPath> steps = parse_variant_path(text)) return *std::move(steps);
    throw Error(ErrorKind::Runtime, "INVALID_VARIANT_GET_PATH",
                fmt::format("The path `{}` is not a valid variant extraction path in ``{}``.", text, function));
  });
  const bool fails = !call.name().starts_with("try_");
  const auto get = [paths, type, fails, zone = call.zone()](const Batch& batch, ColumnWriter& result) {
    VariantReader reader(zone, fails);
    const auto get_one = [&](const Row& row) {
      const std::optional<Variant> found = follow(Variant(row[0].text()), paths(row[1].text()));
      found ? reader.read(*found, type, row.result, row.arena) : row.result.set_null();
    };
    vectorize(get_one, false)(batch, result);
  };
  return call.native({call.as(0, TypeId::Variant), path}, type, get, Nullable | MayFail);
}

// The types of variants, in which an object is a struct with its fields in order. They may nest deeper than a DataType.
struct Schema {
  Schema() = default;
  explicit Schema(const Variant& variant) : shape(variant.shape()) {
    if (shape == VariantShape::Scalar) scalar = variant.scalar().type;
    if (shape == VariantShape::Array) parts[""];
    for (size_t i = 0; shape != VariantShape::Scalar && i < variant.size(); ++i)
      parts[std::string(shape == VariantShape::Object ? variant.key(i) : "")].merge(Schema(variant.item(i)));
  }

  bool is_void() const { return shape == VariantShape::Scalar && scalar.is(TypeId::Null); }

  void merge(Schema other) {
    if (other.is_void()) return;
    if (is_void()) return void(*this = std::move(other));
    for (auto& [name, part] : other.parts) parts[name].merge(std::move(part));
    scalar = shape != other.shape ? TypeId::Variant : merged(scalar, other.scalar);
    if (scalar.is(TypeId::Variant)) shape = VariantShape::Scalar;
  }

  static DataType merged(const DataType& a, const DataType& b) {
    if (a == b) return a;
    if (is_datetime(a) && is_datetime(b)) return a.is(TypeId::Date) ? b : b.is(TypeId::Date) ? a : TypeId::Timestamp;
    if (!a.is_numeric() || !b.is_numeric()) return TypeId::Variant;
    if (!a.is(TypeId::Float) && !b.is(TypeId::Float)) return formats::wider_number(a, b);
    return a.is(TypeId::Long) || b.is(TypeId::Long) ? TypeId::Float : TypeId::Double;
  }

  std::string text() const {
    if (shape == VariantShape::Scalar) return scalar.sql();
    if (shape == VariantShape::Array) return fmt::format("ARRAY<{}>", parts.at("").text());
    std::string fields;
    for (const auto& [name, part] : parts)
      fields += fmt::format("{}{}: {}", fields.empty() ? "" : ", ", quoted_name_if_needed(name), part.text());
    return fmt::format("OBJECT<{}>", fields);
  }

  struct InJavaOrder {
    bool operator()(std::string_view a, std::string_view b) const { return runtime::precedes_in_java(a, b); }
  };

  VariantShape shape = VariantShape::Scalar;
  DataType scalar;
  std::map<std::string, Schema, InJavaOrder> parts;
};

ExprPtr schema_of_variant(Call& call) {
  return call.dynamic({call.as(0, TypeId::Variant)}, TypeId::String,
                      [](const Row& row) { row.result.set_text(Schema(Variant(row[0].text())).text()); });
}

// A variant of the same type, which many others share.
void blank(runtime::VariantTree& tree, const Variant& variant) {
  for (size_t i = 0; i < tree.items.size(); ++i) blank(tree.items[i], variant.item(i));
  if (tree.shape != VariantShape::Scalar || tree.is_null()) return;
  const auto [type, value] = variant.scalar();
  if (type.is(TypeId::Decimal)) return void(tree = {type, {runtime::powers_of_ten<Int128>[type.precision()] - 1}});
  tree = {type, std::visit([]<class Content>(const Content&) { return Value{Content{}}; }, value.content)};
}

ExprPtr schema_of_variant_agg(Call& call) {
  const ExprPtr samples = call.dynamic({call.as(0, TypeId::Variant)}, TypeId::Binary, [](const Row& row) {
    const Variant variant(row[0].text());
    runtime::VariantTree tree(variant);
    blank(tree, variant);
    row.result.set_text(tree.cell());
  });
  return call.dynamic({gather_distinct(call, samples)}, TypeId::String, [](const Row& row) {
    Schema all;
    for (const Ref sample : row[0].elements()) all.merge(Schema(Variant(sample.text())));
    row.result.set_text(all.text());
  });
}

ExprPtr variant_explode(Call& call) {
  const DataType item =
      DataType::structure({{"pos", TypeId::Int, false}, {"key", TypeId::String}, {"value", TypeId::Variant, false}});
  const ExprPtr items = call.dynamic({call.as(0, TypeId::Variant)}, DataType::array(item, false), [](const Row& row) {
    const Variant variant(row[0].text());
    const size_t count = variant.shape() == VariantShape::Scalar ? 0 : variant.size();
    Slot next = row.result.make_list(count);
    for (size_t i = 0; i < count; ++i, next++) {
      next.field(0).set(static_cast<int32_t>(i));
      variant.shape() == VariantShape::Object ? next.field(1).set_text(variant.key(i)) : next.field(1).set_null();
      next.field(2).set_text(variant.item(i).cell());
    }
  });
  return call.invoke(call.name().ends_with("_outer") ? "inline_outer" : "inline", {items});
}

constexpr Function functions[] = {
    {"parse_json", 1, 1, parse_json},
    {"try_parse_json", 1, 1, parse_json},
    {"to_variant_object", 1, 1, to_variant_object},
    {"is_variant_null", 1, 1, is_variant_null},
    {"is_valid_variant", 1, 1, is_valid_variant},
    {"variant_get", 2, 3, variant_get},
    {"try_variant_get", 2, 3, variant_get},
    {"schema_of_variant", 1, 1, schema_of_variant},
    {"schema_of_variant_agg", 1, 1, schema_of_variant_agg, Aggregate},
    {"variant_explode, variant_explode_outer", 1, 1, variant_explode},
};

}  // namespace

std::optional<VariantPath> parse_variant_path(std::string_view text) {
  if (!text.starts_with('$')) return std::nullopt;
  VariantPath path;
  for (text.remove_prefix(1); !text.empty();) {
    size_t size = 0;
    if (text.starts_with('.')) {
      size = std::min(text.find_first_of(".[", 1), text.size());
      if (size == 1) return std::nullopt;
      path.emplace_back(std::string(text.substr(1, size - 1)));
    } else if (text.starts_with("['") || text.starts_with("[\"")) {
      const size_t quote = text.find(text[1], 2);
      if (quote == std::string_view::npos || !text.substr(quote + 1).starts_with(']')) return std::nullopt;
      path.emplace_back(std::string(text.substr(2, quote - 2)));
      size = quote + 2;
    } else {
      uint32_t index = 0;
      const auto [end, error] = std::from_chars(text.begin() + 1, text.end(), index);
      if (text[0] != '[' || error != std::errc() || end == text.end() || *end != ']') return std::nullopt;
      path.emplace_back(size_t{index});
      size = end + 1 - text.begin();
    }
    text.remove_prefix(size);
  }
  return path;
}

const Family variant_family{"Variants", functions};

}  // namespace firesteel::functions
