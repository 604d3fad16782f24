#include "jni/bounded_column.h"

namespace firesteel::jni {

BoundedColumn::BoundedColumn(const DataType& type, ColumnWriter& column, size_t& budget)
    : column_(column), budget_(budget), row_bytes_(cell_size(storage_of(type))) {
  set_cells(column.cells<char>());
  for (const Field& field : type.fields()) {
    children_.push_back(std::make_unique<BoundedColumn>(field.type, column.child(children_.size()), budget));
    if (type.is(TypeId::Struct)) row_bytes_ += children_.back()->row_bytes_;
  }
}

size_t BoundedColumn::add_elements(size_t row, size_t length) {
  spend(length * children_[0]->row_bytes_);
  const size_t first = column_.add_elements(row, length);
  follow_moved_cells();
  return first;
}

char* BoundedColumn::allocate_text_block(size_t size) {
  spend(size);
  return column_.allocate_text(size);
}

void BoundedColumn::spend(size_t bytes) {
  if (bytes > budget_) throw OverBudget();
  budget_ -= bytes;
}

void BoundedColumn::follow_moved_cells() {
  set_cells(column_.cells<char>());
  for (const auto& child : children_) child->follow_moved_cells();
}

}  // namespace firesteel::jni
