// The first rows of a join stem from the first rows of its left side. So a limit tries those alone, before it sorts the
// whole join.

#include <fmt/core.h>

#include <algorithm>

#include "engine/lowering/lowering.h"
#include "optimizer/sharing.h"

namespace firesteel::engine {
namespace {

using namespace plan;

constexpr int64_t rows_tried = 20'000;

// A limit of a plan with branches may make trials of its own, which would double at each level.
bool can_run_twice(const PlanPtr& node) {
  const bool may_try = node->is<Limit>() && node->input()->size > node->input()->depth;
  return optimizer::can_run_unnoticed(*node) && !any_has(node->exprs, HasRowProperty | HasSubquery) && !may_try &&
         std::ranges::all_of(node->inputs, can_run_twice);
}

bool is_per_row(const Node& node) { return node.is<Project>() || node.is<Filter>() || node.is<Generate>(); }

bool streams(const Node& node) { return node.inputs.empty() || (is_per_row(node) && streams(*node.input())); }

bool follows_left_side(const Node& node) {
  const auto* join = node.as<Join>();
  return join != nullptr && !may_be_unmatched(join->type, 0) && !node.exprs.empty();
}

// Null where that would not give the first rows, or save nothing.
PlanPtr on_first_rows(const PlanPtr& node) {
  if (!is_per_row(*node) && !follows_left_side(*node)) return nullptr;
  std::vector<PlanPtr> inputs = node->inputs;
  if (!node->is<Join>() || !streams(*inputs[0])) {
    inputs[0] = on_first_rows(inputs[0]);
  } else if (estimate_rows(*inputs[0]) > 10 * rows_tried) {
    inputs[0] = same_columns(Limit{.count = rows_tried}, inputs[0]);
  } else {
    return nullptr;
  }
  return inputs[0] ? with_inputs(node, std::move(inputs)) : nullptr;
}

}  // namespace

std::optional<Fragment> try_first_rows(Lowering& lowering, const Node& node, const Needs& needs) {
  const Limit& limit = *node.as<Limit>();
  if (!limit.count || *limit.count > rows_tried / 10 || limit.offset > 0 || limit.from_end) return std::nullopt;
  Node trial = node;
  trial.inputs = {on_first_rows(node.input())};
  // The rows of a correlated subquery cannot be kept.
  if (!trial.input() || !lowering.outer_columns.empty() || !can_run_twice(node.input())) return std::nullopt;
  const Fragment rows = lowering.keep(lower(lowering, trial, limit, needs), node.output);
  const Table count = lowering.query.read_all(fmt::format("SELECT count(*) FROM {}", rows.from), {TypeId::Long});
  return count.views()[0].at<int64_t>(0) == *limit.count ? std::optional(rows) : std::nullopt;
}

}  // namespace firesteel::engine
