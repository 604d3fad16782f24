#include "jni/packed_column.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

#include "jni/bounded_column.h"
#include "jni/unsafe_rows.h"

namespace firesteel::jni {
namespace {

using Span = PackedColumn::Span;

bool is_unsafe_row(const DataType& type) {
  return type.is_nested() || type.is(TypeId::Decimal) || type.is(TypeId::Null);
}

std::string_view bytes_at(const PackedColumn& packed, size_t cell) {
  Span span;
  std::memcpy(&span, packed.cells.data() + cell * sizeof span, sizeof span);
  return {packed.data.data() + span.offset, span.size};
}

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

void set_span(PackedColumn& packed, size_t cell, size_t offset, size_t size) {
  const Span span{static_cast<uint32_t>(size), static_cast<uint32_t>(offset)};
  std::memcpy(packed.cells.data() + cell * sizeof span, &span, sizeof span);
}

void pack_unsafe_rows(const DataType& type, const ColumnView& column, size_t max_bytes, PackedColumn& packed) {
  packed.data.clear();
  for (size_t row = 0; row < packed.states.size(); ++row) {
    const size_t start = packed.data.size();
    if (packed.states[row] == CellState::Value) write_unsafe_row(type, column, row, packed.data);
    if (packed.data.size() > max_bytes) throw OverBudget();
    set_span(packed, row, start, packed.data.size() - start);
  }
}

void pack_texts(const ColumnView& column, size_t max_bytes, PackedColumn& packed) {
  const std::span states(packed.states);
  const std::span cells(static_cast<const TextCell*>(column.cells), states.size());
  size_t bytes = 0;
  for (size_t row = 0; row < states.size(); ++row)
    bytes += states[row] == CellState::Value ? cells[row].view().size() : 0;
  if (bytes > max_bytes) throw OverBudget();
  packed.data.resize(bytes + TextCell::inline_size);
  char* const data = packed.data.data();
  for (size_t row = 0, offset = 0; row < states.size(); ++row) {
    if (states[row] != CellState::Value) continue;
    const std::string_view text = cells[row].view();
    if (text.size() <= TextCell::inline_size) {
      std::memcpy(data + offset, text.data(), TextCell::inline_size);  // A copy of a fixed size is no call.
    } else {
      std::memcpy(data + offset, text.data(), text.size());
    }
    set_span(packed, row, offset, text.size());
    offset += text.size();
  }
}

}  // namespace

bool can_pack(const DataType& type) {
  if (!type.is_nested()) return type.id() <= TypeId::DayTimeInterval && !type.is(TypeId::Variant);
  return std::ranges::all_of(type.fields(), [](const Field& field) { return can_pack(field.type); });
}

ColumnView Unpacker::view(const PackedColumn& packed) {
  if (is_unsafe_row(type_)) return decoded_rows(packed);
  const bool is_text = storage_of(type_) == Storage::Text;
  return {.cells = is_text ? static_cast<const void*>(texts(packed)) : packed.cells.data(),
          .validity = validity(packed),
          .selection = packed.selection.empty() ? nullptr : packed.selection.data()};
}

const uint64_t* Unpacker::validity(const PackedColumn& packed) {
  const size_t cells = packed.states.size();
  if (std::memchr(packed.states.data(), static_cast<int>(CellState::Null), cells) == nullptr) return nullptr;
  validity_.assign(cells / 64 + 1, 0);
  for (size_t i = 0; i < cells; ++i) {
    validity_[i / 64] |= static_cast<uint64_t>(packed.states[i] == CellState::Value) << (i % 64);
  }
  return validity_.data();
}

// Parts of valid text are valid if they start and end between characters.
const TextCell* Unpacker::texts(const PackedColumn& packed) {
  texts_.resize(packed.states.size());
  bool splits_a_character = false;
  for (size_t i = 0; i < texts_.size(); ++i) {
    const std::string_view text = packed.states[i] == CellState::Value ? bytes_at(packed, i) : "";
    const char* start = text.data();
    splits_a_character |= continues_a_character(start[0]) || continues_a_character(start[text.size()]);
    texts_[i] = TextCell(text);
  }
  if (type_.is(TypeId::String) && (splits_a_character || !simdjson::validate_utf8(packed.data))) throw MalformedText();
  return texts_.data();
}

ColumnView Unpacker::decoded_rows(const PackedColumn& packed) {
  OwnedColumn& column = decoded_.emplace(type_, packed.states.size());
  for (size_t row = 0; row < packed.states.size(); ++row) {
    if (packed.states[row] == CellState::Value) {
      read_unsafe_row(type_, bytes_at(packed, row), column, row);
    } else {
      column.set_null(row);
    }
  }
  return column.view();
}

void pack(const DataType& type, const ColumnView& column, size_t max_bytes, PackedColumn& packed) {
  const size_t rows = packed.states.size();
  for (size_t row = 0; column.validity != nullptr && row < rows; ++row) {
    if (column.is_null(row) && packed.states[row] == CellState::Value) packed.states[row] = CellState::Null;
  }
  const bool is_text = storage_of(type) == Storage::Text;
  if (!is_text && !is_unsafe_row(type)) {
    packed.cells.assign(static_cast<const char*>(column.cells), rows * cell_size(storage_of(type)));
    return;
  }
  packed.cells.resize(rows * sizeof(Span));
  is_text ? pack_texts(column, max_bytes, packed) : pack_unsafe_rows(type, column, max_bytes, packed);
}

}  // namespace firesteel::jni
