#pragma once

// An action on an RDD is a job. It runs in stages, one for each shuffle and a last one, with a task for each partition.

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "common/cancellation.h"
#include "engine/rdd/blocks.h"
#include "workers/worker.h"

namespace firesteel::engine::rdd {

// What the jobs of a SparkContext share.
struct Context {
  std::shared_ptr<workers::Reserve> workers;
  std::shared_ptr<Space> space;
  size_t threads;
  std::atomic<int64_t> stages = 0;
  std::atomic<int64_t> tasks = 0;
};

class Job;

struct Task {
  Job& job;
  const Cancellation& cancellation;
  int64_t stage;
  int64_t id;
  size_t partition;
};

class Job {
 public:
  // `properties` are pickled for TaskContext.getLocalProperty.
  Job(std::shared_ptr<Context> context, std::string properties, const Cancellation& cancellation)
      : context_(std::move(context)), properties_(std::move(properties)), cancellation_(cancellation) {}

  Context& context() const { return *context_; }
  const std::string& properties() const { return properties_; }
  const Cancellation& cancellation() const { return cancellation_; }
  std::shared_ptr<BlockStore> new_store() const { return std::make_shared<BlockStore>(context_->space); }

  // Calls `run` with a task for each of the partitions, and its place among them. The first failure ends the others.
  void run_stage(std::span<const size_t> partitions, const std::function<void(const Task&, size_t place)>& run);

  // What the tasks of this job share under a key. The first to ask makes it.
  template <class T>
  std::shared_ptr<T> shared(const void* key, const std::function<std::shared_ptr<T>()>& make) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& state = shared_[key];
    if (!state) state = make();
    return std::static_pointer_cast<T>(state);
  }

 private:
  std::shared_ptr<Context> context_;
  std::string properties_;
  const Cancellation& cancellation_;
  std::mutex mutex_;
  std::map<const void*, std::shared_ptr<void>> shared_;
};

inline constexpr std::chrono::milliseconds poll_interval(50);

// For a mutex that another job may hold for long.
std::unique_lock<std::timed_mutex> lock_unless_cancelled(std::timed_mutex& mutex, const Cancellation& cancellation);
std::vector<size_t> all_partitions(size_t count);

}  // namespace firesteel::engine::rdd
