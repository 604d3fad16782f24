// The cells and results that need little or no converting. The rest go to runtime/python/columns.h.

#include <cmath>

#include "common/column.h"
#include "runtime/python/datetime/objects.h"
#include "runtime/python/table.h"
#include "runtime/python/text/cells.h"

namespace firesteel::python {
namespace hot {

using Pointer = OneOf<Kind::Prepared>;

Str read_text(Pointer cell) { return str_in(cell.as<const TextCell>()); }
Bytes read_bytes(Pointer cell) { return {cell.as<const TextCell>().view()}; }

Date read_date(Context& context, int64_t days) {
  if (days < first_day || days > last_day) [[unlikely]]
    return context.exit();
  return {days};
}

// In a zone that is always `offset` microseconds ahead.
DateTime read_datetime(Context& context, int64_t micros, int64_t offset) {
  if (!is_well_in_range(micros) || !is_well_in_range(micros + offset)) [[unlikely]]
    return context.exit();
  return {micros + offset};
}

void start_row(Context& context) { context.start_row(); }

void store_text(Pointer column, int64_t row, OneOf<Kind::Str, Kind::Bytes> text) {
  python::store_text(column.as<ColumnWriter>(), row, Str::from(text).text);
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
  table.function<read_date>("native.read_date(days)");
  table.function<read_datetime>("native.read_datetime(micros, offset)");
  table.function<start_row>("native.start_row()").effect();
  table.function<hot::store_text>("native.store_text(column, row, text)").effect();
  table.function<fits>("native.fits(value, bits)");
  table.function<is_nan>("native.is_nan(value)");
}

}  // namespace firesteel::python
