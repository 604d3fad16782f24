#pragma once

// DuckDB's vectors as our columns, in place.

#include <duckdb_cpp.hpp>
#include <memory>
#include <span>
#include <vector>

#include "common/column.h"

namespace firesteel::engine {

namespace duck = duckdb::cxx;

// A vector of any other type would be read as if it had this one's layout.
bool is_type(const duck::LogicalType& given, const DataType& type, const duck::Factory& factory);

std::vector<duck::LogicalType> duck_types(const duck::Factory& factory, std::span<const DataType> types);

// Valid while the vector is left alone.
ColumnView view_of(const duck::Vector& vector, const DataType& type);
std::vector<ColumnView> views_of(const duck::DataChunk& chunk, std::span<const DataType> types);

// Fills a flat vector that already has its size.
class VectorWriter final : public ColumnWriter {
 public:
  VectorWriter(duck::Vector vector, const DataType& type);

  // Gives back the room that lists reserved and did not use.
  void finish();

  void set_null(size_t row) override;
  uint64_t* validity() override;
  ColumnWriter& child(size_t index) override { return *children_[index]; }
  size_t add_elements(size_t row, size_t length) override;

 private:
  char* allocate_text_block(size_t size) override;
  void find_memory();

  duck::Vector vector_;
  Storage storage_;
  uint64_t* validity_ = nullptr;
  std::vector<std::unique_ptr<VectorWriter>> children_;
  size_t elements_ = 0;
  size_t reserved_elements_ = 0;
};

// Sizes a vector of a chunk to `rows`, and has `fill` write it.
template <class Fill>
void fill_vector(duck::DataChunk& chunk, size_t index, const DataType& type, size_t rows, const Fill& fill) {
  duck::Vector vector = chunk.GetVector(index);
  vector.SetSize(rows);
  VectorWriter writer(std::move(vector), type);
  fill(writer);
  writer.finish();
}

}  // namespace firesteel::engine
