// Gives each UDF an operator of its own.

#include <algorithm>

#include "common/error.h"
#include "optimizer/rules.h"
#include "plan/udf_site.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;

// Computes above `input` the UDFs in `exprs` whose arguments it has, innermost first, and puts their columns in their
// place. They are computed for every row, as nothing guards a UDF in Spark.
PlanPtr evaluate_udfs(PlanPtr input, Exprs& exprs, bool only_own_columns) {
  while (any_has(exprs, HasUdf)) {
    const ColumnSet available = ids_of(input->output);
    Exprs calls;
    Columns columns;
    const auto extract = [&](const ExprPtr& part) -> ExprPtr {
      if (!part->has(HasUdf)) return part;
      if (any_has(part->children, HasUdf)) return nullptr;
      if (only_own_columns && !uses_only(part, available)) return part;
      const size_t index = index_of(calls, *part);
      if (index == calls.size()) {
        calls.push_back(part);
        columns.push_back(column_for(part, part->as<UdfCall>()->chain.back()->function()->name));
      }
      return columns[index]->ref;
    };
    for (ExprPtr& expr : exprs) expr = rewrite(expr, extract);
    if (calls.empty()) break;
    input = add_columns(EvalUdfs{}, input, std::move(calls), std::move(columns));
  }
  return input;
}

}  // namespace

ExprPtr chain_udfs(const ExprPtr& expr, const Substitutions& definitions) {
  if (!expr->has(HasUdf)) return expr;
  Exprs children = expr->children;
  for (ExprPtr& child : children) child = chain_udfs(child, definitions);
  const auto* outer = expr->as<UdfCall>();
  if (outer != nullptr && children.size() == 1 && outer->keywords[0].empty()) {
    const auto* column = children[0]->as<ColumnRef>();
    const ExprPtr argument =
        column != nullptr && definitions.contains(column->id) ? definitions.at(column->id) : children[0];
    const auto* inner = argument->as<UdfCall>();
    if (inner != nullptr && eval_type_of(*inner) == eval_type_of(*outer)) {
      UdfCall chained = *inner;
      chained.chain.insert(chained.chain.end(), outer->chain.begin(), outer->chain.end());
      return make_expr(std::move(chained), argument->children, expr->type, true);
    }
  }
  return with_children(expr, std::move(children));
}

// Project(f(x) + 1, input) => Project(u + 1, EvalUdfs(u = f(x), input))
PlanPtr extract_udfs(const PlanPtr& node, const Context& /*context*/) {
  if (!any_has(node->exprs, HasUdf)) return nullptr;
  Node result = *node;
  for (ExprPtr& expr : result.exprs) expr = chain_udfs(expr, {});
  for (PlanPtr& input : result.inputs) input = evaluate_udfs(input, result.exprs, node->is<Join>());
  if (any_has(result.exprs, HasUdf)) {
    throw analysis_error(
        "UNSUPPORTED_FEATURE.PYTHON_UDF_IN_ON_CLAUSE",
        "The feature is not supported: Python UDF on both sides in the ON clause of a join that is not "
        "an INNER JOIN. In case of an INNER JOIN consider rewriting to a CROSS JOIN with a WHERE clause.");
  }
  return make_node(std::move(result));
}

}  // namespace firesteel::optimizer
