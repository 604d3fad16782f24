#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/column.h"

namespace firesteel::codegen {

// The distinct rows of a batch of constants and one column that selects from a dictionary, so that a kernel can run
// once for each.
class RepeatedValues {
 public:
  // Whether the batch is such, and repeats its rows enough for that to pay.
  bool find(const Batch& batch);
  Batch distinct() const { return {columns_, cells_.size()}; }

  // Gives each row the result of its cell, or adds it to `exits` if its cell is among `exited`.
  void spread(const DataType& type, const ColumnView& results, std::span<const uint32_t> exited, ColumnWriter& to,
              std::vector<uint32_t>& exits);

 private:
  bool find_cells(const ColumnView& column, size_t rows);
  template <class Cell>
  void spread_cells(const Cell* from, ColumnWriter& to) const;

  std::vector<ColumnView> columns_;
  std::span<const uint32_t> selection_;
  std::vector<uint32_t> cells_;
  std::vector<uint16_t> places_;  // for each cell of the dictionary, its place in `cells_` plus one, or zero
};

}  // namespace firesteel::codegen
