#pragma once

#include <cstdint>
#include <optional>

#include "engine/duck/callbacks.h"

namespace firesteel::engine {

struct Progress {
  uint64_t statement;          // a query runs one after another, and each has a higher number
  std::optional<double> done;  // from 0 to 1
};

// For all sessions of the process. Until then, DuckDB keeps no count.
void track_progress();
// Of the oldest statement that is running, if any.
std::optional<Progress> current_progress();

// Lives from before a statement starts until it has ended.
class ProgressScope {
 public:
  explicit ProgressScope(duck::Connection& connection);
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;
  ~ProgressScope();

 private:
  std::optional<uint64_t> statement_;
};

}  // namespace firesteel::engine
