#pragma once

// Text from and to the cells of a column.

#include "common/column.h"
#include "runtime/python/value.h"
#include "runtime/text/window.h"

namespace firesteel::python {

inline Str str_in(const TextCell& cell) { return {cell.view(), runtime::are_all_below(cell.view(), 0x80)}; }

// The same, for the items of a container, which are mostly short.
[[gnu::always_inline]] inline Str short_str_in(const TextCell& cell) {
  const std::string_view text = cell.view();
  return text.size() <= 16 ? Str{text, runtime::Window<16>(text).at_least(0x80) == 0} : str_in(cell);
}

// As ColumnWriter::set_text, but faster for text of unpredictable length.
inline void store_text(ColumnWriter& column, size_t row, std::string_view text) {
  using Cell = std::array<uint64_t, 2>;
  constexpr size_t half = runtime::copy_slack;
  const size_t size = text.size();
  if (size <= TextCell::inline_size) {
    const auto [low, high] = runtime::Window<16>(text).words();
    column.cells<Cell>()[row] = {low << 32 | size, high << 32 | low >> 32};
    return;
  }
  char* kept = column.allocate_text(size <= 2 * half ? (size + half - 1) / half * half : size);
  if (size <= 2 * half) {
    const size_t second = size > half ? half : 0;
    runtime::copy_over(kept, {text.begin(), std::min(size, half)});
    runtime::copy_over(kept + second, {text.data() + second, std::min(size - second, half)});
  } else {
    std::memcpy(kept, text.data(), size);
  }
  uint32_t prefix = 0;
  std::memcpy(&prefix, text.data(), sizeof prefix);
  column.cells<Cell>()[row] = {uint64_t{prefix} << 32 | size, std::bit_cast<uint64_t>(kept)};
}

}  // namespace firesteel::python
