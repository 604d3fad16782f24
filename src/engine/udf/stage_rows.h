#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/duck/row_buffer.h"

namespace firesteel::engine {

// The input of a Python stage, of which any stretch can be read.
class StageRows {
 public:
  void append(RowBuffer later_rows);
  size_t size() const { return ends_.empty() ? 0 : ends_.back(); }

  // How many neighbouring rows in turn have the same values in these columns.
  std::vector<size_t> group_sizes(std::span<const size_t> keys, const Cancellation& cancellation) const;

  struct Slice {
    const duck::DataChunk& chunk;
    size_t first;
    size_t count;
  };

  class Reader {
   public:
    Reader(const StageRows& rows, size_t first, size_t count);
    // Valid until the next call.
    std::optional<Slice> next(size_t most_rows);

   private:
    const StageRows& rows_;
    size_t next_buffer_;
    std::optional<RowBuffer::Cursor> cursor_;
    size_t chunk_rows_ = 0;
    size_t position_ = 0;  // in the chunk, or past it while rows are skipped
    size_t left_;
  };

 private:
  std::vector<RowBuffer> buffers_;
  std::vector<size_t> ends_;
};

}  // namespace firesteel::engine
