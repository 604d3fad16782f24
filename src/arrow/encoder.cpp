#include <limits>
#include <nanoarrow/nanoarrow.hpp>
#include <nanoarrow/nanoarrow_ipc.hpp>
#include <type_traits>
#include <utility>

#include "arrow/ipc.h"
#include "arrow/schema.h"
#include "arrow/status.h"
#include "runtime/variant/variant.h"

namespace firesteel::arrow {
namespace {

struct RowRange {
  size_t first;
  size_t count;

  size_t size() const { return count; }
  size_t operator[](size_t i) const { return first + i; }
};

using RowList = std::span<const size_t>;
// In a RowList, the field of a null struct, whose cell may hold anything.
constexpr size_t absent = std::numeric_limits<size_t>::max();

bool is_null(const ColumnView& column, size_t row) { return row == absent || column.is_null(row); }

// The buffers of one Arrow array.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(const DataType& type)
      : id_(type.id()), storage_(type.is(TypeId::Variant) ? Storage::Struct : storage_of(type)) {
    for (const Field& field : arrow_fields(type)) children_.emplace_back(field.type);
    clear();
  }

  template <class Rows>
  void append(const ColumnView& column, const Rows& rows) {
    if (rows.size() == 0) return;
    if (id_ != TypeId::Null) {
      append_validity(column, rows);
      append_values(column, rows);
    }
    length_ += static_cast<int64_t>(rows.size());
  }

  size_t bytes() const {
    auto total = static_cast<size_t>(validity_->buffer.size_bytes + bits_->buffer.size_bytes + cells_->size_bytes +
                                     text_->size_bytes);
    for (const ArrayBuilder& child : children_) total += child.bytes();
    return total;
  }

  void describe(ArrowArrayView* view) const {
    const auto borrow = [](const ArrowBuffer& buffer) { return ArrowBufferView{{buffer.data}, buffer.size_bytes}; };
    view->length = length_;
    view->null_count = nulls_;
    view->buffer_views[0] = nulls_ > 0 ? borrow(validity_->buffer) : ArrowBufferView{};
    view->buffer_views[1] = borrow(storage_ == Storage::Bool ? bits_->buffer : *cells_.get());
    view->buffer_views[2] = borrow(*text_.get());
    for (size_t i = 0; i < children_.size(); ++i) children_[i].describe(view->children[i]);
  }

  void clear() {
    length_ = nulls_ = 0;
    must(ArrowBitmapResize(validity_.get(), 0, 0));
    must(ArrowBitmapResize(bits_.get(), 0, 0));
    cells_->size_bytes = text_->size_bytes = 0;
    if (storage_ == Storage::Text || storage_ == Storage::List) *extend<int32_t>(cells_, 1) = 0;
    for (ArrayBuilder& child : children_) child.clear();
  }

 private:
  template <class T>
  static T* extend(nanoarrow::UniqueBuffer& buffer, size_t count) {
    const int64_t start = buffer->size_bytes;
    must(ArrowBufferResize(buffer.get(), start + static_cast<int64_t>(count * sizeof(T)), 0));
    return reinterpret_cast<T*>(buffer->data + start);
  }

  static int32_t checked_offset(size_t offset) {
    if (!std::in_range<int32_t>(offset)) {
      throw Error(ErrorKind::Runtime, "FIRESTEEL_LIMIT", "One column of an Arrow batch may hold at most 2 GiB.");
    }
    return static_cast<int32_t>(offset);
  }

