#include "engine/cache.h"

#include <algorithm>

#include "engine/cached_rows.h"
#include "engine/files/paths.h"
#include "plan/digest.h"
#include "plan/file_set.h"

namespace firesteel::engine {
namespace {

using namespace plan;

PlanPtr scan_of(const std::shared_ptr<CachedRows>& rows, PlanPtr source, const Columns& columns) {
  CacheScan scan{rows, std::move(source)};
  for (const ColumnPtr& column : columns) scan.columns.push_back(column->id);
  return make_node({.kind = std::move(scan), .output = columns});
}

bool reads(const PlanPtr& plan, const Cache::FileTest& test) {
  bool found = false;
  for_each_file_set(plan, [&](const Cache::FileSetPtr& files) { found = found || test(*files); });
  return found;
}

}  // namespace

class Cache::Substitution {
 public:
  Substitution(const State& state, const Steps& steps) : state_(state), steps_(steps) {}

  // `own` is the entry that `plan` is to compute, and so cannot read.
  PlanPtr prepare(const PlanPtr& plan, const Entry* own) {
    held_.push_back(plan);
    return steps_.optimize(rewrite_plan(plan, [&](const PlanPtr& node) { return replace(node, own); }));
  }

 private:
  PlanPtr replace(const PlanPtr& node, const Entry* own) {
    if (const Entry* entry = entry_for(*node); entry != nullptr && entry != own) {
      const PlanPtr plan = steps_.keeps_sources ? entry->plan : entry->rows->pending();
      return scan_of(entry->rows, source(*entry->rows, plan, entry), node->output);
    }
    if (const auto* checkpoint = node->as<CacheScan>(); checkpoint != nullptr && checkpoint->rows) {
      return scan_of(checkpoint->rows, source(*checkpoint->rows, checkpoint->rows->pending(), nullptr), node->output);
    }
    const auto* scan = node->as<FileScan>();
    if (scan == nullptr) return nullptr;
    if (scan->files->table) return steps_.list_table(node);
    const auto listing = state_.new_listings.find(scan->files);
    if (listing == state_.new_listings.end()) return node;
    return make_node({.kind = FileScan{listing->second, scan->columns}, .output = node->output});
  }

  const Entry* entry_for(const Node& node) {
    if (state_.entries.empty()) return nullptr;
    const auto found = state_.entries.find(digests_.of(node));
    return found == state_.entries.end() ? nullptr : &found->second;
  }

  PlanPtr source(const CachedRows& rows, const PlanPtr& plan, const Entry* entry) {
    if (plan && !sources_.contains(&rows)) {
      PlanPtr prepared = prepare(plan, entry);
      sources_[&rows] = std::move(prepared);
    }
    return sources_[&rows];
  }

  const State& state_;
  const Steps& steps_;
  std::vector<PlanPtr> held_;  // for the digests
  Digests digests_;
  std::unordered_map<const CachedRows*, PlanPtr> sources_;
};

std::shared_ptr<const Cache::State> Cache::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void Cache::change(const std::function<void(State&)>& edit) {
  std::shared_ptr<const State> before;  // is freed outside the lock
  const std::scoped_lock lock(mutex_);
  auto changed = std::make_shared<State>(*state_);
  std::erase_if(changed->new_listings, [](const auto& listing) { return listing.first.expired(); });
  edit(*changed);
  before = std::exchange(state_, std::move(changed));
}

void Cache::add(const PlanPtr& plan, StorageLevel level) {
  if (!level.keeps_rows()) return;
  const std::string digest = Digests().of(*plan);
  change(
      [&](State& state) { state.entries.try_emplace(digest, Entry{plan, level, std::make_shared<CachedRows>(plan)}); });
}

void Cache::remove(const PlanPtr& plan) {
  if (state()->entries.empty()) return;
  const std::string digest = Digests().of(*plan);
  change([&](State& state) { state.entries.erase(digest); });
}

void Cache::remove_readers(const FileTest& is_gone) {
  change([&](State& state) {
    std::erase_if(state.entries, [&](const auto& entry) { return reads(entry.second.plan, is_gone); });
  });
}

void Cache::clear() {
  change([](State& state) { state.entries.clear(); });
}

PlanPtr Cache::find(const PlanPtr& plan) const {
  const std::shared_ptr<const State> now = state();
  if (now->entries.empty()) return nullptr;
  const auto found = now->entries.find(Digests().of(*plan));
  return found == now->entries.end() ? nullptr : found->second.plan;
}

StorageLevel Cache::level_of(const PlanPtr& plan) const {
  const std::shared_ptr<const State> now = state();
  const auto found = now->entries.find(Digests().of(*plan));
  return found == now->entries.end() ? StorageLevel::none() : found->second.level;
}

void Cache::refresh(const FileTest& has_changed, const std::function<FileSetPtr(const FileSet&)>& list_again) {
  change([&](State& state) {
    std::unordered_set<FileSetPtr> stale;
    for (auto& [digest, entry] : state.entries) {
      for_each_file_set(entry.plan, [&](const FileSetPtr& files) {
        const auto newer = state.new_listings.find(files);
        if (!has_changed(newer == state.new_listings.end() ? *files : *newer->second)) return;
        entry.rows = std::make_shared<CachedRows>(entry.plan);
        if (!files->table) stale.insert(files);
      });
    }
    for (const FileSetPtr& files : stale) state.new_listings[files] = list_again(*files);
  });
}

void Cache::relist(const FileSetPtr& before, const FileSetPtr& now) {
  change([&](State& state) { state.new_listings[before] = now; });
}

Cache::FileSetPtr Cache::new_listing(const FileSetPtr& before) const {
  const std::shared_ptr<const State> now = state();
  const auto found = now->new_listings.find(before);
  return found == now->new_listings.end() ? nullptr : found->second;
}

PlanPtr Cache::prepare(const PlanPtr& plan, const Steps& steps) const {
  return Substitution(*state(), steps).prepare(plan, nullptr);
}

PlanPtr checkpoint_of(const PlanPtr& plan) {
  return scan_of(std::make_shared<CachedRows>(plan), nullptr, plan->output);
}

bool reads_from(const FileSet& files, const std::string& folder) {
  const auto lies_in_folder = [&](const std::string& path) { return relative_to(folder, path).has_value(); };
  if (files.table && relative_to(files.roots.front(), folder)) return true;
  return std::ranges::any_of(files.roots, lies_in_folder) ||
         std::ranges::any_of(files.files, lies_in_folder, &DataFile::path);
}

}  // namespace firesteel::engine
