#include "engine/udf/python_stage.h"

#include <algorithm>
#include <limits>

namespace firesteel::engine {
namespace {

constexpr size_t rows_per_chunk = 2048;

size_t limit_of(const plan::Settings& settings, std::string_view key) {
  const int64_t limit = settings.number(key);
  return limit > 0 ? static_cast<size_t>(limit) : std::numeric_limits<size_t>::max();
}

}  // namespace

size_t rows_per_batch(const plan::Settings& settings) {
  return limit_of(settings, "spark.sql.execution.arrow.maxRecordsPerBatch");
}

PieceRun::PieceRun(PythonStage& stage, size_t piece, const UdfRunner& runner)
    : stage_(stage),
      batch_rows_(rows_per_batch(runner.settings())),
      batch_bytes_(limit_of(runner.settings(), "spark.sql.execution.arrow.maxBytesPerBatch")),
      sent_(stage.rows, stage.pieces[piece].first, stage.pieces[piece].rows),
      paired_(stage.rows, stage.pieces[piece].first, stage.pieces[piece].rows),
      encoder_(stage.task.input, runner.settings().time_zone()) {
  workers::UdfTask task = stage.task;
  task.partition = stage.pieces[piece].partition;
  task.group_sizes = stage.pieces[piece].group_sizes;
  stage.admission->admit(piece, runner.cancellation(),
                         [&] { worker_ = runner.workers().start(task, runner.settings(), runner.cancellation()); });
}

PieceRun::~PieceRun() {
  worker_.reset();
  stage_.admission->leave();
}

std::optional<std::string> PieceRun::next_input() {
  while (encoder_.rows() < batch_rows_ && (encoder_.rows() == 0 || encoder_.bytes() < batch_bytes_)) {
    const std::optional<StageRows::Slice> slice = sent_.next(batch_rows_ - encoder_.rows());
    if (!slice) break;
    std::vector<ColumnView> views;
    views.reserve(stage_.input_columns.size());
    for (const size_t column : stage_.input_columns)
      views.push_back(view_of(slice->chunk.GetVector(column), stage_.task.input[views.size()].type));
    encoder_.append({views, slice->first + slice->count}, slice->first, slice->count);
  }
  return encoder_.rows() > 0 ? std::optional(encoder_.finish()) : std::nullopt;
}

bool PieceRun::next_results() {
  while (!results_ || used_results_ == results_->rows()) {
    results_ = worker_->next([this] { return next_input(); });
    used_results_ = 0;
    if (!results_) return false;
  }
  return true;
}

size_t PieceRun::read(duck::DataChunk& chunk) {
  if (stage_.paired) return read_paired(chunk);
  if (!next_results()) return 0;
  const size_t rows = std::min(rows_per_chunk, results_->rows() - used_results_);
  write_results(chunk, 0, rows);
  return rows;
}

size_t PieceRun::read_paired(duck::DataChunk& chunk) {
  const std::optional<StageRows::Slice> slice = paired_.next(rows_per_chunk);
  if (!slice) {
    // An iterator UDF may still fail after its last batch.
    if (next_results()) throw internal_error("A worker sent more rows than it was given.");
    return 0;
  }
  size_t written = 0;
  for (const auto& [buffered, type] : *stage_.paired) {
    const duck::Vector source = slice->chunk.GetVector(buffered);
    if (slice->count == slice->chunk.GetRowCount()) {
      chunk.GetVector(written++).Reference(source);
      continue;
    }
    fill_vector(chunk, written++, type, slice->count,
                [&](ColumnWriter& to) { copy_rows(type, view_of(source, type), slice->first, to, 0, slice->count); });
  }
  write_results(chunk, written, slice->count);
  return slice->count;
}

void PieceRun::write_results(duck::DataChunk& chunk, size_t first_column, size_t rows) {
  std::vector<std::unique_ptr<VectorWriter>> writers;
  for (const DataType& type : stage_.result_types) {
    duck::Vector vector = chunk.GetVector(first_column + writers.size());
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
}

}  // namespace firesteel::engine
