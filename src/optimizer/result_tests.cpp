#include "optimizer/result_tests.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;
using compiler::ResultTest;
using Op = ResultTest::Op;

std::string_view name_of(const Expr& expr) {
  return expr.as<Call>() != nullptr ? std::string_view(expr.as<Call>()->routine->name) : "";
}

// Also in a cast that keeps its order.
bool is_result(const Expr& expr, ColumnId result) {
  if (name_of(expr) != "cast") return expr.as<ColumnRef>() != nullptr && expr.as<ColumnRef>()->id == result;
  const DataType& from = expr.children[0]->type;
  const bool widens = expr.type.is(TypeId::Double)
                          ? from.is_integral() || from.is(TypeId::Float)
                          : expr.type.is_integral() && from.is_integral() && from.id() < expr.type.id();
  return widens && is_result(*expr.children[0], result);
}

ResultTest negated(ResultTest test) { return {Op::Not, {}, {std::move(test)}}; }

ResultTest compared(Op op, const Expr& left, const Expr& right, ColumnId result) {
  if (left.as<Literal>() != nullptr && right.as<Literal>() == nullptr)
    return compared(op == Op::Less ? Op::Greater : op == Op::Greater ? Op::Less : op, right, left, result);
  if (!is_result(left, result) || right.as<Literal>() == nullptr || left.type.is_nested()) return {};
  return {op, right.as<Literal>()->value};
}

}  // namespace

ResultTest result_test(const Expr& condition, ColumnId result) {
  if (is_result(condition, result)) return {Op::Equal, {true}};
  const std::string_view name = name_of(condition);
  const Exprs& operands = condition.children;
  const auto compare = [&](Op op, size_t other = 1) { return compared(op, *operands[0], *operands[other], result); };
  if (name == "=") return compare(Op::Equal);
  if (name == "<") return compare(Op::Less);
  if (name == ">") return compare(Op::Greater);
  if (name == ">=") return negated(compare(Op::Less));
  if (name == "<=") return negated(compare(Op::Greater));
  if (name == "not") return negated(result_test(*operands[0], result));
  if (name == "isnull" && is_result(*operands[0], result)) return {Op::IsNull};
  if (name == "isnotnull" && is_result(*operands[0], result)) return negated({Op::IsNull});
  if (name != "and" && name != "or" && name != "in") return {};
  ResultTest test{name == "and" ? Op::And : Op::Or};
  for (size_t i = name == "in" ? 1 : 0; i < operands.size(); ++i)
    test.operands.push_back(name == "in" ? compare(Op::Equal, i) : result_test(*operands[i], result));
  return test;
}

}  // namespace firesteel::optimizer
