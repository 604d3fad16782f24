#include "optimizer/rules.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;

PlanPtr prune(const PlanPtr& plan, const ColumnSet& wanted);

// Its inputs are matched by position, so each must give exactly the columns that stay.
PlanPtr prune_set_operation(const Node& node, const ColumnSet& wanted, Columns output) {
  const bool compares_rows = node.as<SetOperation>()->op != SetOperator::Union;
  const auto kept_of = [&](const Columns& columns) {
    Columns kept;
    for (size_t i = 0; i < node.defined.size(); ++i) {
      if (compares_rows || wanted.contains(node.defined[i]->id)) kept.push_back(columns[i]);
    }
    return kept;
  };
  Node pruned{.kind = node.kind, .defined = kept_of(node.defined), .output = std::move(output)};
  for (const PlanPtr& input : node.inputs) {
    Columns columns = kept_of(input->output);
    const PlanPtr narrow = prune(input, ids_of(columns));
    pruned.inputs.push_back(select_columns(narrow, std::move(columns)));
  }
  return make_node(std::move(pruned));
}

// Copies the expressions that are needed, and the columns that they define.
void keep_definitions(const Node& node, const ColumnSet& wanted, Node& pruned) {
  const auto* aggregate = node.as<Aggregate>();
  if (aggregate == nullptr && !node.is<Project>() && !node.is<Window>() && !node.is<EvalUdfs>()) {
    pruned.exprs = node.exprs;
    pruned.defined = node.defined;
    return;
  }
  for (size_t i = 0; i < node.defined.size(); ++i) {
    const bool is_essential = aggregate != nullptr && (i < aggregate->keys || i == node.exprs.size());
    if (!is_essential && !wanted.contains(node.defined[i]->id)) continue;
    pruned.defined.push_back(node.defined[i]);
    if (i < node.exprs.size()) pruned.exprs.push_back(node.exprs[i]);
  }
}

PlanPtr prune(const PlanPtr& plan, const ColumnSet& wanted) {
  Node pruned{.kind = plan->kind, .plan_ids = plan->plan_ids};
  ColumnSet used;
  for (const ColumnPtr& column : plan->output) {
    if (wanted.contains(column->id) && used.insert(column->id).second) pruned.output.push_back(column);
  }
  if (plan->is<SetOperation>()) return prune_set_operation(*plan, used, std::move(pruned.output));

  keep_definitions(*plan, used, pruned);
  for (const ColumnPtr& column : pruned.defined) used.erase(column->id);
  for (const ExprPtr& expr : pruned.exprs) add_columns_used(expr, used);
  for (const PlanPtr& input : plan->inputs) pruned.inputs.push_back(prune(input, used));
  const bool only_defines = plan->is<Project>() || plan->is<Window>() || plan->is<EvalUdfs>();
  return only_defines && pruned.exprs.empty() ? pruned.input() : make_node(std::move(pruned));
}

}  // namespace

PlanPtr prune_columns(const PlanPtr& plan, const Context& /*context*/) { return prune(plan, ids_of(plan->output)); }

}  // namespace firesteel::optimizer
