#include "jni/unsafe_rows.h"

#include <simdjson.h>

#include <cstring>

namespace firesteel::jni {
namespace {

constexpr size_t word = 8;
constexpr size_t wide_decimal_bytes = 16;

size_t padded(size_t size) { return (size + word - 1) / word * word; }

template <class Number>
Number load(const char* from) {
  Number number;
  std::memcpy(&number, from, sizeof number);
  return number;
}

// Where the null bits and the slots of a row or an array lie, counted from its start.
struct Layout {
  size_t bits;
  size_t slots;
  size_t slot_size;
  size_t size;
  bool is_row;

  static Layout of_row(size_t fields) { return of(0, fields, word, true); }
  static Layout of_array(const DataType& element, size_t length) {
    const Storage storage = storage_of(element);
    const bool is_packed = storage < Storage::Text && !element.is(TypeId::Decimal) && !element.is(TypeId::Null);
    return of(word, length, is_packed ? cell_size(storage) : word, false);
  }
  static Layout of(size_t bits, size_t count, size_t slot_size, bool is_row) {
    const size_t slots = bits + (count + 63) / 64 * word;
    return {bits, slots, slot_size, slots + padded(count * slot_size), is_row};
  }

  size_t slot(size_t index) const { return slots + index * slot_size; }
};

Int128 from_big_endian(std::string_view bytes) {
  Int128 value = static_cast<signed char>(bytes[0]);  // NOLINT(bugprone-signed-char-misuse): the sign is wanted
  for (const char byte : bytes.substr(1)) value = value * 256 + static_cast<unsigned char>(byte);
  return value;
}

void read_value(const DataType& type, const char* base, const Layout& layout, size_t index, ColumnWriter& column,
                size_t row);

void read_elements(const DataType& type, const char* array, ColumnWriter& column, size_t first) {
  const auto length = load<size_t>(array);
  const Layout layout = Layout::of_array(type, length);
  for (size_t i = 0; i < length; ++i) read_value(type, array, layout, i, column, first + i);
}

void read_variable(const DataType& type, std::string_view bytes, ColumnWriter& column, size_t row) {
  const char* start = bytes.data();
  if (type.is(TypeId::Array)) {
    const size_t first = column.add_elements(row, load<size_t>(start));
    read_elements(type.element().type, start, column.child(0), first);
  } else if (type.is(TypeId::Map)) {
    const char* keys = start + word;
    const size_t first = column.add_elements(row, load<size_t>(keys));
    read_elements(type.key().type, keys, column.child(0).child(0), first);
    read_elements(type.value().type, keys + load<size_t>(start), column.child(0).child(1), first);
  } else if (type.is(TypeId::Struct)) {
    const Layout layout = Layout::of_row(type.fields().size());
    for (size_t i = 0; i < type.fields().size(); ++i) {
      read_value(type.fields()[i].type, start, layout, i, column.child(i), row);
    }
  } else if (type.is(TypeId::Decimal)) {
    column.cells<StoredInt128>()[row] = from_big_endian(bytes);
  } else {
    if (type.is(TypeId::String) && !simdjson::validate_utf8(bytes)) throw MalformedText();
    column.set_text(row, bytes);
  }
}

bool lies_in_slot(Storage storage) { return storage < Storage::Text && storage != Storage::Int128; }

void read_value(const DataType& type, const char* base, const Layout& layout, size_t index, ColumnWriter& column,
                size_t row) {
  if (((base[layout.bits + index / 8] >> (index % 8)) & 1) != 0) return column.set_null(row);
  const char* slot = base + layout.slot(index);
  const Storage storage = storage_of(type);
  if (lies_in_slot(storage)) {
    std::memcpy(column.cells<char>() + row * cell_size(storage), slot, cell_size(storage));
  } else {
    read_variable(type, {base + load<uint32_t>(slot + 4), load<uint32_t>(slot)}, column, row);
  }
}

class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  size_t begin(const Layout& layout) {
    out_.append(layout.size, '\0');
    return out_.size() - layout.size;
  }

  void value(const DataType& type, const ColumnView& column, size_t row, size_t base, const Layout& layout,
             size_t index) {
    const Storage storage = storage_of(type);
    const size_t slot = base + layout.slot(index);
    const bool is_null = type.is(TypeId::Null) || column.is_null(row);
    const bool keeps_room = layout.is_row && storage == Storage::Int128;  // for an update in place, even if null
    if (is_null) {
      char& bits = out_[base + layout.bits + index / 8];
      bits = static_cast<char>(bits | (1 << (index % 8)));
      if (!keeps_room) return;
    }
    if (lies_in_slot(storage)) return fixed(type, column, row, slot);
    const size_t start = out_.size();
    if (!is_null) variable(type, column, row);
    const size_t size = out_.size() - start;
    out_.resize(start + (keeps_room ? wide_decimal_bytes : padded(size)));
    store(slot, ((start - base) << 32) | size);
  }

 private:
  void store(size_t position, uint64_t bits) { std::memcpy(&out_[position], &bits, word); }

  void fixed(const DataType& type, const ColumnView& column, size_t row, size_t slot) {
    const Storage storage = storage_of(type);
    if (type.is(TypeId::Decimal) && storage != Storage::Int64) {
      return store(slot, storage == Storage::Int16 ? column.at<int16_t>(row) : column.at<int32_t>(row));
    }
    const size_t size = cell_size(storage);
    std::memcpy(&out_[slot], static_cast<const char*>(column.cells) + column.cell_of(row) * size, size);
  }

  void variable(const DataType& type, const ColumnView& column, size_t row) {
    if (type.is(TypeId::Array)) {
      elements(type.element().type, column.children[0], column.at<ListCell>(row));
    } else if (type.is(TypeId::Map)) {
      const size_t start = out_.size();
      out_.append(word, '\0');
      elements(type.key().type, column.children[0].children[0], column.at<ListCell>(row));
      store(start, out_.size() - start - word);
      elements(type.value().type, column.children[0].children[1], column.at<ListCell>(row));
    } else if (type.is(TypeId::Struct)) {
      const Layout layout = Layout::of_row(type.fields().size());
      const size_t base = begin(layout);
      for (size_t i = 0; i < type.fields().size(); ++i) {
        value(type.fields()[i].type, column.children[i], column.cell_of(row), base, layout, i);
      }
    } else if (type.is(TypeId::Decimal)) {
      big_endian(column.at<StoredInt128>(row));
    } else {
      out_ += column.text(row);
    }
  }

  void elements(const DataType& type, const ColumnView& column, ListCell list) {
    const Layout layout = Layout::of_array(type, list.length);
    const size_t base = begin(layout);
    store(base, list.length);
    for (size_t i = 0; i < list.length; ++i) value(type, column, list.offset + i, base, layout, i);
  }

  // As BigInteger.toByteArray: the fewest bytes that keep the sign.
  void big_endian(Int128 number) {
    int shift = 0;
    while ((number >> (shift + 7)) != (number < 0 ? -1 : 0)) shift += 8;
    for (; shift >= 0; shift -= 8) out_ += static_cast<char>(number >> shift);
  }

  std::string& out_;
};

}  // namespace

void read_unsafe_row(const DataType& type, std::string_view bytes, ColumnWriter& column, size_t row) {
  read_value(type, bytes.begin(), Layout::of_row(1), 0, column, row);
}

void write_unsafe_row(const DataType& type, const ColumnView& column, size_t row, std::string& out) {
  Writer writer(out);
  const Layout layout = Layout::of_row(1);
  writer.value(type, column, row, writer.begin(layout), layout, 0);
}

}  // namespace firesteel::jni
