#include "engine/cache.h"

#include <algorithm>
#include <unordered_set>

#include "plan/file_set.h"

namespace firesteel::engine {
namespace {

using namespace plan;

void find_listings(const Node& node, std::unordered_set<const Node*>& seen,
                   std::unordered_set<Cache::FileSetPtr>& found) {
  if (const auto* scan = node.as<FileScan>()) found.insert(scan->files);
  if (!seen.insert(&node).second) return;
  for (const PlanPtr& input : node.inputs) find_listings(*input, seen, found);
}

}  // namespace

class Cache::Substitution {
 public:
  Substitution(Entries entries, const Optimize& optimize) : entries_(std::move(entries)), optimize_(optimize) {}

  PlanPtr in(const PlanPtr& plan) {
    if (const auto known = done_.find(plan.get()); known != done_.end()) return known->second;
    const PlanPtr source = below(*plan);
    const auto id = std::ranges::find_if(plan->plan_ids, [&](int64_t plan_id) { return entries_.contains(plan_id); });
    // With hidden columns passed up, the plan is no longer the DataFrame that was cached.
    if (id == plan->plan_ids.end() || plan->unnamed > 0) return done_[plan.get()] = source;
    return done_[plan.get()] =
               make_node({.kind = CacheScan{entries_.at(*id).rows, optimize_(source)}, .output = plan->output});
  }

 private:
  PlanPtr below(Node node) {
    for (PlanPtr& input : node.inputs) input = in(input);
    for (ExprPtr& expr : node.exprs) expr = in(expr);
    if (auto* scan = std::get_if<FileScan>(&node.kind)) {
      for (const auto& [id, entry] : entries_) {
        if (entry.new_listings.contains(scan->files)) scan->files = entry.new_listings.at(scan->files);
      }
    }
    return make_node(std::move(node));
  }

  ExprPtr in(const ExprPtr& expr) {
    if (!expr->has(HasSubquery)) return expr;
    Expr::Kind kind = expr->kind;
    if (auto* subquery = std::get_if<Subquery>(&kind)) subquery->query = in(subquery->query);
    Exprs children = expr->children;
    for (ExprPtr& child : children) child = in(child);
    return make_expr(std::move(kind), std::move(children), expr->type, expr->nullable);
  }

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

void Cache::refresh(const std::filesystem::path& written, const std::function<FileSetPtr(const FileSet&)>& list_again) {
  const std::string folder = written / "";
  const auto was_written = [&](const DataFile& file) { return (file.path + "/").starts_with(folder); };
  const std::scoped_lock lock(mutex_);
  for (auto& [id, entry] : entries_) {
    std::unordered_set<const Node*> seen;
    std::unordered_set<FileSetPtr> listings;
    find_listings(*entry.plan, seen, listings);
    for (const FileSetPtr& listing : listings) {
      if (std::ranges::none_of(listing->files, was_written)) continue;
      entry.rows = std::make_shared<CachedRows>();
      entry.new_listings[listing] = list_again(*listing);
    }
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
