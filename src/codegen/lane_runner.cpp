#include "codegen/lane_runner.h"

#include <algorithm>
#include <array>

#include "runtime/text/window.h"

namespace firesteel::codegen {
namespace {

template <class Cell>
void gather(const ColumnView& column, size_t rows, void* to) {
  const auto* cells = static_cast<const Cell*>(column.cells);
  std::transform(column.selection, column.selection + rows, static_cast<Cell*>(to),
                 [=](uint32_t cell) { return cells[cell]; });
}

// For whole groups of eight rows.
void expand_nulls(const uint64_t* validity, size_t rows, uint8_t* to) {
  for (size_t row = 0; row < rows; row += 8) {
    const uint64_t nulls = (~validity[row / 64] >> (row % 64) & 0xFF) * 0x0101010101010101 & 0x8040201008040201;
    std::memcpy(to + row, &nulls, sizeof nulls);
  }
}

}  // namespace

bool LaneRunner::is_worth_trying() {
  if (batches_to_skip_ == 0) return true;
  --batches_to_skip_;
  return false;
}

LaneInput LaneRunner::flatten(const ColumnView& column, Storage storage, size_t rows, Flattened& into) {
  LaneInput input{column.cells, no_nulls_.data()};
  if (storage >= Storage::Text || storage == Storage::Int128) return input;  // It is not read.
  if (column.selection != nullptr) {
    into.cells.resize(rows);
    const size_t size = cell_size(storage);
    const auto gather_cells = size == 1   ? gather<uint8_t>
                              : size == 2 ? gather<uint16_t>
                              : size == 4 ? gather<uint32_t>
                                          : gather<uint64_t>;
    gather_cells(column, rows, into.cells.data());
    input.cells = into.cells.data();
  }
  if (column.validity == nullptr) return input;
  into.nulls.resize(rows);
  if (column.selection == nullptr) {
    expand_nulls(column.validity, rows, into.nulls.data());
  } else {
    uint8_t* __restrict nulls = into.nulls.data();
    for (size_t row = 0; row < rows; ++row) nulls[row] = column.is_null(row) ? 1 : 0;
  }
  input.nulls = into.nulls.data();
  return input;
}

// The rows share one copy of each text. Those with other outcomes get an empty one.
void LaneRunner::store_texts(std::span<const std::string_view> texts, ColumnWriter& result) const {
  constexpr auto first = static_cast<size_t>(LaneOutcome::FirstText);
  std::array<TextCell, 256> kept;
  std::fill_n(kept.begin(), first, TextCell(""));
  auto* cells = result.cells<TextCell>();
  for (size_t i = 0; i < texts.size(); ++i) {
    result.set_text(0, texts[i]);
    kept[first + i] = cells[0];
  }
  for (const LaneOutcome outcome : outcomes_) *cells++ = kept[static_cast<size_t>(outcome)];
}

void LaneRunner::read_outcomes(ColumnWriter& result) {
  const std::string_view bytes(reinterpret_cast<const char*>(outcomes_.data()), outcomes_.size());
  left_.clear();
  for (size_t first = 0; first < bytes.size(); first += 64) {
    const runtime::Window<64> window(runtime::after(bytes, first));
    if (const uint64_t nulls = window.equal_to(static_cast<char>(LaneOutcome::Null)))
      result.validity()[first / 64] &= ~nulls;
    for (uint64_t redo = window.equal_to(static_cast<char>(LaneOutcome::Redo)); redo != 0; redo &= redo - 1)
      left_.push_back(static_cast<uint32_t>(first + std::countr_zero(redo)));
  }
}

std::span<const uint32_t> LaneRunner::run(const compiler::Program& program, const MachineCode& code,
                                          const Batch& arguments, ColumnWriter& result) {
  const size_t rows = arguments.rows / lane_count * lane_count;
  flattened_.resize(arguments.columns.size());
  no_nulls_.resize(std::max(no_nulls_.size(), rows));
  inputs_.clear();
  for (size_t i = 0; i < arguments.columns.size(); ++i)
    inputs_.push_back(flatten(arguments.columns[i], program.arguments[i]->storage, rows, flattened_[i]));
  outcomes_.resize(arguments.rows);
  std::fill(outcomes_.begin() + static_cast<ptrdiff_t>(rows), outcomes_.end(), LaneOutcome::Redo);
  if (rows > 0) code.lanes(inputs_.data(), result.cells<char>(), outcomes_.data(), rows / lane_count);
  if (program.result->storage == Storage::Text) store_texts(code.lane_texts, result);
  read_outcomes(result);
  constexpr size_t pause = 32;
  if (left_.size() > rows / 4 + lane_count) batches_to_skip_ = pause;
  return left_;
}

}  // namespace firesteel::codegen
