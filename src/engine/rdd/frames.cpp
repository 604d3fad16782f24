#include "engine/rdd/frames.h"

#include <algorithm>
#include <condition_variable>

#include "arrow/ipc.h"
#include "connect/session.h"
#include "engine/catalog/session_catalog.h"
#include "engine/lowering/partition_count.h"
#include "plan/rdd_rows.h"

namespace firesteel::engine::rdd {
namespace {

// Few enough for the rows that Python makes of a block to stay in the cache.
constexpr size_t rows_per_block = 4096;
// How many blocks the query may be ahead of the tasks.
constexpr size_t most_unread = 64;

// A DataFrame whose tables keep the files that they had in its first call, which must end before another starts.
class FixedFrame {
 public:
  explicit FixedFrame(std::unique_ptr<connect::Frame> frame) : frame_(std::move(frame)) {}

  std::unique_ptr<connect::Operation> start(std::function<void(connect::Call&, const plan::PlanPtr&)> work) const {
    return frame_->start(
        [listings = listings_, work = std::move(work)](connect::Call& call, const plan::PlanPtr& plan) {
          work(call, dynamic_cast<SessionCatalog&>(call.catalog()).with_fixed_tables(plan, *listings, call.request()));
        });
  }

 private:
  std::unique_ptr<connect::Frame> frame_;
  std::shared_ptr<SessionCatalog::FixedListings> listings_ = std::make_shared<SessionCatalog::FixedListings>();
};

// One run of a DataFrame's query. It gives the partitions in order, while tasks read them side by side.
class QueryRun {
 public:
  QueryRun(const FixedFrame& frame, size_t partitions, std::shared_ptr<BlockStore> store)
      : store_(std::move(store)), partitions_(partitions) {
    // Ends the run even if the session has stopped, and so the work is dropped.
    const std::shared_ptr<QueryRun> ending(this, [](QueryRun* run) { run->end(); });
    operation_ = frame.start([ending](connect::Call& call, const plan::PlanPtr& plan) { ending->produce(call, plan); });
  }

  ~QueryRun() {
    operation_->cancel();
    const std::scoped_lock lock(mutex_);
    is_dropped_ = true;
    changed_.notify_all();
  }

  // Waits for the block, unless the partition has no such one.
  std::optional<BlockStore::Stored> block(size_t partition, size_t index, const Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    while (index == partitions_[partition].size()) {
      if (current_ > partition) return std::nullopt;
      if (has_ended_) rethrow(lock);
      is_awaited_ = true;
      changed_.notify_all();
      changed_.wait_for(lock, poll_interval);
      cancellation.throw_if_cancelled();
    }
    if (unread_ == most_unread / 2 + 1) changed_.notify_all();
    if (unread_ > 0) --unread_;
    return partitions_[partition][index];
  }

  const std::shared_ptr<BlockStore>& store() const { return store_; }
  // Once the last partition has been read.
  size_t rows() const { return rows_; }

 private:
  void produce(connect::Call& call, const plan::PlanPtr& plan) {
    arrow::BatchEncoder encoder(call.schema(plan), call.settings().time_zone());
    size_t partition = 0;
    const auto flush = [&](size_t next_partition) {
      publish(encoder, next_partition, call.cancellation());
      partition = next_partition;
    };
    call.execute(plan, [&](const Batch& batch) {
      const auto partition_of = [&](size_t row) {
        return std::clamp<size_t>(batch.columns.back().at<int32_t>(row), partition, partitions_.size() - 1);
      };
      for (size_t first = 0, end = 0; first < batch.rows; first = end) {
        if (partition_of(first) != partition) flush(partition_of(first));
        while (end < batch.rows && partition_of(end) == partition) ++end;
        encoder.append(batch, first, end - first);
        if (encoder.rows() >= rows_per_block || encoder.bytes() >= message_size) flush(partition);
      }
    });
    publish(encoder, partition, call.cancellation());
    is_complete_ = true;
  }

  void publish(arrow::BatchEncoder& encoder, size_t next_partition, const Cancellation& cancellation) {
    rows_ += encoder.rows();
    const auto stored = encoder.rows() > 0 ? std::optional(store_->put({encoder.finish()})) : std::nullopt;
    std::unique_lock lock(mutex_);
    if (stored) partitions_[current_].push_back(*stored);
    current_ = next_partition;
    is_awaited_ = false;
    changed_.notify_all();
    for (unread_ += stored ? 1 : 0; unread_ > most_unread && !is_awaited_ && !is_dropped_;) {
      changed_.wait_for(lock, poll_interval);
      cancellation.throw_if_cancelled();
    }
  }

  void end() {
    const std::scoped_lock lock(mutex_);
    if (is_complete_) current_ = partitions_.size();
    has_ended_ = true;
    changed_.notify_all();
  }

