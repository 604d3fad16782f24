#include "analyzer/hidden_columns.h"

#include <algorithm>

namespace firesteel::analyzer {
namespace {

using namespace plan;

bool has_scope(const Node& node, Project::Scope scope) {
  return node.is<Project>() && node.as<Project>()->scope == scope;
}

// Whether the node could pass on any column of its one input.
bool passes_columns(const Node& node) {
  return node.inputs.size() == 1 && !node.is<Aggregate>() && !has_scope(node, Project::Scope::Closed);
}

// The inputs whose columns the node could pass on.
std::span<const PlanPtr> open_inputs(const Node& node) {
  if (const auto* join = node.as<Join>()) {
    return {node.inputs.data(), join->type == JoinType::Semi || join->type == JoinType::Anti ? size_t{1} : size_t{2}};
  }
  return {node.inputs.data(), passes_columns(node) ? size_t{1} : size_t{0}};
}

void add_hidden_join_keys(const Node& node, std::unordered_set<const Node*>& seen, Columns& keys) {
  if (!seen.insert(&node).second) return;
  if (has_scope(node, Project::Scope::HidesJoinKeys)) {
    const ColumnSet shown = ids_of({named_output(node).begin(), named_output(node).end()});
    for (const ColumnPtr& column : named_output(*node.input())) {
      if (!shown.contains(column->id)) keys.push_back(column);
    }
  }
  for (const PlanPtr& input : open_inputs(node)) add_hidden_join_keys(*input, seen, keys);
}

PlanPtr with_extra_column(const PlanPtr& plan, size_t side, PlanPtr input, ColumnPtr column) {
  Node copy = *plan;
  copy.inputs[side] = std::move(input);
  copy.output.push_back(std::move(column));
  ++copy.unnamed;
  return make_node(std::move(copy));
}

PlanPtr expose_from(const PlanPtr& plan, ColumnId id, std::unordered_set<const Node*>& seen) {
  if (column_with_id(plan->output, id)) return plan;
  if (!seen.insert(plan.get()).second) return nullptr;
  const std::span<const PlanPtr> inputs = open_inputs(*plan);
  for (size_t side = 0; side < inputs.size(); ++side) {
    PlanPtr input = expose_from(inputs[side], id, seen);
    if (!input) continue;
    ColumnPtr column = column_with_id(input->output, id);
    if (const auto* join = plan->as<Join>()) {
      if (column_with_id(plan->inputs[1 - side]->output, id)) return nullptr;
      if (may_be_unmatched(join->type, side)) column = as_nullable(column);
    }
    return with_extra_column(plan, side, std::move(input), std::move(column));
  }
  return nullptr;
}

bool was_dropped(const Node& plan, ColumnId id) {
  for (const Node* node = &plan; passes_columns(*node); node = node->input().get()) {
    if (column_with_id(node->input()->output, id)) return true;
  }
  return false;
}

}  // namespace

std::optional<NamedColumn> find_hidden(const Names& names, const ast::Name& name, const Node& node, Reach reach) {
  if (reach == Reach::DroppedColumns) {
    for (const Node* above = &node; passes_columns(*above); above = above->input().get()) {
      if (auto found = names.find(name, named_output(*above->input()))) return found;
    }
  }
  return names.find(name, hidden_join_keys(node));
}

Columns hidden_join_keys(const Node& node) {
  std::unordered_set<const Node*> seen;
  Columns keys;
  add_hidden_join_keys(node, seen, keys);
  return keys;
}

PlanPtr expose(const PlanPtr& plan, ColumnId id, Reach reach) {
  if (column_with_id(plan->output, id)) return plan;
  const bool in_reach =
      (reach == Reach::DroppedColumns && was_dropped(*plan, id)) || column_with_id(hidden_join_keys(*plan), id);
  std::unordered_set<const Node*> seen;
  return in_reach ? expose_from(plan, id, seen) : nullptr;
}

const Node* aggregate_below(const Node& plan) {
  const Node* node = &plan;
  while (passes_columns(*node) && (node->is<Project>() || node->is<Filter>() || node->is<Window>())) {
    node = node->input().get();
  }
  return node->is<Aggregate>() ? node : nullptr;
}

PlanPtr add_aggregate(const PlanPtr& plan, const ExprPtr& value, const ColumnPtr& column) {
  if (!plan->is<Aggregate>()) return with_extra_column(plan, 0, add_aggregate(plan->input(), value, column), column);
  Node copy = *plan;
  copy.defined.insert(copy.defined.begin() + std::ssize(copy.exprs), column);
  copy.exprs.push_back(value);
  copy.output.push_back(column);
  ++copy.unnamed;
  return make_node(std::move(copy));
}

ColumnPtr column_with_id(const Columns& columns, ColumnId id) {
  const auto found = std::ranges::find(columns, id, [](const ColumnPtr& column) { return column->id; });
  return found == columns.end() ? nullptr : *found;
}

}  // namespace firesteel::analyzer
