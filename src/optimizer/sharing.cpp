#include "optimizer/sharing.h"

#include <algorithm>
#include <map>

#include "optimizer/conditions.h"
#include "optimizer/pipeline.h"
#include "optimizer/rules.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;

// The node with each of its inputs, and each query in its expressions, replaced.
PlanPtr with_parts(const PlanPtr& node, const std::function<PlanPtr(const PlanPtr&)>& replace) {
  std::vector<PlanPtr> inputs;
  inputs.reserve(node->inputs.size());
  for (const PlanPtr& input : node->inputs) inputs.push_back(replace(input));
  const PlanPtr result = with_inputs(node, std::move(inputs));
  const PlanPtr rewritten = rewrite_subqueries(result, [&](const Subquery& each) { return replace(each.query); });
  return rewritten ? rewritten : result;
}

bool any_part(const PlanPtr& node, const std::function<bool(const Node&)>& test) {
  bool found = test(*node);
  with_parts(node, [&](const PlanPtr& part) { return found = found || any_part(part, test), part; });
  return found;
}

// Its rows are mostly far fewer than those that it reads.
bool is_grouping(const Node& node) {
  if (node.is<Window>()) return is_grouping(*node.input());
  if (node.is<Project>() || node.is<Filter>()) return !node.inputs.empty() && is_grouping(*node.input());
  const auto* set = node.as<SetOperation>();
  return node.is<Aggregate>() || node.is<Deduplicate>() || (set != nullptr && set->op != SetOperator::Union);
}

// Whether it gives the same rows wherever it stands, and nobody can tell how often it runs.
bool can_stand_alone(const PlanPtr& plan) {
  ColumnSet used;
  ColumnSet own;
  const bool is_observable = any_part(plan, [&](const Node& node) {
    for (const ExprPtr& expr : node.exprs) {
      add_columns_used(expr, used);
      rewrite(expr, [&](const ExprPtr& part) {
        if (const auto* inner = part->as<Subquery>())
          own.insert(inner->outer_columns.begin(), inner->outer_columns.end());
        return part->has(HasSubquery) ? nullptr : part;
      });
    }
    own.merge(ids_of(node.output));
    const bool reads_level = node.is<CacheScan>() && !node.as<CacheScan>()->source;
    return reads_level || !can_run_unnoticed(node);
  });
  return !is_observable && std::ranges::all_of(used, [&](ColumnId id) { return own.contains(id); });
}

class Sharing {
 public:
  Sharing(const Context& context, const Optimize& optimize) : context_(context), optimize_(optimize) {}

  PlanPtr run(const PlanPtr& plan) {
    find_repeats(plan);
    while (std::ranges::any_of(is_repeated_, [](const auto& entry) { return entry.second; })) {
      const PlanPtr optimized = optimize_and_note_uses(with_gaps(plan));
      // A grouping has a higher number than those inside it, so all its uses are known by its turn.
      const auto unshared = std::find_if_not(groupings_.rbegin(), groupings_.rend(),
                                             [this](const Grouping& grouping) { return fill_gaps(grouping); });
      if (unshared == groupings_.rend()) return without_gaps(optimized);
      is_repeated_[unshared->whole.get()] = false;
      groupings_.clear();
      numbers_.clear();
      fillings_.clear();
    }
    return optimize_(plan);
  }

 private:
  struct Use {
    PlanPtr gap;
    Exprs conditions;
  };
  struct Grouping {
    PlanPtr whole;
    PlanPtr with_gaps;
    std::vector<Use> uses;
  };

  void find_repeats(const PlanPtr& node) {
    const bool is_candidate = !node->is<Project>() && !node->is<Filter>() && is_grouping(*node);
    if (is_candidate && !is_repeated_.try_emplace(node.get(), false).second) {
      bool& is_repeated = is_repeated_[node.get()];
      is_repeated = is_repeated || (context_.is_costly(*node) && can_stand_alone(node));
      if (is_repeated) return;
    }
    with_parts(node, [this](const PlanPtr& part) { return find_repeats(part), part; });
  }

  PlanPtr with_gaps(const PlanPtr& node) {
    const auto inside = [&] { return with_parts(node, [this](const PlanPtr& part) { return with_gaps(part); }); };
    if (const auto found = is_repeated_.find(node.get()); found == is_repeated_.end() || !found->second)
      return inside();
    if (!numbers_.contains(node.get())) {
      groupings_.push_back({node, inside()});
      numbers_[node.get()] = groupings_.size() - 1;
    }
    return make_node({.kind = Shared{numbers_[node.get()]}, .output = node->output});
  }

