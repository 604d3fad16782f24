#include <fmt/core.h>

#include <nanoarrow/nanoarrow.hpp>
#include <nanoarrow/nanoarrow_ipc.hpp>

#include "arrow/ipc.h"
#include "arrow/schema.h"
#include "arrow/status.h"
#include "runtime/decimal/wide_integer.h"
#include "runtime/text/utf8.h"
#include "runtime/variant/variant.h"

namespace firesteel::arrow {
namespace {

// Arrays whose rows take no bytes (of nulls, or of structs without fields) could claim any length.
constexpr int64_t max_array_length = 0x7fffffff;

// Copies the rows of one validated Arrow array into a column.
class ArrayReader {
 public:
  ArrayReader(const DataType& type, const ArrowSchema* schema, const ArrowArrayView* array)
      : type_(type), array_(array) {
    must(ArrowSchemaViewInit(&schema_, schema, nullptr));
    if (array->length > max_array_length) throw invalid_data("an array is too long.");
    if (is_dictionary()) {
      children_.emplace_back(type, schema->dictionary, array->dictionary);
      return;
    }
    for (size_t i = 0; i < type.fields().size(); ++i) {
      children_.emplace_back(type.fields()[i].type, schema->children[i], array->children[i]);
    }
    if (type.is(TypeId::Map) && ArrowArrayViewComputeNullCount(array->children[0]->children[0]) > 0) {
      throw Error(ErrorKind::Runtime, "NULL_MAP_KEY", "Cannot use null as map key.");
    }
  }

  struct Span {
    size_t from;
    size_t to;
    size_t count;
  };

  void copy(Span rows, ColumnWriter& column) const {
    if (rows.count == 0) return;
    if (is_dictionary()) {
      copy_dictionary(rows, column);
    } else if (!type_.is(TypeId::Null)) {
      copy_values(rows, column);
    }
    if (array_->buffer_views[0].size_bytes == 0 && !type_.is(TypeId::Null)) return;
    for (size_t i = 0; i < rows.count; ++i) {
      if (is_null(rows.from + i)) column.set_null(rows.to + i);
    }
  }

 private:
  bool is_dictionary() const { return schema_.type == NANOARROW_TYPE_DICTIONARY; }
  bool is_null(size_t row) const { return ArrowArrayViewIsNull(array_, static_cast<int64_t>(row)) != 0; }
  const char* cells() const { return array_->buffer_views[1].data.as_char; }

  template <class Cell>
  Cell cell(size_t row) const {
    Cell value;
    std::memcpy(&value, cells() + row * sizeof value, sizeof value);
    return value;
  }

  void copy_values(Span rows, ColumnWriter& column) const {
    const Storage storage = storage_of(type_);
    if (storage == Storage::Bool) return copy_booleans(rows, column);
    if (type_.is(TypeId::Variant)) return copy_variants(rows, column);
    if (storage == Storage::Text) return copy_texts(rows, column);
    if (storage == Storage::List) return copy_lists(rows, column);
    if (storage == Storage::Struct) return copy_fields(rows, column);
    if (type_.is(TypeId::Decimal)) return copy_decimals(rows, column);
    const size_t size = cell_size(storage);
    std::memcpy(column.cells<char>() + rows.to * size, cells() + rows.from * size, rows.count * size);
    const bool has_unit = schema_.type == NANOARROW_TYPE_TIMESTAMP || schema_.type == NANOARROW_TYPE_DURATION;
    if (has_unit && schema_.time_unit != NANOARROW_TIME_UNIT_MICRO) convert_to_micros(rows, column);
  }

  void copy_dictionary(Span rows, ColumnWriter& column) const {
    for (size_t i = 0; i < rows.count; ++i) {
      if (is_null(rows.from + i)) continue;
      const int64_t entry = ArrowArrayViewGetIntUnsafe(array_, static_cast<int64_t>(rows.from + i));
      if (entry < 0 || entry >= array_->dictionary->length) throw invalid_data("a dictionary index is out of range.");
      children_[0].copy({static_cast<size_t>(entry), rows.to + i, 1}, column);
    }
  }

  void copy_booleans(Span rows, ColumnWriter& column) const {
    ArrowBitsUnpackInt8(array_->buffer_views[1].data.as_uint8, static_cast<int64_t>(rows.from),
                        static_cast<int64_t>(rows.count), column.cells<int8_t>() + rows.to);
  }

  void convert_to_micros(Span rows, ColumnWriter& column) const {
    const int64_t factor = schema_.time_unit == NANOARROW_TIME_UNIT_SECOND ? 1'000'000 : 1000;
    for (size_t i = 0; i < rows.count; ++i) {
      int64_t& time = column.cells<int64_t>()[rows.to + i];
      if (schema_.time_unit == NANOARROW_TIME_UNIT_NANO) {
        time = time / 1000 - (time % 1000 < 0 ? 1 : 0);
      } else if (__builtin_mul_overflow(time, factor, &time) && !is_null(rows.from + i)) {
        throw invalid_data("a time does not fit in 64 bits of microseconds.");
      }
    }
  }

  void copy_decimals(Span rows, ColumnWriter& column) const {
    const Int128 limit = runtime::powers_of_ten<Int128>[type_.precision()];
    const size_t size = cell_size(storage_of(type_));
    for (size_t i = 0; i < rows.count; ++i) {
      if (is_null(rows.from + i)) continue;
      const auto value = cell<Int128>(rows.from + i);
      if (value >= limit || value <= -limit) {
        throw invalid_data(fmt::format("a value has too many digits for {}.", type_.simple_string()));
      }
      std::memcpy(column.cells<char>() + (rows.to + i) * size, &value, size);  // The low bytes come first.
    }
  }

