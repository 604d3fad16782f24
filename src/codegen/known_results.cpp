#include "codegen/known_results.h"

#include <algorithm>

namespace firesteel::codegen {
namespace {

constexpr size_t index_size = 1 << 16;
constexpr size_t most_bytes = size_t{8} << 20;

// Of what the cells of some rows point to.
size_t bytes_beyond(const DataType& type, const ColumnView& column, size_t first, size_t count) {
  const Storage storage = storage_of(type);
  size_t bytes = 0;
  for (size_t row = first; storage >= Storage::Text && row < first + count; ++row) {
    if (column.is_null(row)) continue;
    if (storage == Storage::Text) bytes += column.text(row).size();
    const ListCell items = storage == Storage::List ? column.at<ListCell>(row) : ListCell{column.cell_of(row), 1};
    for (size_t i = 0; i < column.children.size(); ++i) {
      bytes += items.length * sizeof(TextCell) +
               bytes_beyond(type.fields()[i].type, column.children[i], items.offset, items.length);
    }
  }
  return bytes;
}

}  // namespace

bool KnownResults::suits(const compiler::Program& program) {
  return program.is_pure && !program.arguments.empty() &&
         std::ranges::all_of(program.arguments, [](const auto& each) { return each->storage < Storage::List; });
}

KnownResults::KnownResults(const compiler::Program& program)
    : program_(program), row_key_(program.arguments.size()), new_cells_(program.arguments.size()) {
  for (const auto& argument : program.arguments)
    cell_sizes_.push_back(argument->storage == Storage::Text ? 0 : cell_size(argument->storage));
  forget();
}

void KnownResults::forget() {
  index_.assign(index_size, 0);
  keys_.clear();
  key_bytes_.reset();
  results_.emplace(program_.result->type, 0);
  has_exited_.clear();
  has_any_exited_ = false;
  bytes_ = 0;
}

bool KnownResults::is_worth_trying() {
  if (batches_to_skip_ == 0) return true;
  --batches_to_skip_;
  return false;
}

// Values that come from a few thousand begin to repeat within one batch, and most are known after a few. Batches are
// counted, and not their times, as the thread may have been made to wait in one.
void KnownResults::judge(Nanoseconds spent, Nanoseconds time_per_row) {
  constexpr size_t first_trial = 2048;
  constexpr size_t whole_trial = 12 * first_trial;
  const size_t missed = new_cells_[0].size();
  rows_tried_ += places_.size();
  rows_missed_ += missed;
  ++batches_tried_;
  if (spent > time_per_row * (places_.size() - missed)) ++batches_lost_;
  const bool fails = rows_tried_ >= whole_trial ? batches_lost_ * 4 > batches_tried_ * 3
                                                : rows_tried_ >= first_trial && rows_missed_ > rows_tried_ / 20 * 19;
  if (fails) batches_to_skip_ = std::exchange(next_pause_, 4 * next_pause_);
  if (fails || rows_tried_ >= whole_trial) rows_tried_ = rows_missed_ = batches_tried_ = batches_lost_ = 0;
}

[[gnu::always_inline]] inline uint32_t KnownResults::place_of(const Batch& batch, size_t row) {
  const size_t count = row_key_.size();
  uint64_t hash = 0;
  for (size_t i = 0; i < count; ++i) {
    const ColumnView& column = batch.columns[i];
    const size_t size = cell_sizes_[i];
    if (column.is_null(row)) {
      row_key_[i] = {};
      continue;
    }
    const std::string_view bytes =
        size == 0 ? column.text(row)
                  : std::string_view(static_cast<const char*>(column.cells) + size * column.cell_of(row), size);
    row_key_[i] = bytes;
    hash = 31 * hash + python::hash_bytes(bytes);
  }
  const auto same = [](const Key& a, const Key& b) {
    return (a.data() == nullptr) == (b.data() == nullptr) && python::same_bytes(a, b);
  };
  size_t slot = hash % index_size;
  for (; index_[slot] != 0; slot = (slot + 1) % index_size) {
    const uint32_t place = index_[slot] - 1;
    if (std::equal(row_key_.begin(), row_key_.end(), &keys_[place * count], same)) return place;
  }
  const auto place = static_cast<uint32_t>(keys_.size() / count);
  if (place < index_size / 2) index_[slot] = place + 1;
  for (size_t i = 0; i < count; ++i) {
    keys_.push_back(row_key_[i].data() != nullptr ? key_bytes_.copy(row_key_[i]) : Key());
    bytes_ += row_key_[i].size();
    new_cells_[i].push_back(static_cast<uint32_t>(batch.columns[i].cell_of(row)));
  }
  return place;
}

Batch KnownResults::look_up(const Batch& batch) {
  if (results_->rows() >= index_size / 2 || bytes_ > most_bytes) forget();
  for (std::vector<uint32_t>& cells : new_cells_) cells.clear();
  places_.resize(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) places_[row] = place_of(batch, row);
  new_columns_.assign(batch.columns.begin(), batch.columns.end());
  for (size_t i = 0; i < new_columns_.size(); ++i) new_columns_[i].selection = new_cells_[i].data();
  return {new_columns_, new_cells_[0].size()};
}

void KnownResults::learn(const ColumnView& results, std::span<const uint32_t> exited) {
  const DataType& type = program_.result->type;
  const size_t count = new_cells_[0].size();
  const size_t first = results_->grow(count);
  copy_rows(type, results, 0, *results_, first, count);
  bytes_ += bytes_beyond(type, results, 0, count);
  has_exited_.resize(results_->rows());
  for (const uint32_t row : exited) has_exited_[first + row] = has_any_exited_ = true;
}

void KnownResults::spread(ColumnWriter& to, std::vector<uint32_t>& exits) const {
  ColumnView view = results_->view();
  view.selection = places_.data();
  copy_rows(program_.result->type, view, 0, to, 0, places_.size());
  for (uint32_t row = 0; has_any_exited_ && row < places_.size(); ++row) {
    if (has_exited_[places_[row]]) exits.push_back(row);
  }
}

}  // namespace firesteel::codegen
