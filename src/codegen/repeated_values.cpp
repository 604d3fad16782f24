#include "codegen/repeated_values.h"

#include <algorithm>

namespace firesteel::codegen {

bool RepeatedValues::find(const Batch& batch) {
  const auto selects = [](const ColumnView& column) { return column.selection != nullptr; };
  if (batch.rows == 0 || batch.columns.empty() || !std::ranges::all_of(batch.columns, selects)) return false;
  const auto is_constant = [&](const ColumnView& column) {
    return std::equal(column.selection + 1, column.selection + batch.rows, column.selection);
  };
  const auto varying = std::find_if_not(batch.columns.begin(), batch.columns.end() - 1, is_constant);
  if (!std::all_of(varying + 1, batch.columns.end(), is_constant) || !find_cells(*varying, batch.rows)) return false;
  columns_.assign(batch.columns.begin(), batch.columns.end());
  columns_[varying - batch.columns.begin()].selection = cells_.data();
  return true;
}

bool RepeatedValues::find_cells(const ColumnView& column, size_t rows) {
  constexpr size_t largest_dictionary = 1 << 14;
  constexpr size_t fewest_repeats = 4;
  for (const uint32_t cell : cells_) places_[cell] = 0;
  cells_.clear();
  places_.resize(largest_dictionary);
  selection_ = {column.selection, rows};
  return std::ranges::all_of(selection_, [&, places = places_.data()](uint32_t cell) {
    if (cell >= largest_dictionary) return false;
    if (places[cell] != 0) [[likely]]
      return true;
    cells_.push_back(cell);
    places_[cell] = static_cast<uint16_t>(cells_.size());
    return cells_.size() * fewest_repeats <= rows;
  });
}

template <class Cell>
void RepeatedValues::spread_cells(const Cell* from, ColumnWriter& to) const {
  Cell* out = to.cells<Cell>();
  const uint16_t* places = places_.data();
  for (const uint32_t cell : selection_) *out++ = from[places[cell] - 1];
}

void RepeatedValues::spread(const DataType& type, const ColumnView& results, std::span<const uint32_t> exited,
                            ColumnWriter& to, std::vector<uint32_t>& exits) {
  const auto has_exited = [&](uint32_t place) { return std::ranges::binary_search(exited, place); };
  const Storage storage = storage_of(type);
  if (storage == Storage::Text) {  // The rows share one copy of each text.
    std::vector<TextCell> kept(cells_.size());
    for (uint32_t place = 0; place < kept.size(); ++place) {
      to.set_text(0, results.is_null(place) || has_exited(place) ? "" : results.text(place));
      kept[place] = to.cells<TextCell>()[0];
    }
    spread_cells(kept.data(), to);
  } else {
    switch (cell_size(storage)) {
      case 1: spread_cells(static_cast<const uint8_t*>(results.cells), to); break;
      case 2: spread_cells(static_cast<const uint16_t*>(results.cells), to); break;
      case 4: spread_cells(static_cast<const uint32_t*>(results.cells), to); break;
      case 8: spread_cells(static_cast<const uint64_t*>(results.cells), to); break;
      default: spread_cells(static_cast<const StoredInt128*>(results.cells), to);
    }
  }
  bool has_null = false;
  for (size_t place = 0; place < cells_.size(); ++place) has_null |= results.is_null(place);
  if (exited.empty() && !has_null) return;
  for (uint32_t row = 0; row < selection_.size(); ++row) {
    const uint32_t place = places_[selection_[row]] - 1;
    if (results.is_null(place)) to.set_null(row);
    if (has_exited(place)) exits.push_back(row);
  }
}

}  // namespace firesteel::codegen
