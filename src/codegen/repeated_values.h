#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/column.h"

namespace firesteel::codegen {

// The distinct cells of a column that selects from a dictionary, so that a kernel can run once for each.
class RepeatedValues {
 public:
  // Whether `column` repeats its cells enough for that to pay.
  bool find(const ColumnView& column, size_t rows);
  std::span<const uint32_t> cells() const { return cells_; }

  // Gives each row the result of its cell, or adds it to `exits` if its cell is among `exited`.
  void spread(const DataType& type, const ColumnView& results, std::span<const uint32_t> exited, ColumnWriter& to,
              std::vector<uint32_t>& exits);

 private:
  template <class Cell>
  void spread_cells(const Cell* from, ColumnWriter& to) const;

  std::span<const uint32_t> selection_;
  std::vector<uint32_t> cells_;
  std::vector<uint16_t> places_;  // for each cell of the dictionary, its place in `cells_` plus one, or zero
};

}  // namespace firesteel::codegen
