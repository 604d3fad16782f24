#include "engine/duck/vectors.h"

#include <algorithm>
#include <utility>

#include "engine/duck/sql_text.h"

namespace firesteel::engine {

static_assert(sizeof(TextCell) == sizeof(duck::blob_t) && TextCell::inline_size == duck::blob_t::INLINE_LENGTH);
static_assert(sizeof(ListCell) == sizeof(duck::list_entry_t) && sizeof(StoredInt128) == sizeof(duck::int128_t));

bool is_type(const duck::LogicalType& given, const DataType& type, const duck::Factory& factory) {
  const std::string expected = type_sql(type);
  return given.ToText() == expected || given == factory.ParseType(expected);
}

std::vector<duck::LogicalType> duck_types(const duck::Factory& factory, std::span<const DataType> types) {
  std::vector<duck::LogicalType> result;
  result.reserve(types.size());
  for (const DataType& type : types) result.push_back(factory.ParseType(type_sql(type)));
  return result;
}

ColumnView view_of(const duck::Vector& vector, const DataType& type) {
  // Only a flat vector gives access to its children.
  if (type.is_nested() || vector.GetVectorType() == duck::VectorType::OTHER) vector.Flatten();
  const duck::VectorView view = vector.GetView();
  ColumnView column{.cells = view.data, .validity = view.validity, .selection = view.sel};
  for (const Field& field : type.fields())
    column.children.push_back(view_of(vector.GetChild(column.children.size()), field.type));
  return column;
}

std::vector<ColumnView> views_of(const duck::DataChunk& chunk, std::span<const DataType> types) {
  std::vector<ColumnView> views;
  views.reserve(types.size());
  for (const DataType& type : types) views.push_back(view_of(chunk.GetVector(views.size()), type));
  return views;
}

VectorWriter::VectorWriter(duck::Vector vector, const DataType& type)
    : vector_(std::move(vector)), storage_(storage_of(type)) {
  for (const Field& field : type.fields()) {
    children_.push_back(std::make_unique<VectorWriter>(vector_.GetChild(children_.size()), field.type));
  }
  if (storage_ == Storage::List) elements_ = reserved_elements_ = children_[0]->vector_.GetSize();
  if (storage_ != Storage::Struct) set_cells(vector_.GetDataMutable());
}

void VectorWriter::find_memory() {
  validity_ = nullptr;
  if (storage_ != Storage::Struct) return set_cells(vector_.GetDataMutable());
  for (const auto& child : children_) child->find_memory();
}

void VectorWriter::finish() {
  if (storage_ == Storage::List) children_[0]->vector_.SetSize(elements_);
  for (const auto& child : children_) child->finish();
}

void VectorWriter::set_null(size_t row) {
  validity()[row / 64] &= ~(uint64_t{1} << (row % 64));
  if (storage_ == Storage::List) cells<ListCell>()[row] = {0, 0};
  if (storage_ != Storage::Struct) return;
  for (const auto& child : children_) child->set_null(row);
}

uint64_t* VectorWriter::validity() {
  if (validity_ == nullptr) validity_ = vector_.GetValidityMutable().words;
  return validity_;
}

size_t VectorWriter::add_elements(size_t row, size_t length) {
  const size_t first = std::exchange(elements_, elements_ + length);
  if (elements_ > reserved_elements_) {
    constexpr size_t least_reserved = 2048;
    reserved_elements_ = std::max({elements_, 2 * reserved_elements_, least_reserved});
    children_[0]->vector_.SetSize(reserved_elements_);
    children_[0]->find_memory();
  }
  cells<ListCell>()[row] = {first, length};
  return first;
}

char* VectorWriter::allocate_text_block(size_t size) {
  return reinterpret_cast<char*>(vector_.GetHeap().Allocate(size));
}

}  // namespace firesteel::engine