  template <class Rows>
  void append_validity(const ColumnView& column, const Rows& rows) {
    must(ArrowBitmapAppend(validity_.get(), 1, static_cast<int64_t>(rows.size())));
    if (column.validity == nullptr && !std::is_same_v<Rows, RowList>) return;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!is_null(column, rows[i])) continue;
      ArrowBitClear(validity_->buffer.data, length_ + static_cast<int64_t>(i));
      ++nulls_;
    }
  }

  template <class Rows>
  void append_values(const ColumnView& column, const Rows& rows) {
    switch (storage_) {
      case Storage::Bool: return append_booleans(column, rows);
      case Storage::Int8: return append_cells<int8_t>(column, rows);
      case Storage::Int16: return append_numbers<int16_t>(column, rows);
      case Storage::Int32: return append_numbers<int32_t>(column, rows);
      case Storage::Int64: return append_numbers<int64_t>(column, rows);
      case Storage::Int128:
        append_cells<StoredInt128>(column, rows);
        if (id_ == TypeId::CalendarInterval) convert_to_nanoseconds(rows.size());
        return;
      case Storage::Float: return append_cells<float>(column, rows);
      case Storage::Double: return append_cells<double>(column, rows);
      case Storage::Text: return append_texts(column, rows);
      case Storage::List: return append_lists(column, rows);
      case Storage::Struct:
        return id_ == TypeId::Variant ? append_variants(column, rows) : append_structs(column, rows);
    }
  }

  template <class Cell, class Rows>
  void append_numbers(const ColumnView& column, const Rows& rows) {
    if (id_ == TypeId::Decimal) return append_cells<Cell, StoredInt128>(column, rows);
    append_cells<Cell>(column, rows);
  }

  template <class Cell, class Written = Cell, class Rows>
  void append_cells(const ColumnView& column, const Rows& rows) {
    auto* out = extend<Written>(cells_, rows.size());
    if constexpr (std::is_same_v<Rows, RowRange> && std::is_same_v<Cell, Written>) {
      if (column.selection == nullptr && column.validity == nullptr) {
        std::memcpy(out, &column.at<Cell>(rows.first), rows.size() * sizeof(Cell));
        return;
      }
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      out[i] = is_null(column, rows[i]) ? Written(0) : Written(column.at<Cell>(rows[i]));
    }
  }

  // Of the last `count` calendar intervals.
  void convert_to_nanoseconds(size_t count) {
    for (StoredInt128& interval : std::span(reinterpret_cast<StoredInt128*>(cells_->data) + length_, count)) {
      if (__builtin_mul_overflow(interval.high, 1000, &interval.high)) {
        throw Error(ErrorKind::Arithmetic, "", "An interval is too long for Arrow's 64 bits of nanoseconds.");
      }
    }
  }

  template <class Rows>
  void append_booleans(const ColumnView& column, const Rows& rows) {
    must(ArrowBitmapAppend(bits_.get(), 0, static_cast<int64_t>(rows.size())));
    for (size_t i = 0; i < rows.size(); ++i) {
      if (is_null(column, rows[i]) || column.at<uint8_t>(rows[i]) == 0) continue;
      ArrowBitSet(bits_->buffer.data, length_ + static_cast<int64_t>(i));
    }
  }

  template <class Rows>
  void append_texts(const ColumnView& column, const Rows& rows) {
    auto* ends = extend<int32_t>(cells_, rows.size());
    const auto start = static_cast<size_t>(text_->size_bytes);
    size_t end = start;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!is_null(column, rows[i])) end += column.text(rows[i]).size();
      ends[i] = checked_offset(end);
    }
    if (end == start) return;
    char* out = extend<char>(text_, end - start);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (is_null(column, rows[i])) continue;
      const std::string_view text = column.text(rows[i]);
      out += text.copy(out, text.size());
    }
  }

  template <class Rows>
  void append_lists(const ColumnView& column, const Rows& rows) {
    auto* ends = extend<int32_t>(cells_, rows.size());
    ArrayBuilder& elements = children_[0];
    RowRange run{0, 0};  // Neighbouring lists mostly lie side by side, and are then copied together.
    for (size_t i = 0; i < rows.size(); ++i) {
      const ListCell list = is_null(column, rows[i]) ? ListCell{} : column.at<ListCell>(rows[i]);
      if (list.length > 0 && list.offset != run.first + run.count) {
        elements.append(column.children[0], std::exchange(run, {list.offset, 0}));
      }
      run.count += list.length;
      ends[i] = checked_offset(static_cast<size_t>(elements.length_) + run.count);
    }
    elements.append(column.children[0], run);
  }

  template <class Rows>
  void append_variants(const ColumnView& column, const Rows& rows) {
    std::vector<TextCell> values(rows.size(), TextCell(""));
    std::vector<TextCell> metadata = values;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (is_null(column, rows[i])) continue;
      const runtime::Variant variant(column.text(rows[i]));
      values[i] = TextCell(variant.value());
      metadata[i] = TextCell(variant.metadata());
    }
    children_[0].append({values.data()}, RowRange{0, rows.size()});
    children_[1].append({metadata.data()}, RowRange{0, rows.size()});
  }

  template <class Rows>
  void append_structs(const ColumnView& column, const Rows& rows) {
    if (column.selection == nullptr && column.validity == nullptr) return append_fields(column, rows);
    std::vector<size_t> cells(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) cells[i] = is_null(column, rows[i]) ? absent : column.cell_of(rows[i]);
    append_fields(column, RowList(cells));
  }

  template <class Rows>
  void append_fields(const ColumnView& column, const Rows& cells) {
    for (size_t i = 0; i < children_.size(); ++i) children_[i].append(column.children[i], cells);
  }

  TypeId id_;
  Storage storage_;
  int64_t length_ = 0;
  int64_t nulls_ = 0;
  nanoarrow::UniqueBitmap validity_;
  nanoarrow::UniqueBitmap bits_;   // booleans
  nanoarrow::UniqueBuffer cells_;  // other fixed-size values, or offsets
  nanoarrow::UniqueBuffer text_;
  std::vector<ArrayBuilder> children_;
};

