#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "common/cancellation.h"

namespace firesteel::workers {

// What was added to accumulators. A query, which is known by its Cancellation, may fail or start again, so its updates
// count only once it commits them. Threads may share it.
class Ledger {
 public:
  // A kernel's sum, or what a worker has pickled.
  using Term = std::variant<int64_t, double, std::string>;
  struct Update {
    int64_t accumulator;
    Term term;
    int64_t partition;
  };

  // Covers the updates that a query makes while this lives, and drops those that were not committed.
  class Entry {
   public:
    Entry(Ledger& ledger, const Cancellation& query);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    // In the order of the partitions, so that the result does not depend on which ended first.
    void commit();

   private:
    Ledger& ledger_;
    const Cancellation& query_;
    size_t first_;
    bool is_outermost_;
  };

  // Does nothing unless the query has an Entry.
  void add(const Cancellation& query, int64_t accumulator, Term term, int64_t partition = 0);
  std::vector<Update> take_committed();

 private:
  std::mutex mutex_;
  std::map<const Cancellation*, std::vector<Update>> held_;
  std::vector<Update> committed_;
};

}  // namespace firesteel::workers
