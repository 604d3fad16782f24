#include <map>
#include <utility>

#include "engine/rdd/operators.h"
#include "runtime/spark/random.h"

namespace firesteel::engine::rdd {
namespace {

// What a task gathers before it stores it. More makes fewer and larger reads of what has spilled.
constexpr size_t gathered_size = size_t{8} << 20;

// The blocks of one task, by the partition that they go to.
class Buckets {
 public:
  explicit Buckets(BlockStore& store) : store_(store) {}

  void add(size_t partition, std::string block) {
    size_ += sizeof(std::string) + block.size();
    gathered_[partition].push_back(std::move(block));
    if (size_ >= gathered_size) flush();
  }

  std::vector<std::pair<size_t, BlockStore::Stored>> finish() {
    flush();
    return std::move(stored_);
  }

 private:
  void flush() {
    for (auto& [partition, blocks] : gathered_) stored_.emplace_back(partition, store_.put(std::move(blocks)));
    gathered_.clear();
    size_ = 0;
  }

  BlockStore& store_;
  std::map<size_t, Blocks> gathered_;
  size_t size_ = 0;
  std::vector<std::pair<size_t, BlockStore::Stored>> stored_;
};

using Distribute = void (*)(BlockReader& blocks, size_t from, size_t partitions, Buckets& buckets);

void by_key(BlockReader& blocks, size_t /*from*/, size_t /*partitions*/, Buckets& buckets) {
  while (const std::optional<std::string> number = blocks.next())
    buckets.add(std::stoul(*number), blocks.next().value());
}

// Java's Random.nextInt.
size_t random_below(runtime::spark::XorShift& random, uint64_t bound) {
  constexpr uint64_t range = uint64_t{1} << 31;
  uint64_t bits = random.next_bits(31);
  if ((bound & (bound - 1)) == 0) return bits * bound / range;
  while (bits - (bits % bound) + bound > range) bits = random.next_bits(31);
  return bits % bound;
}

void in_turn(BlockReader& blocks, size_t from, size_t partitions, Buckets& buckets) {
  runtime::spark::XorShift random(static_cast<int64_t>(from));
  size_t position = random_below(random, partitions);
  while (std::optional<std::string> block = blocks.next()) buckets.add(++position % partitions, std::move(*block));
}

class Shuffled final : public Rdd {
 public:
  Shuffled(RddPtr parent, size_t partitions, Distribute distribute)
      : Rdd({std::move(parent)}), partitions_(partitions), distribute_(distribute) {}

 private:
  bool is_shuffle() const override { return true; }

  Shape measure(Job& /*job*/, const Parents& parents) override {
    return {partitions_, parents[0]->known_shape().value().rows};
  }

  Pipeline compute(const Task& /*task*/, const Parents& /*parents*/, size_t /*partition*/) override {
    throw internal_error("A shuffle was read before it had run.");
  }

  // A new partition has the blocks of each old one in turn.
  std::vector<KeptPtr> compute_all(Job& job, const Parents& parents) override {
    const std::shared_ptr<BlockStore> store = job.new_store();
    std::vector<std::vector<std::pair<size_t, BlockStore::Stored>>> outputs(parents[0]->shape(job).partitions);
    job.run_stage(all_partitions(outputs.size()), [&](const Task& task, size_t from) {
      BlockReader blocks(parents[0]->open(task, from));
      Buckets buckets(*store);
      distribute_(blocks, from, partitions_, buckets);
      outputs[from] = buckets.finish();
    });
    std::vector<Kept> gathered(partitions_, Kept{store});
    for (auto& output : outputs) {
      for (auto& [partition, stored] : output) gathered.at(partition).parts.push_back(std::move(stored));
    }
    return shared(std::move(gathered));
  }

  size_t partitions_;
  Distribute distribute_;
};

}  // namespace

RddPtr shuffled_by_key(RddPtr parent, size_t partitions) {
  return std::make_shared<Shuffled>(std::move(parent), partitions, by_key);
}

RddPtr shuffled_evenly(RddPtr parent, size_t partitions) {
  return std::make_shared<Shuffled>(std::move(parent), partitions, in_turn);
}

}  // namespace firesteel::engine::rdd
