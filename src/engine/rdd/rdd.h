#pragma once

// What the JVM does for PySpark's RDDs: it knows their lineage, and moves, keeps and shuffles their blocks.

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/rdd/python_task.h"
#include "engine/result_limit.h"

namespace firesteel::engine::rdd {

class Rdd;
using RddPtr = std::shared_ptr<Rdd>;
using Parents = std::vector<RddPtr>;

struct Shape {
  size_t partitions = 0;
  double rows = 0;  // a guess
};

// Threads may share it.
class Rdd : public std::enable_shared_from_this<Rdd> {
 public:
  explicit Rdd(Parents parents = {}) : parents_(std::move(parents)) {}
  Rdd(const Rdd&) = delete;
  Rdd& operator=(const Rdd&) = delete;
  virtual ~Rdd();

  // Lists files, if it has to, the first time.
  Shape shape(Job& job);
  std::optional<Shape> known_shape() const;
  // Runs the shuffles and checkpoints that this comes from.
  void prepare(Job& job);
  // These two need it to be prepared.
  Pipeline pipeline(const Task& task, size_t partition);
  Stream open(const Task& task, size_t partition) { return run_in_worker(pipeline(task, partition), task); }

  // Each partition is kept from when it is next computed.
  void set_persisted(bool persisted);
  // The next job computes all partitions, and then the lineage is forgotten.
  void checkpoint();
  // Whether all partitions are kept for good.
  bool is_settled() const;

 protected:
  // The parents' shapes are known.
  virtual Shape measure(Job& job, const Parents& parents) = 0;
  virtual Pipeline compute(const Task& task, const Parents& parents, size_t partition) = 0;
  // Whether there is no way to compute one partition without the others.
  virtual bool is_shuffle() const { return false; }
  virtual std::vector<KeptPtr> compute_all(Job& job, const Parents& parents);

 private:
  struct Cache;

  Parents parents() const;
  Parents lineage(const std::function<bool(const Rdd&)>& is_done);
  void settle(Job& job);

  std::timed_mutex working_;  // held while it is measured or settled
  mutable std::mutex mutex_;
  Parents parents_;
  std::optional<Shape> shape_;
  std::shared_ptr<Cache> cache_;
  bool wants_checkpoint_ = false;
  std::optional<std::vector<KeptPtr>> settled_;
};

// The blocks of these partitions, in turn.
Blocks collect(Job& job, Rdd& rdd, std::span<const size_t> partitions, ResultLimit& limit);

}  // namespace firesteel::engine::rdd
