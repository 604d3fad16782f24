#include "engine/rdd/rdd.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace firesteel::engine::rdd {
namespace {

// A task recurses through the RDDs of its stage.
constexpr size_t max_stage_depth = 5'000;

}  // namespace

struct Rdd::Cache {
  struct Slot {
    std::timed_mutex computing;
    KeptPtr kept;
  };

  KeptPtr get(const Task& task, size_t partition, const std::function<Stream()>& compute) {
    Slot& slot = slot_of(task, partition);
    const auto lock = lock_unless_cancelled(slot.computing, task.cancellation);
    if (slot.kept) return slot.kept;
    Kept kept{store};
    kept.add_all(compute());
    slot.kept = std::make_shared<const Kept>(std::move(kept));
    return slot.kept;
  }

  Slot& slot_of(const Task& task, size_t partition) {
    const std::scoped_lock lock(mutex);
    if (!store) store = task.job.new_store();
    return slots[partition];
  }

  std::mutex mutex;
  std::shared_ptr<BlockStore> store;
  std::unordered_map<size_t, Slot> slots;
};

// Without recursion, as a lineage may be very long.
Rdd::~Rdd() {
  Parents rest = std::move(parents_);
  while (!rest.empty()) {
    const RddPtr last = std::move(rest.back());
    rest.pop_back();
    if (last.use_count() == 1) std::ranges::move(std::exchange(last->parents_, {}), std::back_inserter(rest));
  }
}

Parents Rdd::parents() const {
  const std::scoped_lock lock(mutex_);
  return parents_;
}

// This and what it comes from, parents first, as far back as those that are done.
Parents Rdd::lineage(const std::function<bool(const Rdd&)>& is_done) {
  Parents ordered;
  std::unordered_set<const Rdd*> seen;
  std::vector<std::pair<RddPtr, Parents>> path;
  const auto enter = [&](const RddPtr& rdd) {
    if (!is_done(*rdd) && seen.insert(rdd.get()).second) path.emplace_back(rdd, rdd->parents());
  };
  for (enter(shared_from_this()); !path.empty();) {
    auto& [rdd, unvisited] = path.back();
    if (unvisited.empty()) {
      ordered.push_back(std::move(rdd));
      path.pop_back();
      continue;
    }
    const RddPtr parent = std::move(unvisited.back());
    unvisited.pop_back();
    enter(parent);
  }
  return ordered;
}

std::optional<Shape> Rdd::known_shape() const {
  const std::scoped_lock lock(mutex_);
  return shape_;
}

Shape Rdd::shape(Job& job) {
  for (const RddPtr& rdd : lineage([](const Rdd& each) { return each.known_shape().has_value(); })) {
    const auto working = lock_unless_cancelled(rdd->working_, job.cancellation());
    if (rdd->known_shape()) continue;
    const Shape shape = rdd->measure(job, rdd->parents());
    const std::scoped_lock lock(rdd->mutex_);
    rdd->shape_ = shape;
  }
  return known_shape().value();
}

void Rdd::prepare(Job& job) {
  shape(job);
  std::unordered_map<const Rdd*, size_t> depths;
  for (RddPtr& each : lineage(&Rdd::is_settled)) {
    const RddPtr rdd = std::move(each);  // What no later stage reads is freed as the job goes on.
    size_t depth = 1;
    for (const RddPtr& parent : rdd->parents()) depth = std::max(depth, depths[parent.get()] + 1);
    if (depth > max_stage_depth) {
      throw Error(ErrorKind::Execution, "FIRESTEEL_LIMIT",
                  fmt::format("An RDD may be {} steps from its last shuffle or checkpoint at most.", max_stage_depth));
    }
    rdd->settle(job);
    depths[rdd.get()] = rdd->is_settled() ? 0 : depth;
  }
}

void Rdd::settle(Job& job) {
  if (const std::scoped_lock lock(mutex_); !wants_checkpoint_ && !is_shuffle()) return;
  const auto working = lock_unless_cancelled(working_, job.cancellation());
  if (is_settled()) return;
  const Parents sources = parents();
  std::vector<KeptPtr> partitions = compute_all(job, sources);
  const std::scoped_lock lock(mutex_);
  settled_ = std::move(partitions);
  parents_.clear();
  cache_.reset();
}

std::vector<KeptPtr> Rdd::compute_all(Job& job, const Parents& /*parents*/) {
  std::vector<Kept> partitions(shape(job).partitions, Kept{job.new_store()});
  job.run_stage(all_partitions(partitions.size()),
                [&](const Task& task, size_t partition) { partitions[partition].add_all(open(task, partition)); });
  return shared(std::move(partitions));
}

Pipeline Rdd::pipeline(const Task& task, size_t partition) {
  std::unique_lock lock(mutex_);
  if (settled_) return {stream_of(settled_->at(partition))};
  const Parents sources = parents_;
  const std::shared_ptr<Cache> cache = cache_;
  lock.unlock();
  if (!cache) return compute(task, sources, partition);
  return {
      stream_of(cache->get(task, partition, [&] { return run_in_worker(compute(task, sources, partition), task); }))};
}

void Rdd::set_persisted(bool persisted) {
  const std::scoped_lock lock(mutex_);
  if (persisted != (cache_ != nullptr)) cache_ = persisted ? std::make_shared<Cache>() : nullptr;
}

void Rdd::checkpoint() {
  const std::scoped_lock lock(mutex_);
  wants_checkpoint_ = true;
}

bool Rdd::is_settled() const {
  const std::scoped_lock lock(mutex_);
  return settled_.has_value();
}

Blocks collect(Job& job, Rdd& rdd, std::span<const size_t> partitions, ResultLimit& limit) {
  const size_t count = rdd.shape(job).partitions;
  for (const size_t partition : partitions) {
    if (partition < count) continue;
    throw Error(ErrorKind::IllegalArgument, "",
                fmt::format("Attempting to access a non-existent partition: {}. Total number of partitions: {}",
                            partition, count));
  }
  rdd.prepare(job);
  std::vector<Blocks> results(partitions.size());
  job.run_stage(partitions, [&](const Task& task, size_t place) {
    const Stream stream = rdd.open(task, task.partition);
    while (std::optional<Blocks> blocks = stream()) {
      limit.add(size_of(*blocks));
      std::ranges::move(*blocks, std::back_inserter(results[place]));
    }
  });
  Blocks all;
  for (Blocks& blocks : results) std::ranges::move(blocks, std::back_inserter(all));
  return all;
}

}  // namespace firesteel::engine::rdd
