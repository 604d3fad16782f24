#include "engine/rdd/operators.h"

#include <algorithm>
#include <utility>

namespace firesteel::engine::rdd {
namespace {

Shape shape_of(const RddPtr& measured) { return measured->known_shape().value(); }

Shape total_of(const Parents& parents) {
  Shape total;
  for (const RddPtr& parent : parents) {
    total.partitions += shape_of(parent).partitions;
    total.rows += shape_of(parent).rows;
  }
  return total;
}

// Where one of `runs` even runs of `count` things starts.
size_t start_of_run(size_t run, size_t runs, size_t count) { return run * count / runs; }

using BlockPair = std::pair<std::string, std::string>;

Stream stream_of_pairs(std::function<std::optional<BlockPair>()> next_pair) {
  return [next_pair = std::move(next_pair)]() -> std::optional<Blocks> {
    Blocks blocks;
    for (size_t size = 0; size < message_size;) {
      std::optional<BlockPair> pair = next_pair();
      if (!pair) break;
      size += sizeof(BlockPair) + pair->first.size() + pair->second.size();
      blocks.push_back(std::move(pair->first));
      blocks.push_back(std::move(pair->second));
    }
    return blocks.empty() ? std::nullopt : std::optional(std::move(blocks));
  };
}

class Parallelized final : public Rdd {
 public:
  Parallelized(Kept blocks, Shape shape) : blocks_(std::move(blocks)), shape_(shape) {}

 private:
  Shape measure(Job& /*job*/, const Parents& /*parents*/) override { return shape_; }

  Pipeline compute(const Task& /*task*/, const Parents& /*parents*/, size_t partition) override {
    const auto start = [&](size_t run) {
      return blocks_.parts.begin() + static_cast<ptrdiff_t>(start_of_run(run, shape_.partitions, blocks_.parts.size()));
    };
    return {stream_of(std::make_shared<const Kept>(Kept{blocks_.store, {start(partition), start(partition + 1)}}))};
  }

  Kept blocks_;  // one in each part
  Shape shape_;
};

class Mapped final : public Rdd {
 public:
  Mapped(RddPtr parent, std::string command)
      : Rdd({std::move(parent)}), command_(std::make_shared<const std::string>(std::move(command))) {}

 private:
  Shape measure(Job& /*job*/, const Parents& parents) override { return total_of(parents); }

  Pipeline compute(const Task& task, const Parents& parents, size_t partition) override {
    Pipeline pipeline = parents[0]->pipeline(task, partition);
    pipeline.steps.push_back({command_, partition});
    return pipeline;
  }

  std::shared_ptr<const std::string> command_;
};

class United final : public Rdd {
 public:
  using Rdd::Rdd;

 private:
  Shape measure(Job& /*job*/, const Parents& parents) override { return total_of(parents); }

  Pipeline compute(const Task& task, const Parents& parents, size_t partition) override {
    auto parent = parents.begin();
    for (; partition >= shape_of(*parent).partitions; ++parent) partition -= shape_of(*parent).partitions;
    return (*parent)->pipeline(task, partition);
  }
};

class UnitedByPartition final : public Rdd {
 public:
  using Rdd::Rdd;

 private:
  Shape measure(Job& /*job*/, const Parents& parents) override {
    return {shape_of(parents[0]).partitions, total_of(parents).rows};
  }

  Pipeline compute(const Task& task, const Parents& parents, size_t partition) override {
    return {concatenated(parents.size(), [=](size_t parent) { return parents[parent]->open(task, partition); })};
  }
};

class Coalesced final : public Rdd {
 public:
  Coalesced(RddPtr parent, size_t partitions) : Rdd({std::move(parent)}), most_(partitions) {}

 private:
  Shape measure(Job& /*job*/, const Parents& parents) override {
    const Shape before = total_of(parents);
    return {std::min(before.partitions, most_), before.rows};
  }

  Pipeline compute(const Task& task, const Parents& parents, size_t partition) override {
    const RddPtr& parent = parents[0];
    const size_t before = shape_of(parent).partitions;
    const size_t first = start_of_run(partition, std::min(before, most_), before);
    const size_t count = start_of_run(partition + 1, std::min(before, most_), before) - first;
    if (count == 1) return parent->pipeline(task, first);
    return {concatenated(count, [=](size_t next) { return parent->open(task, first + next); })};
  }

  size_t most_;
};

class Zipped final : public Rdd {
 public:
  using Rdd::Rdd;

 private:
  Shape measure(Job& /*job*/, const Parents& parents) override { return shape_of(parents[0]); }

  Pipeline compute(const Task& task, const Parents& parents, size_t partition) override {
    return {stream_of_pairs([left = BlockReader(parents[0]->open(task, partition)),
                             right = BlockReader(parents[1]->open(task, partition))]() mutable {
      std::optional<std::string> first = left.next();
      std::optional<std::string> second = right.next();
      if (first && second) return std::optional(BlockPair(std::move(*first), std::move(*second)));
      if (!first && !second) return std::optional<BlockPair>();
      throw Error(ErrorKind::Execution, "", "Can only zip RDDs with same number of elements in each partition");
    })};
  }
};

class Cartesian final : public Rdd {
 public:
  using Rdd::Rdd;

 private:
  Shape measure(Job& /*job*/, const Parents& parents) override {
    const Shape left = shape_of(parents[0]);
    const Shape right = shape_of(parents[1]);
    return {left.partitions * right.partitions, left.rows * right.rows};
  }

  Pipeline compute(const Task& task, const Parents& parents, size_t partition) override {
    const size_t across = shape_of(parents[1]).partitions;
    const auto kept = std::make_shared<Kept>(Kept{task.job.new_store()});
    kept->add_all(parents[1]->open(task, partition % across));
    BlockReader left(parents[0]->open(task, partition / across));
    std::optional<std::string> first = left.next();
    return {stream_of_pairs([kept, left = std::move(left), first = std::move(first),
                             right = BlockReader(stream_of(kept))]() mutable -> std::optional<BlockPair> {
      for (; first; first = left.next(), right = BlockReader(stream_of(kept))) {
        if (std::optional<std::string> second = right.next()) return BlockPair(*first, std::move(*second));
      }
      return std::nullopt;
    })};
  }
};

}  // namespace

RddPtr parallelized(Context& context, const Stream& blocks, Shape shape) {
  Kept kept{std::make_shared<BlockStore>(context.space)};
  BlockReader reader(blocks);
  while (std::optional<std::string> block = reader.next()) kept.parts.push_back(kept.store->put({std::move(*block)}));
  return std::make_shared<Parallelized>(std::move(kept), shape);
}

RddPtr mapped(RddPtr parent, std::string command) {
  return std::make_shared<Mapped>(std::move(parent), std::move(command));
}

RddPtr united(Parents parents) { return std::make_shared<United>(std::move(parents)); }

RddPtr united_by_partition(Parents parents) { return std::make_shared<UnitedByPartition>(std::move(parents)); }

RddPtr coalesced(RddPtr parent, size_t partitions) {
  return std::make_shared<Coalesced>(std::move(parent), partitions);
}

RddPtr zipped(RddPtr left, RddPtr right) {
  return std::make_shared<Zipped>(Parents{std::move(left), std::move(right)});
}

RddPtr cartesian(RddPtr left, RddPtr right) {
  return std::make_shared<Cartesian>(Parents{std::move(left), std::move(right)});
}

}  // namespace firesteel::engine::rdd
