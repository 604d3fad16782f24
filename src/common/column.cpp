#include "common/column.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/error.h"

namespace firesteel {
namespace {

void copy_cell(const DataType& type, Storage storage, const ColumnView& from, size_t from_row, ColumnWriter& to,
               size_t to_row) {
  if (storage == Storage::Text) {
    to.set_text(to_row, from.text(from_row));
  } else if (storage == Storage::List) {
    const ListCell list = from.at<ListCell>(from_row);
    const size_t first = to.add_elements(to_row, list.length);
    copy_rows(type.element().type, from.children[0], list.offset, to.child(0), first, list.length);
  } else if (storage == Storage::Struct) {
    for (size_t i = 0; i < from.children.size(); ++i) {
      copy_rows(type.fields()[i].type, from.children[i], from.cell_of(from_row), to.child(i), to_row, 1);
    }
  } else {
    const size_t size = cell_size(storage);
    const char* cell = static_cast<const char*>(from.cells) + from.cell_of(from_row) * size;
    std::memcpy(to.cells<char>() + to_row * size, cell, size);
  }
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
  for (size_t i = 0; i < count; ++i) {
    if (from.is_null(from_row + i)) {
      to.set_null(to_row + i);
    } else if (!in_bulk) {
      copy_cell(type, storage, from, from_row + i, to, to_row + i);
    }
  }
}

}  // namespace firesteel