  [[noreturn]] void rethrow(std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    operation_->next([] {});
    throw internal_error("A query ended without its rows.");
  }

  std::shared_ptr<BlockStore> store_;
  size_t rows_ = 0;
  bool is_complete_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::vector<BlockStore::Stored>> partitions_;
  size_t current_ = 0;  // those before it are complete
  size_t unread_ = 0;
  bool is_awaited_ = false;
  bool is_dropped_ = false;
  bool has_ended_ = false;

  std::unique_ptr<connect::Operation> operation_;  // last, as it uses the rest until it is destroyed
};

class FrameRows final : public Rdd {
 public:
  explicit FrameRows(std::unique_ptr<connect::Frame> frame) : frame_(std::move(frame)) {}

 private:
  Shape measure(Job& job, const Parents& /*parents*/) override {
    std::optional<int64_t> count;
    double rows = 0;
    size_t cores = 1;
    const auto ask = [&](connect::Call& call, const plan::PlanPtr& plan) {
      count = call.count_partitions(plan);
      rows = estimate_rows(*plan);
      if (!keeps_keys_together(*plan)) cores = static_cast<size_t>(call.settings().default_parallelism());
    };
    frame_.start(ask)->next([&] { job.cancellation().throw_if_cancelled(); });
    return count ? Shape{static_cast<size_t>(*count), rows} : run_now(job, cores);
  }

  // After a shuffle the partitions depend on the size of the result. So, like Spark, we compute it once and keep it.
  Shape run_now(Job& job, size_t cores) {
    QueryRun run(frame_, 1, job.new_store());
    std::vector<BlockStore::Stored> blocks;
    while (auto block = run.block(0, blocks.size(), job.cancellation())) blocks.push_back(std::move(*block));
    const auto rows = static_cast<double>(run.rows());
    std::vector<Kept> partitions(rows <= few_rows ? 1 : cores, Kept{run.store()});
    for (size_t i = 0; i < blocks.size(); ++i)
      partitions[i * partitions.size() / blocks.size()].parts.push_back(std::move(blocks[i]));
    result_ = shared(std::move(partitions));
    return {result_.size(), rows};
  }

  Pipeline compute(const Task& task, const Parents& /*parents*/, size_t partition) override {
    if (!result_.empty()) return {stream_of(result_[partition])};
    // The job keeps this too, so that no other RDD can take its address.
    using Running = std::pair<RddPtr, std::unique_ptr<QueryRun>>;
    const auto running = task.job.shared<Running>(this, [&] {
      auto run = std::make_unique<QueryRun>(frame_, known_shape().value().partitions, task.job.new_store());
      return std::make_shared<Running>(shared_from_this(), std::move(run));
    });
    return {[running, partition, &cancellation = task.cancellation, next = size_t{0}]() mutable {
      const auto block = running->second->block(partition, next, cancellation);
      if (!block) return std::optional<Blocks>();
      ++next;
      return std::optional(running->second->store()->get(*block));
    }};
  }

  FixedFrame frame_;
  std::vector<KeptPtr> result_;
};

class ScannedRows final : public plan::RddRows {
 public:
  ScannedRows(std::shared_ptr<Context> context, RddPtr rdd)
      : context_(std::move(context)), rdd_(std::move(rdd)), shape_(rdd_->known_shape().value()) {}

  size_t partitions() const override { return shape_.partitions; }
  double estimate_rows() const override { return shape_.rows; }

  Opener start(const Cancellation& cancellation) const override {
    const auto job = std::make_shared<Job>(context_, "", cancellation);
    rdd_->prepare(*job);
    return [job, rdd = rdd_, stage = context_->stages++](size_t partition) -> Reader {
      const Task task{*job, job->cancellation(), stage, job->context().tasks++, partition};
      return [blocks = BlockReader(rdd->open(task, partition))]() mutable {
        const std::optional<std::string> block = blocks.next();
        return block ? std::optional(arrow::decode(*block)) : std::nullopt;
      };
    };
  }

 private:
  std::shared_ptr<Context> context_;
  RddPtr rdd_;
  Shape shape_;
};

}  // namespace

RddPtr rows_of(std::unique_ptr<connect::Frame> frame) { return std::make_shared<FrameRows>(std::move(frame)); }

plan::PlanPtr scan_of(std::shared_ptr<Context> context, RddPtr rdd, const DataType& schema) {
  plan::RddScan scan{std::make_shared<const ScannedRows>(std::move(context), std::move(rdd))};
  plan::Columns columns;
  for (const Field& field : schema.fields()) {
    scan.columns.push_back(plan::new_column_id());
    columns.push_back(plan::make_column(scan.columns.back(), field));
  }
  return plan::make_node({.kind = std::move(scan), .output = std::move(columns)});
}

}  // namespace firesteel::engine::rdd
