#include <algorithm>

#include "functions/registry.h"
#include "functions/xpath.h"

namespace firesteel::functions {
namespace {

using Text = std::string_view;

// An empty document or path gives null.
template <class Write>
ExprPtr query(Call& call, const DataType& type, Write write) {
  const ExprPtr xml = call.as(0, TypeId::String);
  const Value path = call.constant(1, TypeId::String);
  if (path.is_null() || path.text().empty()) return plan::literal(type, {});
  return call.dynamic(
      {xml}, type,
      [xpath = XPath(path.text()), write](const Row& row) {
        row[0].text().empty() ? row.result.set_null() : write(xpath, row[0].text(), row.result);
      },
      Nullable | MayFail);
}

ExprPtr xpath_list(Call& call) {
  return query(call, DataType::array(TypeId::String), [](const XPath& path, Text xml, Slot result) {
    const auto values = path.node_values(xml);
    Slot next = result.make_list(values.size());
    for (const auto& value : values) value ? (next++).set_text(*value) : (next++).set_null();
  });
}

ExprPtr xpath_string(Call& call) {
  return query(call, TypeId::String, [](const XPath& path, Text xml, Slot result) { result.set_text(path.text(xml)); });
}

ExprPtr xpath_boolean(Call& call) {
  return query(call, TypeId::Boolean, [](const XPath& path, Text xml, Slot result) { result.set(path.boolean(xml)); });
}

// As Java's casts do, which reach short by way of int.
template <class Number>
Number narrowed(double value) {
  if constexpr (std::is_floating_point_v<Number>) return static_cast<Number>(value);
  const int64_t whole = saturate_to_long(value);
  return static_cast<Number>(sizeof(Number) == 8 ? whole : std::clamp<int64_t>(whole, INT32_MIN, INT32_MAX));
}

template <TypeId type, class Number>
ExprPtr xpath_number(Call& call) {
  return query(call, type,
               [](const XPath& path, Text xml, Slot result) { result.set(narrowed<Number>(path.number(xml))); });
}

constexpr Function functions[] = {
    {"xpath", 2, 2, xpath_list},
    {"xpath_string", 2, 2, xpath_string},
    {"xpath_boolean", 2, 2, xpath_boolean},
    {"xpath_short", 2, 2, xpath_number<TypeId::Short, int16_t>},
    {"xpath_int", 2, 2, xpath_number<TypeId::Int, int32_t>},
    {"xpath_long", 2, 2, xpath_number<TypeId::Long, int64_t>},
    {"xpath_float", 2, 2, xpath_number<TypeId::Float, float>},
    {"xpath_double, xpath_number", 2, 2, xpath_number<TypeId::Double, double>},
};

}  // namespace

const Family xml_family{"XML", functions};

}  // namespace firesteel::functions
