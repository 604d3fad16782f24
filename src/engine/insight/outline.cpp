#include "engine/insight/outline.h"

#include <algorithm>
#include <unordered_set>

#include "plan/python_map.h"

namespace firesteel::engine {
namespace {

using namespace plan;

bool changes_nothing(const Node& node) {
  const auto id = [](const ColumnPtr& column) { return column->id; };
  return node.is<Project>() && node.exprs.empty() && std::ranges::equal(node.output, node.input()->output, {}, id, id);
}

class Outliner {
 public:
  Outline operators;

  void add(const Node* node, std::optional<size_t> parent, bool is_subquery) {
    while (changes_nothing(*node)) node = node->input().get();
    const size_t index = operators.size();
    operators.push_back({.node = node, .parent = parent, .is_subquery = is_subquery});
    if (parent) operators[*parent].children.push_back(index);

    Exprs exprs = node->exprs;
    if (node->is<Filter>()) {
      for (; node->input()->is<Filter>(); node = node->input().get())
        exprs.insert(exprs.begin(), node->input()->exprs.begin(), node->input()->exprs.end());
      operators[index].conditions = exprs;
    }
    const auto* cached = node->as<CacheScan>();
    if ((node->is<Shared>() && !shared_.insert(node->as<Shared>()->number).second) ||
        (cached != nullptr && cached->source && !sources_.insert(cached->source.get()).second)) {
      operators[index].is_reused = true;
      return;
    }
    if (cached != nullptr && cached->source) add(cached->source.get(), index, false);
    for (const PlanPtr& input : node->inputs) add(input.get(), index, false);
    for (const ExprPtr& expr : exprs) add_subqueries(*expr, index);
  }

 private:
  void add_subqueries(const Expr& expr, size_t parent) {
    if (!expr.has(HasSubquery)) return;
    if (const auto* subquery = expr.as<Subquery>()) add(subquery->query.get(), parent, true);
    for (const ExprPtr& child : expr.children) add_subqueries(*child, parent);
  }

  std::unordered_set<size_t> shared_;
  std::unordered_set<const Node*> sources_;
};

// The side of each equality that is the left input's.
Exprs join_keys(const Node& join) {
  const ColumnSet left = ids_of(join.inputs[0]->output);
  const ColumnSet right = ids_of(join.inputs[1]->output);
  Exprs keys;
  for (const ExprPtr& condition : join.exprs) {
    const auto* call = condition->as<Call>();
    if (call == nullptr || (call->routine->name != "=" && call->routine->name != "<=>")) continue;
    for (size_t side = 0; side < 2; ++side) {
      const ExprPtr& own = condition->children[side];
      const ExprPtr& other = condition->children[1 - side];
      if (own->has(HasColumn) && other->has(HasColumn) && uses_only(own, left) && uses_only(other, right))
        keys.push_back(own);
    }
  }
  return keys;
}

}  // namespace

Outline outline_of(const Node& plan) {
  Outliner outliner;
  outliner.add(&plan, std::nullopt, false);
  return std::move(outliner.operators);
}

std::vector<PythonFunctionPtr> whole_functions(const Node& node) {
  if (const auto* map = node.as<MapPartitions>()) return {map->map->function};
  std::vector<PythonFunctionPtr> functions;
  for (const ExprPtr& expr : node.exprs) {
    const auto* window = expr->as<WindowCall>();
    const AggregateCall* call = window != nullptr ? &window->function : expr->as<AggregateCall>();
    if (call != nullptr && call->python) functions.push_back(call->python);
  }
  return functions;
}

Exprs keys_of(const Node& node) {
  std::span<const ExprPtr> keys;
  if (node.is<Join>()) return join_keys(node);
  if (node.is<Deduplicate>()) keys = node.exprs;
  if (const auto* aggregate = node.as<Aggregate>()) keys = std::span(node.exprs).first(aggregate->keys);
  if (const auto* map = node.as<MapPartitions>()) keys = std::span(node.exprs).first(map->map->keys.value_or(0));
  if (const auto* repartition = node.as<Repartition>()) {
    const bool has_hash = repartition->method == Repartition::Method::Hash && !node.exprs[0]->children.empty();
    keys = has_hash ? node.exprs[0]->children : node.exprs;
  }
  if (node.is<Window>()) {
    const WindowCall& call = *node.exprs[0]->as<WindowCall>();
    keys = std::span(node.exprs[0]->children).last(call.partition_keys + call.order.size()).first(call.partition_keys);
  }
  return {keys.begin(), keys.end()};
}

}  // namespace firesteel::engine
