#include "engine/udf/python_stage.h"

#include <algorithm>
#include <limits>

namespace firesteel::engine {
namespace {

size_t limit_of(const plan::Settings& settings, std::string_view key) {
  const int64_t limit = settings.number(key);
  return limit > 0 ? static_cast<size_t>(limit) : std::numeric_limits<size_t>::max();
}

workers::UdfTask in_partition(workers::UdfTask task, int partition) {
  task.partition = partition;
  return task;
}

}  // namespace

PartitionRun::PartitionRun(const PythonStage& stage, const RowBuffer& rows, int partition, const UdfRunner& runner)
    : stage_(stage),
      batch_rows_(limit_of(runner.settings(), "spark.sql.execution.arrow.maxRecordsPerBatch")),
      batch_bytes_(limit_of(runner.settings(), "spark.sql.execution.arrow.maxBytesPerBatch")),
      sent_(rows),
      encoder_(stage.task.input, runner.settings().time_zone()),
      worker_(runner.workers().start(in_partition(stage.task, partition), runner.settings(), runner.cancellation())),
      passed_(rows) {}

std::optional<std::string> PartitionRun::next_input() {
  while (encoder_.rows() < batch_rows_ && (encoder_.rows() == 0 || encoder_.bytes() < batch_bytes_)) {
    if (unsent_rows_ == 0) {
      if (!sent_.next()) break;
      sent_rows_ = 0;
      unsent_rows_ = sent_.chunk().GetRowCount();
      sent_views_.clear();
      for (size_t i = 0; i < stage_.input_columns.size(); ++i) {
        sent_views_.push_back(view_of(sent_.chunk().GetVector(stage_.input_columns[i]), stage_.task.input[i].type));
      }
    }
    const size_t count = std::min(unsent_rows_, batch_rows_ - encoder_.rows());
    encoder_.append({sent_views_, sent_rows_ + unsent_rows_}, sent_rows_, count);
    sent_rows_ += count;
    unsent_rows_ -= count;
  }
  return encoder_.rows() > 0 ? std::optional(encoder_.finish()) : std::nullopt;
}

bool PartitionRun::next_results() {
  while (!results_ || used_results_ == results_->rows()) {
    results_ = worker_->next([this] { return next_input(); });
    used_results_ = 0;
    if (!results_) return false;
  }
  return true;
}

size_t PartitionRun::read(duck::DataChunk& chunk) {
  if (!passed_.next()) {
    // An iterator UDF may still fail after its last batch.
    if (next_results()) throw internal_error("A worker sent more rows than it was given.");
    return 0;
  }
  const size_t rows = passed_.chunk().GetRowCount();
  for (size_t i = 0; i < stage_.passed_columns; ++i) chunk.GetVector(i).Reference(passed_.chunk().GetVector(i));
  std::vector<std::unique_ptr<VectorWriter>> writers;
  for (const DataType& type : stage_.result_types) {
    duck::Vector vector = chunk.GetVector(stage_.passed_columns + writers.size());
    vector.SetSize(rows);
    writers.push_back(std::make_unique<VectorWriter>(std::move(vector), type));
  }
  for (size_t done = 0; done < rows;) {
    if (!next_results()) throw internal_error("A worker sent fewer rows than it was given.");
    const size_t count = std::min(rows - done, results_->rows() - used_results_);
    for (size_t i = 0; i < writers.size(); ++i) {
      const DataType& type = stage_.result_types[i];
      copy_rows(type, result_view(*results_, i, type), used_results_, *writers[i], done, count);
    }
    used_results_ += count;
    done += count;
  }
  for (const auto& writer : writers) writer->finish();
  return rows;
}

}  // namespace firesteel::engine
