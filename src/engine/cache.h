#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "engine/lowering/placed_rows.h"

namespace firesteel::plan {

// The rows of a cached DataFrame, computed by the first query that reads them. Plans know only its name.
struct CachedRows {
  struct Contents {
    std::vector<engine::BufferedRun> runs;
    engine::Placement placement;  // but for its columns
  };

  std::mutex mutex;
  std::shared_ptr<const Contents> contents;
};

}  // namespace firesteel::plan

namespace firesteel::engine {

// The DataFrames of a session on which cache() was called. Threads may share it.
class Cache {
 public:
  using FileSetPtr = std::shared_ptr<const plan::FileSet>;
  using Optimize = std::function<plan::PlanPtr(const plan::PlanPtr&)>;

  void set_cached(const plan::PlanPtr& plan, bool cached);
  // Forgets the rows of those that read from a path that has been written to, and lists their files again.
  void refresh(const std::filesystem::path& written, const std::function<FileSetPtr(const plan::FileSet&)>& list_again);
  // `plan` with a CacheScan for each cached DataFrame in it.
  plan::PlanPtr use_in(const plan::PlanPtr& plan, const Optimize& optimize) const;

 private:
  struct Entry {
    plan::PlanPtr plan;
    std::shared_ptr<plan::CachedRows> rows;
    std::unordered_map<FileSetPtr, FileSetPtr> new_listings;
  };
  using Entries = std::unordered_map<int64_t, Entry>;  // by plan id
  class Substitution;

  mutable std::mutex mutex_;
  Entries entries_;
};

}  // namespace firesteel::engine
