#include "optimizer/rules.h"

#include <algorithm>

namespace firesteel::optimizer {
namespace {

using namespace plan;

// The node with `replace` applied to those of its expressions that have the trait.
PlanPtr rewrite_exprs(const PlanPtr& node, Trait trait, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  if (!any_has(node->exprs, trait)) return nullptr;
  Node result = *node;
  for (ExprPtr& expr : result.exprs) {
    expr = rewrite(expr, [&](const ExprPtr& part) { return part->has(trait) ? replace(part) : part; });
  }
  return make_node(std::move(result));
}

bool is_union(const Node& node) { return node.is<SetOperation>() && node.as<SetOperation>()->op == SetOperator::Union; }

// Rows keep their partitions, as in Spark, since a UDF's state and batches end with them.
PlanPtr limit_below_projects(const PlanPtr& node, int64_t count) {
  if (node->is<Project>() && !any_has(node->exprs, Nondeterministic)) {
    return with_inputs(node, {limit_below_projects(node->input(), count)});
  }
  return same_columns(Limit{.count = count, .keeps_partitions = true}, node);
}

// Null unless the first `count` rows are the first ones of a recursion.
PlanPtr with_enough_rows(const PlanPtr& node, int64_t count) {
  if (const auto* recursion = node->as<Recursion>()) {
    Node limited = *node;
    limited.kind = Recursion{recursion->previous, count};
    return make_node(std::move(limited));
  }
  const auto* limit = node->as<Limit>();
  if (limit != nullptr ? limit->from_end : !node->is<Project>()) return nullptr;
  const PlanPtr input = with_enough_rows(node->input(), count + (limit != nullptr ? limit->offset : 0));
  return input ? with_inputs(node, {input}) : nullptr;
}

}  // namespace

// Limit(n, Recursion) => Limit(n, Recursion that ends after n rows)
PlanPtr limit_recursion(const PlanPtr& node, const Context& /*context*/) {
  const auto* limit = node->as<Limit>();
  return limit != nullptr && limit->count ? with_enough_rows(node, *limit->count) : nullptr;
}

PlanPtr fix_query_start(const PlanPtr& node, const Context& context) {
  return rewrite_exprs(node, HasQueryStart, [&](const ExprPtr& part) {
    return part->as<QueryStart>() != nullptr ? literal(part->type, {context.query_start}) : nullptr;
  });
}

PlanPtr rewrite_subqueries(const PlanPtr& node, const std::function<PlanPtr(const Subquery&)>& new_query) {
  const std::function<ExprPtr(const ExprPtr&)> replace = [&](const ExprPtr& part) -> ExprPtr {
    if (part->as<Subquery>() == nullptr) return nullptr;
    Subquery subquery = *part->as<Subquery>();
    subquery.query = new_query(subquery);
    Exprs children = part->children;
    for (ExprPtr& child : children) child = rewrite(child, replace);
    return make_expr(std::move(subquery), std::move(children), part->type, part->nullable);
  };
  return rewrite_exprs(node, HasSubquery, replace);
}

PlanPtr optimize_subqueries(const PlanPtr& node, const Context& context) {
  return rewrite_subqueries(node, [&](const Subquery& subquery) {
    const bool needs_columns = subquery.kind != SubqueryKind::Exists;
    return run_passes(needs_columns ? subquery.query : select_columns(subquery.query, {}), context);
  });
}

// Limit(n, Project(es, x)) => Project(es, Limit(n, x)), so that a UDF sees only n rows.
PlanPtr limit_before_project(const PlanPtr& node, const Context& /*context*/) {
  const auto* limit = node->as<Limit>();
  if (limit == nullptr || !limit->count || limit->offset > 0 || limit->from_end) return nullptr;
  if (!node->input()->is<Project>() || any_has(node->input()->exprs, Nondeterministic)) return nullptr;
  return same_columns(Repartition{Repartition::Method::Merge, 1}, limit_below_projects(node->input(), *limit->count));
}

// Union(Union(a, b), c) => Union(a, b, c), so that a loop of unions does not nest.
PlanPtr merge_unions(const PlanPtr& node, const Context& /*context*/) {
  if (!is_union(*node)) return nullptr;
  Node merged = *node;
  merged.inputs.clear();
  for (const PlanPtr& input : node->inputs) {
    const Node* inner = input.get();
    while (inner->is<Project>() && inner->exprs.empty()) inner = inner->input().get();
    const auto id = [](const ColumnPtr& column) { return column->id; };
    if (is_union(*inner) && std::ranges::equal(inner->defined, input->output, {}, id, id)) {
      merged.inputs.insert(merged.inputs.end(), inner->inputs.begin(), inner->inputs.end());
    } else {
      merged.inputs.push_back(input);
    }
  }
  return make_node(std::move(merged));
}

}  // namespace firesteel::optimizer
