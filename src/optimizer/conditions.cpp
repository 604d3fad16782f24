#include "optimizer/conditions.h"

#include "functions/functions.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;

ExprPtr connect(const std::string& connective, std::span<const ExprPtr> conditions, const Context& context) {
  if (conditions.empty()) return literal(TypeId::Boolean, {connective == "and"});
  if (conditions.size() == 1) return conditions[0];
  const size_t half = conditions.size() / 2;
  return function(
      connective,
      {connect(connective, conditions.first(half), context), connect(connective, conditions.subspan(half), context)},
      context);
}

}  // namespace

ExprPtr function(std::string name, const Exprs& operands, const Context& context) {
  functions::FunctionCall call{.name = std::move(name)};
  for (const ExprPtr& operand : operands) call.arguments.push_back({{operand}});
  return functions::bind(call, {context.settings}).expr;
}

ExprPtr all_of(std::span<const ExprPtr> conditions, const Context& context) {
  return connect("and", conditions, context);
}
ExprPtr any_of(std::span<const ExprPtr> conditions, const Context& context) {
  return connect("or", conditions, context);
}

bool is_harmless(const ExprPtr& expr) { return !expr->has(CanFail | Nondeterministic | HasSubquery | HasUdf); }

}  // namespace firesteel::optimizer
