#pragma once

#include <memory>
#include <vector>

#include "common/column.h"

namespace firesteel::jni {

struct OverBudget {};

// Writes to another column, and throws OverBudget rather than let its text and elements take more than `budget` bytes.
class BoundedColumn final : public ColumnWriter {
 public:
  BoundedColumn(const DataType& type, ColumnWriter& column, size_t& budget);

  void set_null(size_t row) override { column_.set_null(row); }
  uint64_t* validity() override { return column_.validity(); }
  ColumnWriter& child(size_t index) override { return *children_[index]; }
  size_t add_elements(size_t row, size_t length) override;

 private:
  char* allocate_text_block(size_t size) override;
  void spend(size_t bytes);
  void follow_moved_cells();

  ColumnWriter& column_;
  size_t& budget_;
  size_t row_bytes_;
  std::vector<std::unique_ptr<BoundedColumn>> children_;
};

}  // namespace firesteel::jni
