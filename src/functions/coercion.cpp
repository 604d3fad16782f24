#include "functions/coercion.h"

#include <algorithm>
#include <vector>

#include "functions/cast.h"
#include "runtime/text/ascii.h"

namespace firesteel::functions {
namespace {

using enum TypeId;
constexpr int max_precision = DataType::max_decimal_precision;

int whole_digits(const DataType& decimal) { return decimal.precision() - decimal.scale(); }

DataType wider_decimal(const DataType& a, const DataType& b) {
  const int whole = std::max(whole_digits(a), whole_digits(b));
  const int scale = std::min(std::max(a.scale(), b.scale()), max_precision - whole);
  return DataType::decimal(whole + scale, scale);
}

// `low` comes before `high` in TypeId, or with it.
std::optional<DataType> common_number(const DataType& low, const DataType& high, bool ansi, Widening widening) {
  if (!high.is(Decimal)) return ansi && high.is(Float) ? Double : high;
  if (low.is_integral() && whole_digits(high) >= decimal_for(low).precision()) return high;
  if (widening == Widening::Tightest) return std::nullopt;
  return low.is_floating() ? Double : wider_decimal(decimal_for(low), high);
}

std::optional<DataType> common_with_string(const DataType& other, bool ansi) {
  if (other.is_nested() || other.is(Variant)) return std::nullopt;
  if (!ansi) return other.is(Boolean) || other.is(Binary) ? std::nullopt : std::optional<DataType>(String);
  if (other.is_numeric()) return other.is_integral() ? Long : Double;
  return is_interval(other) ? std::nullopt : std::optional(other);
}

std::optional<DataType> common_nested(const DataType& a, const DataType& b, bool ansi, Widening widening) {
  const auto parts = [](const DataType& type) { return type.is(Map) ? type.element().type.fields() : type.fields(); };
  if (parts(a).size() != parts(b).size()) return std::nullopt;
  std::vector<Field> fields;
  for (size_t i = 0; i < parts(a).size(); ++i) {
    const Field& left = parts(a)[i];
    const Field& right = parts(b)[i];
    const std::optional<DataType> type = common_type(left.type, right.type, ansi, widening);
    if (!type || !runtime::equals_ignoring_ascii_case(left.name, right.name)) return std::nullopt;
    const bool nullable =
        left.nullable || right.nullable || may_cast_to_null(left.type, *type) || may_cast_to_null(right.type, *type);
    fields.push_back({left.name, *type, nullable});
  }
  if (a.is(Struct)) return DataType::structure(std::move(fields));
  if (a.is(Array)) return DataType::array(fields[0].type, fields[0].nullable);
  if (fields[0].nullable) return std::nullopt;
  return DataType::map(fields[0].type, fields[1].type, fields[1].nullable);
}

}  // namespace

DataType decimal_for(const DataType& type) {
  switch (type.id()) {
    case Boolean: return DataType::decimal(1, 0);
    case Byte: return DataType::decimal(3, 0);
    case Short: return DataType::decimal(5, 0);
    case Int: return DataType::decimal(10, 0);
    case Long: return DataType::decimal(20, 0);
    case Float: return DataType::decimal(14, 7);
    case Double: return DataType::decimal(30, 15);
    case Decimal: return type;
    default: return DataType::decimal(38, 18);
  }
}

DataType bounded_decimal(int precision, int scale) {
  return DataType::decimal(std::min(precision, max_precision), std::min(scale, max_precision));
}

std::optional<DataType> common_type(const DataType& a, const DataType& b, bool ansi, Widening widening) {
  if (a == b) return a;
  if (a.id() > b.id()) return common_type(b, a, ansi, widening);
  if (a.is(Null)) return b;
  if (a.is_numeric() && b.is_numeric()) return common_number(a, b, ansi, widening);
  if (is_datetime(a) && is_datetime(b)) return a.is(Date) ? b : a;
  if (a.id() == b.id()) {
    if (a.is_nested()) return common_nested(a, b, ansi, widening);
    return DataType::interval(std::min(a.first_unit(), b.first_unit()), std::max(a.last_unit(), b.last_unit()));
  }
  if (widening != Widening::Strings || (!a.is(String) && !b.is(String))) return std::nullopt;
  return common_with_string(a.is(String) ? b : a, ansi);
}

std::optional<DataType> operator_type(const DataType& a, const DataType& b, bool ansi) {
  if (a.is_nested() && b.is_nested()) return a.same_shape(b) ? a : common_type(a, b, ansi, Widening::Tightest);
  const DataType& other = a.is(String) ? b : a;
  if (ansi || a.is(String) == b.is(String) || other.is(Null) || other.is_nested()) return common_type(a, b, ansi);
  return other.is(Decimal) ? Double : other;
}

bool casts_implicitly(const DataType& from, const DataType& to, bool ansi) {
  if (from.is(Null) || from.same_shape(to)) return true;
  if (from.is(Array) && to.is(Array)) return casts_implicitly(from.element().type, to.element().type, ansi);
  if (from.is_nested() || to.is_nested()) return false;
  if (from.is(String)) return ansi || to.is_numeric() || is_datetime(to) || to.is(Binary);
  return to.is(String) || from.id() == to.id() || (from.is_numeric() && to.is_numeric()) ||
         (is_datetime(from) && is_datetime(to));
}

}  // namespace firesteel::functions
