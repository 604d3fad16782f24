#include "engine/cache.h"

#include <algorithm>
#include <unordered_set>

#include "plan/file_set.h"

namespace firesteel::engine {
namespace {

using namespace plan;

bool reads_from(const Node& node, const std::string& folder, std::unordered_set<const Node*>& seen) {
  if (const auto* scan = node.as<FileScan>()) {
    return std::ranges::any_of(scan->files->files,
                               [&](const DataFile& file) { return (file.path + "/").starts_with(folder); });
  }
  return seen.insert(&node).second &&
         std::ranges::any_of(node.inputs, [&](const PlanPtr& input) { return reads_from(*input, folder, seen); });
}

}  // namespace

class Cache::Substitution {
 public:
  Substitution(Entries entries, const Optimize& optimize) : entries_(std::move(entries)), optimize_(optimize) {}

  PlanPtr in(const PlanPtr& plan) {
    if (const auto known = done_.find(plan.get()); known != done_.end()) return known->second;
    std::vector<PlanPtr> inputs = plan->inputs;
    for (PlanPtr& input : inputs) input = in(input);
    const PlanPtr source = with_inputs(plan, std::move(inputs));
    const auto id = std::ranges::find_if(plan->plan_ids, [&](int64_t plan_id) { return entries_.contains(plan_id); });
    // With hidden columns passed up, the plan is no longer the DataFrame that was cached.
    if (id == plan->plan_ids.end() || plan->unnamed > 0) return done_[plan.get()] = source;
    return done_[plan.get()] =
               make_node({.kind = CacheScan{entries_.at(*id).rows, optimize_(source)}, .output = plan->output});
  }

 private:
  Entries entries_;
  const Optimize& optimize_;
  std::unordered_map<const Node*, PlanPtr> done_;
};

void Cache::set_cached(const PlanPtr& plan, bool cached) {
  const std::scoped_lock lock(mutex_);
  if (plan->plan_ids.empty()) throw unsupported("caching a plan that is not a DataFrame's");
  if (cached) {
    entries_.try_emplace(plan->plan_ids.back(), Entry{plan, std::make_shared<CachedRows>()});
  } else {
    entries_.erase(plan->plan_ids.back());
  }
}

void Cache::refresh(const std::filesystem::path& written) {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, entry] : entries_) {
    std::unordered_set<const Node*> seen;
    if (reads_from(*entry.plan, written / "", seen)) entry.rows = std::make_shared<CachedRows>();
  }
}

PlanPtr Cache::use_in(const PlanPtr& plan, const Optimize& optimize) const {
  std::unique_lock lock(mutex_);
  if (entries_.empty()) return plan;
  Substitution substitution(entries_, optimize);
  lock.unlock();
  return substitution.in(plan);
}

}  // namespace firesteel::engine
