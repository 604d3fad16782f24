#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "plan/node.h"
#include "plan/storage_level.h"
#include "plan/walk.h"

namespace firesteel::engine {

// The plans on which cache() was called. Each stands for every plan that computes the same. Threads may share it.
class Cache {
 public:
  using FileSetPtr = std::shared_ptr<const plan::FileSet>;
  using FileTest = std::function<bool(const plan::FileSet&)>;

  // Keeps the level of one that is cached already.
  void add(const plan::PlanPtr& plan, plan::StorageLevel level);
  void remove(const plan::PlanPtr& plan);
  void remove_readers(const FileTest& is_gone);
  void clear();
  // The plan that was cached and stands for this one, or null.
  plan::PlanPtr find(const plan::PlanPtr& plan) const;
  plan::StorageLevel level_of(const plan::PlanPtr& plan) const;

  // Forgets the rows of those that read files that have changed. A table is listed for each query, and other files
  // here.
  void refresh(const FileTest& has_changed, const std::function<FileSetPtr(const plan::FileSet&)>& list_again);
  // Makes every plan that has the one listing read the other.
  void relist(const FileSetPtr& before, const FileSetPtr& now);
  // Null if it has not been given one.
  FileSetPtr new_listing(const FileSetPtr& before) const;

  struct Steps {
    plan::Replace list_table;  // gives a table's scan its files
    plan::Replace optimize;
    bool keeps_sources;  // also of rows that are there, for whoever asks where they came from
  };
  // The optimized plan, with a CacheScan for each part of it that is cached.
  plan::PlanPtr prepare(const plan::PlanPtr& plan, const Steps& steps) const;

 private:
  struct Entry {
    plan::PlanPtr plan;
    plan::StorageLevel level;
    std::shared_ptr<plan::CachedRows> rows;
  };
  struct State {
    std::unordered_map<std::string, Entry> entries;  // by digest
    std::map<std::weak_ptr<const plan::FileSet>, FileSetPtr, std::owner_less<>> new_listings;
  };
  class Substitution;

  std::shared_ptr<const State> state() const;
  void change(const std::function<void(State&)>& edit);

  mutable std::mutex mutex_;
  std::shared_ptr<const State> state_ = std::make_shared<State>();
};

// A plan that reads the rows of this one, once they have been computed, and then knows nothing else of it.
plan::PlanPtr checkpoint_of(const plan::PlanPtr& plan);
// Whether any of the files lie in the folder, or would.
bool reads_from(const plan::FileSet& files, const std::string& folder);

}  // namespace firesteel::engine
