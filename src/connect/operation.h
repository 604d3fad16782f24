#pragma once

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "common/cancellation.h"

namespace firesteel::connect {

// Called now and then while a caller waits. It may throw to give up, as for Ctrl-C.
using Poll = std::function<void()>;

// One request at work on a thread of its own, whose stack is large enough for the deepest plan.
class Operation {
 public:
  explicit Operation(std::function<void(Operation&)> work);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation();

  // The next response, or nothing once the work has ended. Throws what the work threw.
  std::optional<std::string> next(const Poll& poll);
  void cancel();
  // Cancels the work and waits for it to end, as the destructor does.
  void stop();

  // For the work. `send` waits while the reader is behind, which bounds the memory that results take.
  void send(std::string response);
  const Cancellation& cancellation() const { return cancellation_; }

 private:
  void run();

  std::function<void(Operation&)> work_;
  Cancellation cancellation_;
  pthread_t thread_{};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> responses_;
  std::exception_ptr failure_;
  bool ended_ = false;
};

}  // namespace firesteel::connect
