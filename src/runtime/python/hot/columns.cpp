// The cells and results that need little or no converting. The rest go to runtime/python/columns.h.

#include <cmath>

#include "common/column.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace hot {

using Pointer = OneOf<Kind::Prepared>;

Str read_text(Pointer cell) {
  const std::string_view text = cell.as<const TextCell>().view();
  if (text.size() > TextCell::inline_size) return {text, runtime::is_ascii(text)};
  const char* padded = &cell.as<const char>() + sizeof(TextCell) - TextCell::inline_size;
  const uint64_t seen = runtime::load_unaligned<uint32_t>(padded) | runtime::load_unaligned<uint64_t>(padded + 4);
  return {text, (seen & runtime::high_bit_of_each_byte) == 0};
}

Bytes read_bytes(Pointer cell) { return {cell.as<const TextCell>().view()}; }

void start_row(Context& context) { context.start_row(); }

void store_text(Pointer column, int64_t row, OneOf<Kind::Str, Kind::Bytes> text) {
  const std::string_view bytes = Str::from(text).text;
  ColumnWriter& writer = column.as<ColumnWriter>();
  if (bytes.size() > TextCell::inline_size) return writer.set_text(row, bytes);
  // As set_text, but in registers: copying a cell that was just put together in memory stalls, and never folds.
  unsigned __int128 gathered = 0;
  const auto gather = [&](auto word, size_t at) {
    gathered |= static_cast<unsigned __int128>(runtime::load_unaligned<decltype(word)>(bytes.data() + at)) << (8 * at);
  };
  if (const size_t size = bytes.size(); size >= 4) {
    gather(uint32_t{}, 0), gather(uint32_t{}, (size - 4) / 2), gather(uint32_t{}, size - 4);
  } else if (size > 0) {
    gather(uint8_t{}, 0), gather(uint8_t{}, size / 2), gather(uint8_t{}, size - 1);
  }
  writer.cells<TextCell>()[row] = std::bit_cast<TextCell>(gathered << 32 | bytes.size());
}

bool fits(OneOf<Kind::Int> value, int64_t bits) {
  return value.as_int() << (64 - bits) >> (64 - bits) == value.as_int();
}

bool is_nan(OneOf<Kind::Float> value) { return std::isnan(value.as_float()); }

}  // namespace hot

void declare_hot_columns(Table& table) {
  using namespace hot;
  table.function<read_text>("native.read_text(cell)");
  table.function<read_bytes>("native.read_bytes(cell)");
  table.function<start_row>("native.start_row()").effect();
  table.function<store_text>("native.store_text(column, row, text)").effect();
  table.function<fits>("native.fits(value, bits)");
  table.function<is_nan>("native.is_nan(value)");
}

}  // namespace firesteel::python
