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
  column.as<ColumnWriter>().set_text(row, Str::from(text).text);
}

int64_t fitting(Context& context, OneOf<Kind::Int> value, int64_t bits) {
  if (value.as_int() << (64 - bits) >> (64 - bits) != value.as_int()) [[unlikely]]
    return context.exit();
  return value.as_int();
}

bool is_nan(OneOf<Kind::Float> value) { return std::isnan(value.as_float()); }

}  // namespace hot

void declare_hot_columns(Table& table) {
  using namespace hot;
  table.function<read_text>("native.read_text(cell)");
  table.function<read_bytes>("native.read_bytes(cell)");
  table.function<start_row>("native.start_row()").effect();
  table.function<store_text>("native.store_text(column, row, text)").effect();
  table.function<fitting>("native.fitting(value, bits)");
  table.function<is_nan>("native.is_nan(value)");
}

}  // namespace firesteel::python
