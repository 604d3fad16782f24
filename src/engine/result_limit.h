#pragma once

#include <atomic>
#include <cstdint>

#include "plan/settings.h"

namespace firesteel::engine {

// Ends an action before its result fills the driver's memory. Threads may share it.
class ResultLimit {
 public:
  explicit ResultLimit(const plan::Settings& settings);

  // Counts a part of the result, and throws once they pass spark.driver.maxResultSize.
  void add(uint64_t bytes);

 private:
  int64_t limit_;  // none unless positive
  std::atomic<uint64_t> total_ = 0;
};

}  // namespace firesteel::engine
