#include "engine/duck/row_buffer.h"

#include <array>
#include <utility>

#include "engine/duck/database.h"

namespace firesteel::engine {
namespace {

template <size_t size>
void gather_cells(const ColumnView& from, std::span<const uint32_t> rows, ColumnWriter& to) {
  using Cell = std::array<char, size>;
  Cell* cells = to.cells<Cell>();
  for (const uint32_t row : rows) *cells++ = from.at<Cell>(row);
}

// Text is borrowed.
void gather(const DataType& type, const ColumnView& from, std::span<const uint32_t> rows, ColumnWriter& to) {
  if (type.is_nested()) {
    for (size_t i = 0; i < rows.size(); ++i) copy_rows(type, from, rows[i], to, i, 1);
    return;
  }
  switch (cell_size(storage_of(type))) {
    case 1: gather_cells<1>(from, rows, to); break;
    case 2: gather_cells<2>(from, rows, to); break;
    case 4: gather_cells<4>(from, rows, to); break;
    case 8: gather_cells<8>(from, rows, to); break;
    default: gather_cells<16>(from, rows, to);
  }
  for (size_t i = 0; from.validity != nullptr && i < rows.size(); ++i) {
    if (from.is_null(rows[i])) to.set_null(i);
  }
}

// The keys of a chunk whose equal keys are neighbours.
class ChunkKeys {
 public:
  ChunkKeys(const duck::DataChunk& chunk, std::span<const DataType> all_types, size_t key_count)
      : types_(all_types.last(key_count)), rows_(chunk.GetRowCount()) {
    for (size_t i = all_types.size() - key_count; i < all_types.size(); ++i)
      views_.push_back(view_of(chunk.GetVector(i), all_types[i]));
  }

  Value::List at(size_t row) const {
    Value::List key;
    for (size_t i = 0; i < views_.size(); ++i) key.push_back(read_value(types_[i], views_[i], row));
    return key;
  }

  size_t end_of_run(size_t first, const Value::List& key) const {
    if (at(rows_ - 1) == key) return rows_;
    while (at(first) == key) ++first;
    return first;
  }

 private:
  std::span<const DataType> types_;
  size_t rows_;
  std::vector<ColumnView> views_;
};

}  // namespace

RowBuffer::RowBuffer(std::shared_ptr<duck::Connection> connection, std::vector<DataType> types)
    : connection_(std::move(connection)),
      types_(std::move(types)),
      duck_types_(duck_types(connection_->GetFactory(), types_)),
      rows_(connection_->GetFactory(), duck_types_),
      appending_(rows_.CreateAppendState()) {}

void RowBuffer::append(const duck::DataChunk& chunk, size_t first_row, size_t count) {
  if (count == chunk.GetRowCount()) return rows_.Append(*appending_, chunk);
  duck::DataChunk slice(connection_->GetFactory(), duck_types_);
  const std::vector<ColumnView> views = views_of(chunk, types_);
  for (size_t i = 0; i < types_.size(); ++i) {
    fill_vector(slice, i, types_[i], count,
                [&](ColumnWriter& to) { copy_rows(types_[i], views[i], first_row, to, 0, count); });
  }
  rows_.Append(*appending_, slice);
}

void RowBuffer::append(const Batch& batch, std::span<const uint32_t> rows) {
  chosen_ ? chosen_->Clear() : void(chosen_.emplace(connection_->GetFactory(), duck_types_));
  for (size_t i = 0; i < types_.size(); ++i) {
    fill_vector(*chosen_, i, types_[i], rows.size(),
                [&](ColumnWriter& to) { gather(types_[i], batch.columns[i], rows, to); });
  }
  rows_.Append(*appending_, *chosen_);
}

void RowBuffer::seal() {
  appending_.reset();
  chosen_.reset();
}

RowBuffer::Cursor::Cursor(const RowBuffer& buffer)
    : buffer_(buffer),
      shared_(buffer.rows_.CreateSharedScanState()),
      own_(buffer.rows_.CreateWorkerScanState()),
      chunk_(buffer.connection_->GetFactory(), buffer.duck_types_) {}

void read_when_complete(Query& query, const std::string& sql, std::vector<DataType> types,
                        const std::function<void(const Batch&)>& sink) {
  const size_t columns = types.size();
  if (types.empty()) types.emplace_back(TypeId::Boolean);  // what a SELECT without columns gives
  RowBuffer rows(std::make_shared<duck::Connection>(query.database().connect()), types);
  query.read_chunks(sql, types, [&](const duck::DataChunk& chunk) { rows.append(chunk, 0, chunk.GetRowCount()); });
  rows.seal();
  for (RowBuffer::Cursor cursor(rows); cursor.next();) {
    query.cancellation().throw_if_cancelled();
    sink({views_of(cursor.chunk(), std::span(types).first(columns)), cursor.chunk().GetRowCount()});
  }
}

void read_runs(Query& query, const std::string& sql, const std::vector<DataType>& types, size_t key_count,
               size_t most_rows, const std::function<void(const Value::List& key, RowBuffer rows)>& sink) {
  const auto connection = std::make_shared<duck::Connection>(query.database().connect());
  Value::List run_key;
  std::optional<RowBuffer> run;
  const auto end_run = [&] {
    run->seal();
    sink(run_key, *std::exchange(run, std::nullopt));
  };
  query.read_chunks(sql, types, [&](const duck::DataChunk& chunk) {
    const ChunkKeys keys(chunk, types, key_count);
    for (size_t first = 0; first < chunk.GetRowCount();) {
      const Value::List key = keys.at(first);
      if (run && (key != run_key || run->rows() >= most_rows)) end_run();
      if (!run) run.emplace(connection, types);
      run_key = key;
      const size_t end = first + std::min(keys.end_of_run(first, key) - first, most_rows - run->rows());
      run->append(chunk, first, end - first);
      first = end;
    }
  });
  if (run) end_run();
}

}  // namespace firesteel::engine
