#include "engine/insight/origins.h"

#include <algorithm>

#include "plan/walk.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// What a rewritten call keeps of the first.
const void* identity_of(const Expr& expr) {
  if (const auto* call = expr.as<Call>()) return call->routine.get();
  const auto* udf = expr.as<UdfCall>();
  return udf != nullptr ? udf->chain.back().get() : nullptr;
}

template <class Map>
std::optional<int64_t> find(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

void Origins::note(const Expr& expr, int64_t id) {
  const void* identity = identity_of(expr);
  if (identity != nullptr && !calls_.try_emplace(identity, id).second) return;
  for (const ExprPtr& child : expr.children) note(*child, id);
}

PlanPtr Origins::trace(const PlanPtr& analyzed) {
  // Only the last operator of a DataFrame has its id.
  std::unordered_map<const Node*, int64_t> ids;
  const auto hand_down = [&](const PlanPtr& node) -> PlanPtr {
    if (!node->plan_ids.empty()) ids[node.get()] = node->plan_ids.front();
    if (const auto id = find(ids, node.get())) {
      for (const PlanPtr& input : node->inputs) ids.try_emplace(input.get(), *id);
    }
    return nullptr;
  };
  const auto mark = [&](const Node& original, const PlanPtr& rebuilt) {
    const auto id = find(ids, &original);
    if (!id) return rebuilt;
    for (const ExprPtr& expr : original.exprs) note(*expr, *id);
    for (const ColumnPtr& column : original.defined) columns_.try_emplace(column->id, *id);
    if (!original.plan_ids.empty()) return rebuilt;
    Node marked = *rebuilt;
    marked.plan_ids = {*id};
    return make_node(std::move(marked));
  };
  return held_.emplace_back(rewrite_plan(analyzed, hand_down, mark));
}

std::optional<int64_t> Origins::of(const Expr& expr) const { return find(calls_, identity_of(expr)); }

std::optional<int64_t> Origins::of(const Operator& shown) const {
  const Node& node = *shown.node;
  if (!node.plan_ids.empty() && !node.is<Filter>()) return node.plan_ids.front();
  std::optional<int64_t> latest;
  for (const ColumnPtr& column : node.defined) latest = std::max(latest, find(columns_, column->id));
  if (latest) return latest;
  for (const ExprPtr& expr : node.is<Filter>() ? shown.conditions : node.exprs) latest = std::max(latest, of(*expr));
  return latest;
}

}  // namespace firesteel::engine
