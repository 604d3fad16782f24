#pragma once

// How the rows of a Python stage are shared among workers.

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "common/cancellation.h"

namespace firesteel::engine {

// Neighbouring rows of one partition, which one worker takes with a fresh copy of the function.
struct Piece {
  int32_t partition = 0;
  size_t first = 0;  // among the rows of the stage
  size_t index = 0;  // of the first, in the partition
  size_t rows = 0;
  std::vector<size_t> group_sizes;  // empty unless the stage takes groups
};

// Cuts after about `target` rows each time: between groups if there are any, and else after a multiple of `unit`.
std::vector<Piece> cut(const Piece& whole, size_t target, size_t unit);

// Spark's tasks begin at once. Where they were cut into more pieces, those wait for an idle worker, and only a stage
// that is slow starts new ones for them, as a worker takes a while to start.
class Admission {
 public:
  Admission(size_t tasks, std::function<bool()> has_idle_worker)
      : tasks_(tasks), has_idle_worker_(std::move(has_idle_worker)) {}

  // Calls `take_worker` when it is the turn of this piece. Threads ask in about the order of their pieces.
  void admit(size_t piece, const Cancellation& cancellation, const std::function<void()>& take_worker);
  // The worker of an admitted piece is free.
  void leave();

 private:
  size_t tasks_;
  std::function<bool()> has_idle_worker_;
  std::mutex mutex_;
  std::condition_variable has_left_;
  size_t left_ = 0;
};

}  // namespace firesteel::engine
