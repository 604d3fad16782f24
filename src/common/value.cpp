#include "common/value.h"

#include <bit>

namespace firesteel {
namespace {

bool is_wide(const DataType& type) { return type.is(TypeId::Decimal) || type.is(TypeId::CalendarInterval); }

Value whole_number(const DataType& type, Int128 number) {
  return is_wide(type) ? Value{number} : Value{static_cast<int64_t>(number)};
}

template <class Cell>
void write_whole_number(const DataType& type, const Value& value, ColumnWriter& column, size_t row) {
  column.cells<Cell>()[row] = static_cast<Cell>(is_wide(type) ? value.unscaled() : value.integer());
}

}  // namespace

bool Value::operator==(const Value& other) const {
  if (std::holds_alternative<double>(content) && std::holds_alternative<double>(other.content)) {
    return std::bit_cast<uint64_t>(floating()) == std::bit_cast<uint64_t>(other.floating());
  }
  return content == other.content;
}

Value read_value(const DataType& type, const ColumnView& column, size_t row) {
  if (column.is_null(row)) return {};
  Value::List items;
  switch (storage_of(type)) {
    case Storage::Bool: return {column.at<bool>(row)};
    case Storage::Int8: return whole_number(type, column.at<int8_t>(row));
    case Storage::Int16: return whole_number(type, column.at<int16_t>(row));
    case Storage::Int32: return whole_number(type, column.at<int32_t>(row));
    case Storage::Int64: return whole_number(type, column.at<int64_t>(row));
    case Storage::Int128: return whole_number(type, column.at<StoredInt128>(row));
    case Storage::Float: return {double{column.at<float>(row)}};
    case Storage::Double: return {column.at<double>(row)};
    case Storage::Text: return {std::string(column.text(row))};
    case Storage::List: {
      const ListCell list = column.at<ListCell>(row);
      for (size_t i = 0; i < list.length; ++i) {
        items.push_back(read_value(type.element().type, column.children[0], list.offset + i));
      }
      break;
    }
    case Storage::Struct:
      for (size_t i = 0; i < column.children.size(); ++i) {
        items.push_back(read_value(type.fields()[i].type, column.children[i], column.cell_of(row)));
      }
      break;
  }
  return {std::move(items)};
}

void write_value(const DataType& type, const Value& value, ColumnWriter& column, size_t row) {
  if (value.is_null()) return column.set_null(row);
  switch (storage_of(type)) {
    case Storage::Bool: column.cells<bool>()[row] = value.boolean(); break;
    case Storage::Int8: write_whole_number<int8_t>(type, value, column, row); break;
    case Storage::Int16: write_whole_number<int16_t>(type, value, column, row); break;
    case Storage::Int32: write_whole_number<int32_t>(type, value, column, row); break;
    case Storage::Int64: write_whole_number<int64_t>(type, value, column, row); break;
    case Storage::Int128: write_whole_number<StoredInt128>(type, value, column, row); break;
    case Storage::Float: column.cells<float>()[row] = static_cast<float>(value.floating()); break;
    case Storage::Double: column.cells<double>()[row] = value.floating(); break;
    case Storage::Text: column.set_text(row, value.text()); break;
    case Storage::List: {
      size_t next = column.add_elements(row, value.list().size());
      for (const Value& item : value.list()) write_value(type.element().type, item, column.child(0), next++);
      break;
    }
    case Storage::Struct:
      for (size_t i = 0; i < value.list().size(); ++i) {
        write_value(type.fields()[i].type, value.list()[i], column.child(i), row);
      }
      break;
  }
}

}  // namespace firesteel
