#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/duck/query.h"
#include "engine/duck/vectors.h"

namespace firesteel::engine {

// Rows kept between two statements. DuckDB spills them to disk when memory is short.
class RowBuffer {
 public:
  RowBuffer(std::shared_ptr<duck::Connection> connection, std::vector<DataType> types);

  const std::vector<DataType>& types() const { return types_; }
  size_t rows() const { return rows_.GetRowCount(); }
  void append(const duck::DataChunk& chunk, size_t first_row, size_t count);
  // Some rows of the first columns of a chunk.
  void append(const Batch& batch, std::span<const uint32_t> rows);
  // Lets the rows be read, and spilled.
  void seal();
  // Both must be sealed.
  void append(RowBuffer later_rows) { rows_.Combine(std::move(later_rows.rows_)); }

  // Reads the rows in order.
  class Cursor {
   public:
    explicit Cursor(const RowBuffer& buffer);
    bool next() { return buffer_.rows_.Scan(shared_, own_, chunk_); }
    const duck::DataChunk& chunk() const { return chunk_; }

   private:
    const RowBuffer& buffer_;
    duck::ColumnDataCollection::SharedScanState shared_;
    duck::ColumnDataCollection::WorkerScanState own_;
    duck::DataChunk chunk_;
  };

 private:
  std::shared_ptr<duck::Connection> connection_;
  std::vector<DataType> types_;
  std::vector<duck::LogicalType> duck_types_;
  duck::ColumnDataCollection rows_;
  std::optional<duck::ColumnDataCollection::AppendState> appending_;
  std::optional<duck::DataChunk> chosen_;
};

// Like Query::read, but `sink` gets no row unless the whole statement succeeds.
void read_when_complete(Query& query, const std::string& sql, std::vector<DataType> types,
                        const std::function<void(const Batch&)>& sink);

// Runs `sql`, and cuts its rows wherever their last `key_count` columns change, and else after `most_rows`.
void read_runs(Query& query, const std::string& sql, const std::vector<DataType>& types, size_t key_count,
               size_t most_rows, const std::function<void(const Value::List& key, RowBuffer rows)>& sink);

}  // namespace firesteel::engine
