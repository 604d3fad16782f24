#include "common/owned_column.h"

#include <utility>

namespace firesteel {
namespace {

constexpr uint64_t all_valid = ~uint64_t{0};

size_t mask_words(size_t rows) { return rows / 64 + 1; }

}  // namespace

OwnedColumn::OwnedColumn(const DataType& type, size_t rows) : storage_(storage_of(type)) {
  for (const Field& field : type.fields()) children_.push_back(std::make_unique<OwnedColumn>(field.type, 0));
  grow(rows);
}

size_t OwnedColumn::grow(size_t more_rows) {
  const size_t first = std::exchange(rows_, rows_ + more_rows);
  words_.resize((rows_ * cell_size(storage_) + 7) / 8);
  set_cells(words_.data());
  if (!validity_.empty()) validity_.resize(mask_words(rows_), all_valid);
  if (storage_ == Storage::Struct) {
    for (const auto& child : children_) child->grow(more_rows);
  }
  return first;
}

ColumnView OwnedColumn::view() const {
  ColumnView view{.cells = words_.data(), .validity = validity_.empty() ? nullptr : validity_.data()};
  for (const auto& child : children_) view.children.push_back(child->view());
  return view;
}

void OwnedColumn::set_null(size_t row) {
  validity()[row / 64] &= ~(uint64_t{1} << (row % 64));
  if (storage_ == Storage::Struct) {
    for (const auto& child : children_) child->set_null(row);
  }
}

uint64_t* OwnedColumn::validity() {
  if (validity_.empty()) validity_.assign(mask_words(rows_), all_valid);
  return validity_.data();
}

size_t OwnedColumn::add_elements(size_t row, size_t length) {
  const size_t first = children_[0]->grow(length);
  cells<ListCell>()[row] = {first, length};
  return first;
}

Table::Table(std::vector<Field> fields) : fields_(std::move(fields)) {
  for (const Field& field : fields_) columns_.push_back(std::make_unique<OwnedColumn>(field.type, 0));
}

std::vector<ColumnView> Table::views() const {
  std::vector<ColumnView> views;
  views.reserve(columns_.size());
  for (const auto& column : columns_) views.push_back(column->view());
  return views;
}

size_t Table::grow(size_t more_rows) {
  for (const auto& column : columns_) column->grow(more_rows);
  return std::exchange(rows_, rows_ + more_rows);
}

void Table::append(const Batch& batch) {
  const size_t first = grow(batch.rows);
  for (size_t i = 0; i < columns_.size(); ++i) {
    copy_rows(fields_[i].type, batch.columns[i], 0, *columns_[i], first, batch.rows);
  }
}

}  // namespace firesteel
