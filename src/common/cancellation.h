#pragma once

#include <atomic>

#include "common/error.h"

namespace firesteel {

// Asks a query to stop. Any thread may cancel; whatever loops or waits for the query polls.
class Cancellation {
 public:
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  bool is_cancelled() const { return cancelled_.load(std::memory_order_relaxed); }
  void throw_if_cancelled() const {
    if (is_cancelled()) throw Error(ErrorKind::Interrupted, "OPERATION_CANCELED", "Operation has been canceled.");
  }
  // For generated code, which reads the flag as a byte.
  const std::atomic<bool>& flag() const { return cancelled_; }

 private:
  std::atomic<bool> cancelled_ = false;
};

}  // namespace firesteel