  PlanPtr optimize_and_note_uses(const PlanPtr& plan) {
    const PlanPtr optimized = optimize_(plan);
    note_uses(optimized, {});
    return optimized;
  }

  void note_uses(const PlanPtr& node, const Exprs& conditions) {
    if (const auto* gap = node->as<Shared>()) return groupings_[gap->number].uses.push_back({node, conditions});
    const bool is_per_row = node->is<Filter>() || node->is<Project>() || node->is<EvalUdfs>();
    Exprs passed = is_per_row && !any_has(node->exprs, Nondeterministic) ? conditions : Exprs();
    if (node->is<Filter>()) append(passed, node->exprs);
    with_parts(node, [&](const PlanPtr& part) {
      return note_uses(part, !node->inputs.empty() && part == node->input() ? passed : Exprs()), part;
    });
  }

  static Columns columns_for(const Grouping& grouping, std::span<const Use> uses) {
    ColumnSet wanted;
    for (const Use& use : uses) wanted.merge(ids_of(use.gap->output));
    Columns columns = grouping.whole->output;
    std::erase_if(columns, [&](const ColumnPtr& column) { return wanted.erase(column->id) == 0; });
    return columns;
  }

  // For each column that all uses restrict, that one of them wants the row.
  Exprs conditions_for(const Columns& columns, std::span<const Use> uses) const {
    Exprs conditions;
    for (const ColumnPtr& column : columns) {
      Exprs alternatives;
      for (const Use& use : uses) {
        Exprs own = use.conditions;
        std::erase_if(own, [&](const ExprPtr& condition) {
          return !condition->has(HasColumn) || !is_harmless(condition) || !uses_only(condition, {column->id});
        });
        if (!own.empty()) alternatives.push_back(all_of(own, context_));
      }
      if (alternatives.size() == uses.size()) conditions.push_back(any_of(alternatives, context_));
    }
    return conditions;
  }

  // A use's condition may be what keeps a failing expression from some row.
  bool needs_guards(const Grouping& grouping, const Columns& columns) const {
    return std::ranges::any_of(grouping.uses, [](const Use& use) { return !use.conditions.empty(); }) &&
           any_part(prune_columns(select_columns(grouping.whole, columns), context_),
                    [](const Node& node) { return any_has(node.exprs, CanFail); });
  }

  // False if the grouping cannot be shared after all.
  bool fill_gaps(const Grouping& grouping) {
    const Columns columns = columns_for(grouping, grouping.uses);
    if (grouping.uses.size() < 2 || needs_guards(grouping, columns)) return false;
    const PlanPtr rows = optimize_and_note_uses(
        select_columns(filter(grouping.with_gaps, conditions_for(columns, grouping.uses)), columns));
    // A query may hold plans that were optimized apart, such as those of its caches.
    const Shared unique{static_cast<size_t>(new_column_id())};
    for (const Use& use : grouping.uses)
      fillings_[use.gap.get()] = make_node({.kind = unique, .inputs = {rows}, .output = use.gap->output});
    return true;
  }

  PlanPtr without_gaps(const PlanPtr& node) const {
    const auto filling = fillings_.find(node.get());
    if (filling != fillings_.end()) return without_gaps(filling->second);
    return with_parts(node, [this](const PlanPtr& part) { return without_gaps(part); });
  }

  const Context& context_;
  const Optimize& optimize_;
  std::unordered_map<const Node*, bool> is_repeated_;  // of every grouping
  std::unordered_map<const Node*, size_t> numbers_;
  std::vector<Grouping> groupings_;
  std::unordered_map<const Node*, PlanPtr> fillings_;
};

}  // namespace

bool can_run_unnoticed(const Node& node) {
  const auto calls_python = [](const ExprPtr& expr) {
    const auto* window = expr->as<WindowCall>();
    const AggregateCall* call = window != nullptr ? &window->function : expr->as<AggregateCall>();
    return call != nullptr && call->python;
  };
  return !node.is<MapPartitions>() && !node.is<RddScan>() && !any_has(node.exprs, HasUdf | Nondeterministic) &&
         std::ranges::none_of(node.exprs, calls_python);
}

PlanPtr optimize_sharing(const PlanPtr& plan, const Context& context, const Optimize& optimize) {
  return Sharing(context, optimize).run(plan);
}

}  // namespace firesteel::optimizer
