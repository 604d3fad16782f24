#pragma once

#include <optional>
#include <vector>

#include "arrow/ipc.h"
#include "engine/udf/pieces.h"
#include "engine/udf/stage_rows.h"
#include "engine/udf/udf_runner.h"
#include "workers/worker_pool.h"

namespace firesteel::engine {

// Buffered rows, and what the workers do to them.
struct PythonStage {
  struct Column {
    size_t buffered;
    DataType type;
  };

  workers::UdfTask task;
  std::vector<size_t> input_columns;  // where the buffered rows have each of the task's inputs
  std::vector<DataType> result_types;
  // Present where each row gets one result. These of its columns go on beside it, and do not pass through a worker.
  std::optional<std::vector<Column>> paired;

  StageRows rows;
  std::vector<Piece> pieces;
  std::optional<Admission> admission;
};

// The most rows that Spark puts in one Arrow batch.
size_t rows_per_batch(const plan::Settings& settings);

// Gives the rows of one piece to a worker, and reads what comes back.
class PieceRun {
 public:
  PieceRun(PythonStage& stage, size_t piece, const UdfRunner& runner);
  PieceRun(const PieceRun&) = delete;
  PieceRun& operator=(const PieceRun&) = delete;
  ~PieceRun();

  // Fills the first columns of the chunk with any paired columns and then the results. Gives 0 rows at the end.
  size_t read(duck::DataChunk& chunk);

 private:
  std::optional<std::string> next_input();
  bool next_results();
  size_t read_paired(duck::DataChunk& chunk);
  void write_results(duck::DataChunk& chunk, size_t first_column, size_t rows);

  PythonStage& stage_;
  size_t batch_rows_;
  size_t batch_bytes_;

  StageRows::Reader sent_;  // ahead of `paired_`, by a batch or as far as the function reads
  StageRows::Reader paired_;
  arrow::BatchEncoder encoder_;
  std::unique_ptr<workers::UdfRun> worker_;
  std::optional<Table> results_;
  size_t used_results_ = 0;
};

}  // namespace firesteel::engine
