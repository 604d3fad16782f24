#pragma once

#include <memory>
#include <vector>

#include "common/arena.h"
#include "common/column.h"

namespace firesteel {

// A column in memory of our own.
class OwnedColumn final : public ColumnWriter {
 public:
  OwnedColumn(const DataType& type, size_t rows);

  size_t rows() const { return rows_; }
  // Appends rows and returns the first. Moves cells and masks, and so ends earlier views.
  size_t grow(size_t more_rows);
  ColumnView view() const;

  void set_null(size_t row) override;
  uint64_t* validity() override;
  ColumnWriter& child(size_t index) override { return *children_[index]; }
  size_t add_elements(size_t row, size_t length) override;

 private:
  char* allocate_text_block(size_t size) override { return text_.allocate(size); }

  Storage storage_;
  size_t rows_ = 0;
  std::vector<uint64_t> words_;
  std::vector<uint64_t> validity_;  // empty until a row may be null
  std::vector<std::unique_ptr<OwnedColumn>> children_;
  Arena text_;
};

// Named columns of equal length, in memory of our own.
class Table {
 public:
  explicit Table(std::vector<Field> fields);

  const std::vector<Field>& fields() const { return fields_; }
  size_t rows() const { return rows_; }
  OwnedColumn& column(size_t index) { return *columns_[index]; }
  std::vector<ColumnView> views() const;

  // Appends unwritten rows and returns the first.
  size_t grow(size_t more_rows);
  void append(const Batch& batch);

 private:
  std::vector<Field> fields_;
  std::vector<std::unique_ptr<OwnedColumn>> columns_;
  size_t rows_ = 0;
};

}  // namespace firesteel