std::string_view bytes_of(const nanoarrow::UniqueBuffer& buffer) {
  return {reinterpret_cast<const char*>(buffer->data), static_cast<size_t>(buffer->size_bytes)};
}

// Arrow has no map whose keys are of the null type. Such a map is empty, so any other type will do.
std::vector<Field> with_typed_keys(std::span<const Field> declared) {
  std::vector<Field> fields(declared.begin(), declared.end());
  for (Field& field : fields) {
    DataType& type = field.type;
    if (!type.contains(TypeId::Map)) continue;
    const std::vector<Field> inner =
        with_typed_keys(type.is(TypeId::Map) ? type.element().type.fields() : type.fields());
    if (type.is(TypeId::Map)) {
      type =
          DataType::map(inner[0].type.is(TypeId::Null) ? TypeId::Int : inner[0].type, inner[1].type, inner[1].nullable);
    } else {
      type = type.is(TypeId::Array) ? DataType::array(inner[0].type, inner[0].nullable) : DataType::structure(inner);
    }
  }
  return fields;
}

}  // namespace

struct BatchEncoder::State {
  std::vector<ArrayBuilder> columns;
  size_t rows = 0;
  nanoarrow::UniqueArray layout;  // empty; the encoder asks it how many buffers each array has
  nanoarrow::UniqueArrayView view;
  nanoarrow::ipc::UniqueEncoder encoder;
  nanoarrow::UniqueBuffer schema_message;
  nanoarrow::UniqueBuffer header;
  nanoarrow::UniqueBuffer body;

  template <class Rows>
  void append(const Batch& batch, const Rows& picked) {
    for (size_t i = 0; i < columns.size(); ++i) columns[i].append(batch.columns[i], picked);
    rows += picked.size();
  }
};

BatchEncoder::BatchEncoder(const std::vector<Field>& declared, const std::string& time_zone)
    : state_(std::make_unique<State>()) {
  const std::vector<Field> fields = with_typed_keys(declared);
  for (const Field& field : fields) state_->columns.emplace_back(field.type);
  nanoarrow::UniqueSchema schema;
  write_schema(fields, time_zone, schema.get());
  ArrowError error{};
  must(ArrowArrayInitFromSchema(state_->layout.get(), schema.get(), &error));
  must(ArrowArrayStartAppending(state_->layout.get()));
  must(ArrowArrayFinishBuildingDefault(state_->layout.get(), &error));
  must(ArrowArrayViewInitFromSchema(state_->view.get(), schema.get(), &error));
  must(ArrowArrayViewSetArray(state_->view.get(), state_->layout.get(), &error));
  must(ArrowIpcEncoderInit(state_->encoder.get()));
  must(ArrowIpcEncoderEncodeSchema(state_->encoder.get(), schema.get(), &error));
  must(ArrowIpcEncoderFinalizeBuffer(state_->encoder.get(), 1, state_->schema_message.get()));
}

BatchEncoder::~BatchEncoder() = default;

void BatchEncoder::append(const Batch& batch, size_t first_row, size_t count) {
  state_->append(batch, RowRange{first_row, count});
}

void BatchEncoder::append(const Batch& batch, std::span<const uint32_t> rows) { state_->append(batch, rows); }

size_t BatchEncoder::rows() const { return state_->rows; }

size_t BatchEncoder::bytes() const {
  size_t total = 0;
  for (const ArrayBuilder& column : state_->columns) total += column.bytes();
  return total;
}

std::string BatchEncoder::finish() {
  constexpr std::string_view end_of_stream("\xff\xff\xff\xff\0\0\0\0", 8);
  State& state = *state_;
  state.view->length = static_cast<int64_t>(std::exchange(state.rows, 0));
  for (size_t i = 0; i < state.columns.size(); ++i) state.columns[i].describe(state.view->children[i]);
  state.header->size_bytes = state.body->size_bytes = 0;
  ArrowError error{};
  must(ArrowIpcEncoderEncodeSimpleRecordBatch(state.encoder.get(), state.view.get(), state.body.get(), &error));
  must(ArrowIpcEncoderFinalizeBuffer(state.encoder.get(), 1, state.header.get()));
  for (ArrayBuilder& column : state.columns) column.clear();

  const auto parts = {bytes_of(state.schema_message), bytes_of(state.header), bytes_of(state.body), end_of_stream};
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  std::string stream;
  stream.reserve(size);
  for (const std::string_view part : parts) stream += part;
  return stream;
}

}  // namespace firesteel::arrow