  void copy_texts(Span rows, ColumnWriter& column) const {
    for (size_t i = 0; i < rows.count; ++i) {
      if (is_null(rows.from + i)) continue;
      const ArrowStringView bytes = ArrowArrayViewGetStringUnsafe(array_, static_cast<int64_t>(rows.from + i));
      const std::string_view text(bytes.data, static_cast<size_t>(bytes.size_bytes));
      if (type_.is(TypeId::String) && !runtime::is_ascii(text) && !runtime::is_valid_utf8(text)) {
        throw invalid_data("a string is not UTF-8.");
      }
      column.set_text(rows.to + i, text);
    }
  }

  void copy_variants(Span rows, ColumnWriter& column) const {
    for (size_t i = 0; i < rows.count; ++i) {
      const auto part = [&](size_t child) {
        const ArrowStringView bytes =
            ArrowArrayViewGetStringUnsafe(array_->children[child], static_cast<int64_t>(rows.from + i));
        return std::string_view(bytes.data, static_cast<size_t>(bytes.size_bytes));
      };
      if (!is_null(rows.from + i)) column.set_text(rows.to + i, runtime::Variant::checked_cell(part(1), part(0)));
    }
  }

  size_t list_start(size_t row) const {
    if (schema_.type == NANOARROW_TYPE_FIXED_SIZE_LIST) return row * static_cast<size_t>(schema_.fixed_size);
    return static_cast<size_t>(schema_.type == NANOARROW_TYPE_LARGE_LIST ? cell<int64_t>(row) : cell<int32_t>(row));
  }

  void copy_lists(Span rows, ColumnWriter& column) const {
    const size_t from = list_start(rows.from);
    const size_t total = list_start(rows.from + rows.count) - from;
    const size_t to = column.add_elements(rows.to, total);
    for (size_t i = 0; i < rows.count; ++i) {
      const size_t start = list_start(rows.from + i);
      column.cells<ListCell>()[rows.to + i] = {to + start - from, list_start(rows.from + i + 1) - start};
    }
    children_[0].copy({from, to, total}, column.child(0));
  }

  void copy_fields(Span rows, ColumnWriter& column) const {
    for (size_t i = 0; i < children_.size(); ++i) children_[i].copy(rows, column.child(i));
  }

  DataType type_;
  ArrowSchemaView schema_;
  const ArrowArrayView* array_;
  std::vector<ArrayReader> children_;  // or the dictionary
};

// nanoarrow's reader allocates what a message claims to hold before it finds that the stream is shorter.
void check_message_sizes(std::string_view stream) {
  nanoarrow::ipc::UniqueDecoder decoder;
  must(ArrowIpcDecoderInit(decoder.get()));
  ArrowError error{};
  while (!stream.empty()) {
    const ArrowBufferView rest{{std::to_address(stream.begin())}, static_cast<int64_t>(stream.size())};
    const ArrowErrorCode code = ArrowIpcDecoderVerifyHeader(decoder.get(), rest, &error);
    if (code == ENODATA) return;
    check_input(code, error);
    if (decoder->body_size_bytes < 0 || decoder->body_size_bytes > rest.size_bytes - decoder->header_size_bytes) {
      throw invalid_data("a message is cut short.");
    }
    stream.remove_prefix(decoder->header_size_bytes + decoder->body_size_bytes);
  }
}

nanoarrow::UniqueArrayStream open_stream(std::string_view stream) {
  check_message_sizes(stream);
  nanoarrow::UniqueBuffer borrowed;
  const auto keep = [](ArrowBufferAllocator*, uint8_t*, int64_t) {};
  must(ArrowBufferSetAllocator(borrowed.get(), ArrowBufferDeallocator(keep, nullptr)));
  borrowed->data = reinterpret_cast<uint8_t*>(const_cast<char*>(stream.data()));
  borrowed->size_bytes = static_cast<int64_t>(stream.size());
  nanoarrow::ipc::UniqueInputStream input;
  must(ArrowIpcInputStreamInitBuffer(input.get(), borrowed.get()));
  nanoarrow::UniqueArrayStream batches;
  must(ArrowIpcArrayStreamReaderInit(batches.get(), input.get(), nullptr));  // It validates in full by default.
  return batches;
}

void append_batch(const ArrowSchema* schema, const ArrowArrayView* batch, Table& table) {
  if (batch->length > max_array_length) throw invalid_data("a batch is too long.");
  const auto rows = static_cast<size_t>(batch->length);
  const size_t first = table.grow(rows);
  for (size_t i = 0; i < table.fields().size(); ++i) {
    const ArrayReader reader(table.fields()[i].type, schema->children[i], batch->children[i]);
    reader.copy({0, first, rows}, table.column(i));
  }
}

}  // namespace

Table decode(std::string_view stream) {
  nanoarrow::UniqueArrayStream batches = open_stream(stream);
  ArrowError error{};
  nanoarrow::UniqueSchema schema;
  check_input(ArrowArrayStreamGetSchema(batches.get(), schema.get(), &error), error);
  Table table(read_schema(schema.get()));
  nanoarrow::UniqueArrayView view;
  check_input(ArrowArrayViewInitFromSchema(view.get(), schema.get(), &error), error);
  while (true) {
    nanoarrow::UniqueArray batch;
    check_input(ArrowArrayStreamGetNext(batches.get(), batch.get(), &error), error);
    if (batch->release == nullptr) return table;
    check_input(ArrowArrayViewSetArray(view.get(), batch.get(), &error), error);
    append_batch(schema.get(), view.get(), table);
  }
}

}  // namespace firesteel::arrow
