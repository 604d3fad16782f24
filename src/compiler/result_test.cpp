#include "compiler/result_test.h"

#include <cmath>
#include <compare>

#include "runtime/python/datetime/objects.h"

namespace firesteel::compiler {
namespace {

using python::Kind;
using Op = ResultTest::Op;

// A null is neither.
struct Outcomes {
  bool may_be_true = true;
  bool may_be_false = true;
};

std::weak_ordering sql_order(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
  return a == b ? std::weak_ordering::equivalent : a < b ? std::weak_ordering::less : std::weak_ordering::greater;
}

std::optional<std::weak_ordering> order_of(python::Value cell, const DataType& type, const Value& constant) {
  if (const auto* number = std::get_if<double>(&constant.content)) {
    if (type.is(TypeId::Float)) return sql_order(static_cast<float>(cell.as_float()), *number);
    return type.is(TypeId::Double) || type.is_integral() ? std::optional(sql_order(cell.to_float(), *number))
                                                         : std::nullopt;
  }
  if (const auto* text = std::get_if<std::string>(&constant.content))
    return cell.is(Kind::Str) ? std::optional(python::Str::from(cell).text <=> *text) : std::nullopt;
  if (cell.is(Kind::Date) && type.is(TypeId::Date)) return int64_t{python::days_of(cell)} <=> constant.integer();
  if (!cell.is(python::integer_kinds)) return std::nullopt;
  if (const auto* truth = std::get_if<bool>(&constant.content)) return (cell.payload != 0) <=> *truth;
  return Int128{cell.as_int()} <=> (type.is(TypeId::Decimal) ? constant.unscaled() : constant.integer());
}

Outcomes compared(const ResultTest& test, const DataType& type, const Bounds& result) {
  if (result.kinds == Kind::None || test.constant.is_null()) return {false, false};
  if (!result.is_known) return {};
  const std::optional<std::weak_ordering> low = order_of(result.low, type, test.constant);
  const std::optional<std::weak_ordering> high = order_of(result.high, type, test.constant);
  if (!low || !high) return {};
  if (test.op == Op::Less) return {std::is_lt(*low), std::is_gteq(*high)};
  if (test.op == Op::Greater) return {std::is_gt(*high), std::is_lteq(*low)};
  return {std::is_lteq(*low) && std::is_gteq(*high), std::is_neq(*low) || std::is_neq(*high)};
}

Outcomes outcomes_of(const ResultTest& test, const DataType& type, const Bounds& result) {
  switch (test.op) {
    case Op::Unknown: return {};
    case Op::Never: return {false, true};
    case Op::IsNull: return {result.kinds.overlaps(Kind::None), result.kinds != Kind::None};
    case Op::Less:
    case Op::Equal:
    case Op::Greater: return compared(test, type, result);
    case Op::Not: {
      const Outcomes operand = outcomes_of(test.operands[0], type, result);
      return {operand.may_be_false, operand.may_be_true};
    }
    case Op::And:
    case Op::Or: break;
  }
  const bool is_and = test.op == Op::And;
  Outcomes all{is_and, !is_and};
  for (const ResultTest& operand : test.operands) {
    const Outcomes one = outcomes_of(operand, type, result);
    all = is_and ? Outcomes{all.may_be_true && one.may_be_true, all.may_be_false || one.may_be_false}
                 : Outcomes{all.may_be_true || one.may_be_true, all.may_be_false && one.may_be_false};
  }
  return all;
}

}  // namespace

bool may_pass(const ResultTest& test, const DataType& type, const Bounds& result) {
  return outcomes_of(test, type, result).may_be_true;
}

}  // namespace firesteel::compiler
