#pragma once

// Columns in memory. The layout is DuckDB's, so kernels and functions work on its vectors in place.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "common/data_type.h"

namespace firesteel {

using Int128 = __int128;
// A 128-bit decimal as a column holds it: columns promise only 8-byte alignment.
struct StoredInt128 {
  uint64_t low;
  int64_t high;

  StoredInt128() = default;
  StoredInt128(Int128 value)  // NOLINT(google-explicit-constructor)
      : low(static_cast<uint64_t>(value)), high(static_cast<int64_t>(value >> 64)) {}
  operator Int128() const { return (Int128{high} << 64) | low; }  // NOLINT(google-explicit-constructor)
};

// A string or binary value. Up to 12 bytes lie in the cell, padded with zeros; else the first four do, then a pointer.
class alignas(8) TextCell {
 public:
  static constexpr size_t inline_size = 12;
  static constexpr size_t max_size = 0x7fffffff;

  TextCell() = default;
  // Borrows the bytes unless they fit in the cell.
  explicit TextCell(std::string_view text) : size_(static_cast<uint32_t>(text.size())), bytes_{} {
    const char* data = text.data();
    if (size_ > inline_size) {
      std::memcpy(bytes_, data, 4);
      std::memcpy(bytes_ + 4, static_cast<const void*>(&data), sizeof data);
    } else if (size_ >= 4) {  // Overlapping fixed-size copies, where one of variable size would be a call.
      const size_t middle = (size_ - 4) / 2;
      std::memcpy(bytes_, data, 4);
      std::memcpy(bytes_ + middle, data + middle, 4);
      std::memcpy(bytes_ + size_ - 4, data + size_ - 4, 4);
    } else if (size_ > 0) {
      bytes_[0] = data[0];
      bytes_[size_ / 2] = data[size_ / 2];
      bytes_[size_ - 1] = data[size_ - 1];
    }
  }

  // May point into the cell, so take it from the column's own cell and not from a copy.
  std::string_view view() const& {
    const char* elsewhere = nullptr;
    std::memcpy(static_cast<void*>(&elsewhere), bytes_ + 4, sizeof elsewhere);
    return {size_ <= inline_size ? bytes_ : elsewhere, size_};
  }
  std::string_view view() const&& = delete;

 private:
  uint32_t size_;
  char bytes_[inline_size];
};

// An array or map: a run of rows in the column's one child.
struct ListCell {
  uint64_t offset;
  uint64_t length;
};

// What a column of some DataType holds for each row.
enum class Storage : uint8_t {
  Bool,
  Int8,
  Int16,   // also decimals of up to 4 digits
  Int32,   // also dates, year-month intervals, decimals of up to 9 digits, and void, whose rows are all null
  Int64,   // also timestamps, day-time intervals and decimals of up to 18 digits
  Int128,  // StoredInt128; also calendar intervals
  Float,
  Double,
  Text,    // TextCell
  List,    // ListCell
  Struct,  // nothing but validity
};

Storage storage_of(const DataType& type);
size_t cell_size(Storage storage);

// A column to read. It borrows its memory.
struct ColumnView {
  const void* cells = nullptr;
  const uint64_t* validity = nullptr;   // one bit per cell, set when not null; null when no cell is null
  const uint32_t* selection = nullptr;  // the cell of each row; null when row i is cell i
  // One for each of DataType::fields(). A child's rows are numbered as this column's cells (struct) or by ListCell.
  std::vector<ColumnView> children;

  size_t cell_of(size_t row) const { return selection != nullptr ? selection[row] : row; }
  bool is_null(size_t row) const {
    if (validity == nullptr) return false;
    const size_t cell = cell_of(row);
    return ((validity[cell / 64] >> (cell % 64)) & 1) == 0;
  }
  template <class Cell>
  const Cell& at(size_t row) const {
    return static_cast<const Cell*>(cells)[cell_of(row)];
  }
  std::string_view text(size_t row) const { return at<TextCell>(row).view(); }
};

// Columns of equal length.
struct Batch {
  std::span<const ColumnView> columns;
  size_t rows = 0;
};

// A column to fill. Its rows exist already, are not null until set so, and may be written in any order.
class ColumnWriter {
 public:
  ColumnWriter() = default;
  ColumnWriter(const ColumnWriter&) = delete;
  ColumnWriter& operator=(const ColumnWriter&) = delete;
  virtual ~ColumnWriter() = default;

  template <class Cell>
  Cell* cells() {
    return static_cast<Cell*>(cells_);
  }

  // Copies `text`, which for a string column must be valid UTF-8.
  void set_text(size_t row, std::string_view text) {
    if (text.size() > TextCell::inline_size) {
      char* kept = allocate_text(text.size());
      std::memcpy(kept, text.data(), text.size());
      text = {kept, text.size()};
    }
    cells<TextCell>()[row] = TextCell(text);
  }

  // Bytes that live as long as the column, to build a long value in place and then store its TextCell.
  char* allocate_text(size_t size) {
    if (size > text_left_) [[unlikely]]
      refill_text(size);
    text_left_ -= size;
    char* start = text_next_;
    text_next_ += size;
    return start;
  }

  // Also nulls the fields of a struct.
  virtual void set_null(size_t row) = 0;
  // The mask behind set_null, for columns that are not structs.
  virtual uint64_t* validity() = 0;
  // One for each of DataType::fields().
  virtual ColumnWriter& child(size_t index) = 0;
  // Gives a list `row` its `length` new rows in the child, and returns the first. Moves the descendants' cells and
  // masks.
  virtual size_t add_elements(size_t row, size_t length) = 0;

 protected:
  void set_cells(void* cells) { cells_ = cells; }
  virtual char* allocate_text_block(size_t size) = 0;

 private:
  void refill_text(size_t at_least);

  void* cells_ = nullptr;
  char* text_next_ = nullptr;
  size_t text_left_ = 0;
};

// Copies `count` consecutive rows, nested values and text included.
void copy_rows(const DataType& type, const ColumnView& from, size_t from_row, ColumnWriter& to, size_t to_row,
               size_t count);

}  // namespace firesteel
