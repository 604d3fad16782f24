#pragma once

#include <optional>
#include <vector>

#include "arrow/ipc.h"
#include "engine/duck/row_buffer.h"
#include "engine/udf/udf_runner.h"
#include "workers/worker_pool.h"

namespace firesteel::engine {

// What a Python stage does to the rows of each partition.
struct PythonStage {
  workers::UdfTask task;
  std::vector<size_t> input_columns;  // where the buffered rows have each of the task's inputs
  size_t passed_columns;              // the first so many of the buffered columns go on
  std::vector<DataType> result_types;
};

// Gives the rows of one partition to a worker, and pairs them with what comes back.
class PartitionRun {
 public:
  PartitionRun(const PythonStage& stage, const RowBuffer& rows, int partition, const UdfRunner& runner);

  // Fills the first columns of the chunk with the passed columns and then the results. Gives 0 rows at the end.
  size_t read(duck::DataChunk& chunk);

 private:
  std::optional<std::string> next_input();
  bool next_results();

  const PythonStage& stage_;
  size_t batch_rows_;
  size_t batch_bytes_;

  // Runs ahead of `passed_`, by a batch or as far as an iterator UDF reads.
  RowBuffer::Cursor sent_;
  std::vector<ColumnView> sent_views_;
  size_t sent_rows_ = 0;
  size_t unsent_rows_ = 0;
  arrow::BatchEncoder encoder_;

  std::unique_ptr<workers::UdfRun> worker_;
  RowBuffer::Cursor passed_;
  std::optional<Table> results_;
  size_t used_results_ = 0;
};

}  // namespace firesteel::engine
