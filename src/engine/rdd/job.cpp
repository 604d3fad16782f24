#include "engine/rdd/job.h"

#include <algorithm>
#include <future>
#include <numeric>

namespace firesteel::engine::rdd {

void Job::run_stage(std::span<const size_t> partitions, const std::function<void(const Task&, size_t)>& run) {
  cancellation_.throw_if_cancelled();
  const int64_t stage = context_->stages++;
  const int64_t first_task = context_->tasks.fetch_add(std::ssize(partitions));
  Cancellation stop;
  workers::Ledger::Entry updates(context_->workers->ledger(), stop);
  std::atomic<size_t> next = 0;
  std::once_flag failing;
  std::exception_ptr failure;
  const auto take_tasks = [&] {
    try {
      for (size_t place = next++; place < partitions.size(); place = next++) {
        stop.throw_if_cancelled();
        run({*this, stop, stage, first_task + static_cast<int64_t>(place), partitions[place]}, place);
      }
    } catch (...) {
      std::call_once(failing, [&] { failure = std::current_exception(); });
      stop.cancel();
    }
  };
  std::vector<std::future<void>> threads(std::min(context_->threads, partitions.size()));
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, take_tasks);
  for (const std::future<void>& thread : threads) {
    while (thread.wait_for(poll_interval) != std::future_status::ready) {
      if (cancellation_.is_cancelled()) stop.cancel();
    }
  }
  updates.commit();  // As in Spark, the tasks that succeeded count even if the stage fails.
  if (failure) std::rethrow_exception(failure);
}

std::unique_lock<std::timed_mutex> lock_unless_cancelled(std::timed_mutex& mutex, const Cancellation& cancellation) {
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_for(poll_interval)) cancellation.throw_if_cancelled();
  return lock;
}

std::vector<size_t> all_partitions(size_t count) {
  std::vector<size_t> partitions(count);
  std::iota(partitions.begin(), partitions.end(), 0);
  return partitions;
}

}  // namespace firesteel::engine::rdd
