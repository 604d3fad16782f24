#include "common/column.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/error.h"

namespace firesteel {
namespace {

void copy_text(const ColumnView& from, size_t from_row, ColumnWriter& to, size_t to_row) {
  const TextCell& cell = from.at<TextCell>(from_row);
  if (cell.view().size() > TextCell::inline_size) return to.set_text(to_row, cell.view());
  to.cells<TextCell>()[to_row] = cell;
}

void copy_nested(const DataType& type, const ColumnView& from, size_t from_row, ColumnWriter& to, size_t to_row) {
  if (type.is(TypeId::Struct)) {
    for (size_t i = 0; i < from.children.size(); ++i)
      copy_rows(type.fields()[i].type, from.children[i], from.cell_of(from_row), to.child(i), to_row, 1);
    return;
  }
  const ListCell list = from.at<ListCell>(from_row);
  const size_t first = to.add_elements(to_row, list.length);
  copy_rows(type.element().type, from.children[0], list.offset, to.child(0), first, list.length);
}

}  // namespace

Storage storage_of(const DataType& type) {
  switch (type.id()) {
    case TypeId::Boolean: return Storage::Bool;
    case TypeId::Byte: return Storage::Int8;
    case TypeId::Short: return Storage::Int16;
    case TypeId::Null:
    case TypeId::Int:
    case TypeId::Date:
    case TypeId::YearMonthInterval: return Storage::Int32;
    case TypeId::Long:
    case TypeId::Timestamp:
    case TypeId::TimestampNtz:
    case TypeId::DayTimeInterval: return Storage::Int64;
    case TypeId::CalendarInterval: return Storage::Int128;
    case TypeId::Float: return Storage::Float;
    case TypeId::Double: return Storage::Double;
    case TypeId::String:
    case TypeId::Variant:
    case TypeId::Binary: return Storage::Text;
    case TypeId::Array:
    case TypeId::Map: return Storage::List;
    case TypeId::Struct: return Storage::Struct;
    case TypeId::Decimal: break;
  }
  if (type.precision() <= 4) return Storage::Int16;
  if (type.precision() <= 9) return Storage::Int32;
  return type.precision() <= 18 ? Storage::Int64 : Storage::Int128;
}

size_t cell_size(Storage storage) {
  static constexpr std::array<size_t, 11> sizes = {1, 1, 2, 4, 8, 16, 4, 8, sizeof(TextCell), sizeof(ListCell), 0};
  return sizes[static_cast<size_t>(storage)];
}

void ColumnWriter::refill_text(size_t at_least) {
  constexpr size_t block_size = size_t{16} << 10;
  if (at_least > TextCell::max_size) {
    throw Error(ErrorKind::Runtime, "FIRESTEEL_LIMIT",
                fmt::format("A string or binary value may have at most {} bytes.", TextCell::max_size));
  }
  const size_t size = std::max(at_least, block_size);
  text_next_ = allocate_text_block(size);
  text_left_ = size;
}

void copy_rows(const DataType& type, const ColumnView& from, size_t from_row, ColumnWriter& to, size_t to_row,
               size_t count) {
  if (count == 0) return;
  const Storage storage = storage_of(type);
  const bool in_bulk = storage < Storage::Text && from.selection == nullptr;
  if (in_bulk) {
    const size_t size = cell_size(storage);
    std::memcpy(to.cells<char>() + to_row * size, static_cast<const char*>(from.cells) + from_row * size, count * size);
    if (from.validity == nullptr) return;
  }
  const auto each_row = [&](const auto& copy) {
    for (size_t i = 0; i < count; ++i)
      from.is_null(from_row + i) ? to.set_null(to_row + i) : copy(from_row + i, to_row + i);
  };
  const auto cells = [&]<class Cell>(Cell /*like*/) {
    each_row([&](size_t source, size_t target) {
      std::memcpy(to.cells<Cell>() + target, &from.at<Cell>(source), sizeof(Cell));
    });
  };
  if (in_bulk) return each_row([](size_t, size_t) {});
  if (storage == Storage::Text)
    return each_row([&](size_t source, size_t target) { copy_text(from, source, to, target); });
  if (storage > Storage::Text)
    return each_row([&](size_t source, size_t target) { copy_nested(type, from, source, to, target); });
  switch (cell_size(storage)) {
    case 1: return cells(int8_t{});
    case 2: return cells(int16_t{});
    case 4: return cells(int32_t{});
    case 8: return cells(int64_t{});
    default: return cells(StoredInt128{});
  }
}

}  // namespace firesteel
