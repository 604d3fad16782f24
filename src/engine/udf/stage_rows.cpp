#include "engine/udf/stage_rows.h"

#include <algorithm>
#include <ranges>

namespace firesteel::engine {
namespace {

// The first row after `first` that fails the test. Those that pass come first, and are mostly few.
template <class Test>
size_t end_of_run(size_t first, size_t end, const Test& is_in_run) {
  size_t step = 1;
  for (; first + step < end && is_in_run(first + step); step *= 2) first += step;
  const auto unknown = std::views::iota(first + 1, std::min(first + step, end));
  return first + 1 + static_cast<size_t>(std::ranges::partition_point(unknown, is_in_run) - unknown.begin());
}

}  // namespace

void StageRows::append(RowBuffer later_rows) {
  ends_.push_back(size() + later_rows.rows());
  buffers_.push_back(std::move(later_rows));
}

std::vector<size_t> StageRows::group_sizes(std::span<const size_t> keys, const Cancellation& cancellation) const {
  std::vector<size_t> sizes;
  Value::List key;
  Reader reader(*this, 0, size());
  while (const std::optional<Slice> slice = reader.next(size())) {
    cancellation.throw_if_cancelled();
    const std::vector<DataType>& types = buffers_.front().types();
    std::vector<ColumnView> views;
    for (const size_t column : keys) views.push_back(view_of(slice->chunk.GetVector(column), types[column]));
    const auto value_at = [&](size_t row, size_t i) { return read_value(types[keys[i]], views[i], row); };
    const auto has_key = [&](size_t row) {
      return std::ranges::all_of(std::views::iota(size_t{0}, keys.size()),
                                 [&](size_t i) { return value_at(row, i) == key[i]; });
    };
    for (size_t row = 0; row < slice->count;) {
      if (sizes.empty() || !has_key(row)) {
        sizes.push_back(0);
        key.clear();
        for (size_t i = 0; i < keys.size(); ++i) key.push_back(value_at(row, i));
      }
      const size_t end = end_of_run(row, slice->count, has_key);
      sizes.back() += end - row;
      row = end;
    }
  }
  return sizes;
}

StageRows::Reader::Reader(const StageRows& rows, size_t first, size_t count)
    : rows_(rows),
      next_buffer_(static_cast<size_t>(std::ranges::upper_bound(rows.ends_, first) - rows.ends_.begin())),
      position_(next_buffer_ == 0 ? first : first - rows.ends_[next_buffer_ - 1]),
      left_(count) {}

std::optional<StageRows::Slice> StageRows::Reader::next(size_t most_rows) {
  if (left_ == 0) return std::nullopt;
  while (!cursor_ || position_ >= chunk_rows_) {
    position_ -= chunk_rows_;
    while (!cursor_ || !cursor_->next()) cursor_.emplace(rows_.buffers_.at(next_buffer_++));
    chunk_rows_ = cursor_->chunk().GetRowCount();
  }
  const Slice slice{cursor_->chunk(), position_, std::min({most_rows, left_, chunk_rows_ - position_})};
  position_ += slice.count;
  left_ -= slice.count;
  return slice;
}

}  // namespace firesteel::engine
