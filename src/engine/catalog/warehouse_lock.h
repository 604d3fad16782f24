#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "common/cancellation.h"

namespace firesteel::engine {

// Keeps other threads and processes from changing the same parts of a warehouse. It lets go when it or its process
// ends. An object store has no locks, so there it holds back only the threads of this process.
class WarehouseLock {
 public:
  WarehouseLock(const std::string& file, const Cancellation& cancellation);
  WarehouseLock(const WarehouseLock&) = delete;
  WarehouseLock& operator=(const WarehouseLock&) = delete;
  ~WarehouseLock();

  // These wait for their turn.
  void share(std::string_view name);
  void own(std::string_view name);

 private:
  void take(std::string_view name, short kind);

  const Cancellation& cancellation_;
  int descriptor_ = -1;
  std::unique_lock<std::timed_mutex> in_process_;
};

}  // namespace firesteel::engine
