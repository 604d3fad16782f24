#include "connect/operation.h"

#include <fmt/core.h>

#include <chrono>
#include <system_error>
#include <utility>

namespace firesteel::connect {
namespace {

// Address space: only the pages that a request reaches take memory, and only until it ends.
constexpr size_t stack_size = size_t{512} << 20;
constexpr size_t max_waiting_responses = 2;
constexpr std::chrono::milliseconds poll_interval(50);

}  // namespace

Operation::Operation(std::function<void(Operation&)> work) : work_(std::move(work)) {
  const auto start = [](void* self) -> void* {
    static_cast<Operation*>(self)->run();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  const int error = pthread_create(&thread_, &attributes, start, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw Error(ErrorKind::Execution, "",
                fmt::format("Cannot start a thread for the query: {}.", std::generic_category().message(error)));
  }
}

Operation::~Operation() {
  cancel();
  pthread_join(thread_, nullptr);
}

void Operation::run() {
  std::exception_ptr failure;
  try {
    std::exchange(work_, nullptr)(*this);  // What the work has captured is destroyed on this stack, too.
  } catch (...) {
    failure = std::current_exception();
  }
  {
    const std::scoped_lock lock(mutex_);
    failure_ = std::move(failure);
    ended_ = true;
  }
  changed_.notify_all();
}

std::optional<std::string> Operation::next(const Poll& poll) {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, poll_interval, [this] { return ended_ || !responses_.empty(); })) {
    lock.unlock();
    poll();
    lock.lock();
  }
  if (responses_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return std::nullopt;
  }
  std::string response = std::move(responses_.front());
  responses_.pop_front();
  changed_.notify_all();
  return response;
}

void Operation::cancel() {
  const std::scoped_lock lock(mutex_);
  cancellation_.cancel();
  changed_.notify_all();
}

void Operation::stop() {
  cancel();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return ended_; });
}

void Operation::send(std::string response) {
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return responses_.size() < max_waiting_responses || cancellation_.is_cancelled(); });
    cancellation_.throw_if_cancelled();
    responses_.push_back(std::move(response));
  }
  changed_.notify_all();
}

}  // namespace firesteel::connect
