#include "functions/dynamic_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/error.h"

namespace firesteel::functions {

Int128 Ref::integer(const DataType& type) const {
  switch (storage_of(type)) {
    case Storage::Bool:
    case Storage::Int8: return as<int8_t>();
    case Storage::Int16: return as<int16_t>();
    case Storage::Int32: return as<int32_t>();
    case Storage::Int64: return as<int64_t>();
    default: return as<StoredInt128>();
  }
}

void Slot::set_integer(const DataType& type, Int128 value) const {
  switch (storage_of(type)) {
    case Storage::Int8: return set(static_cast<int8_t>(value));
    case Storage::Int16: return set(static_cast<int16_t>(value));
    case Storage::Int32: return set(static_cast<int32_t>(value));
    case Storage::Int64: return set(static_cast<int64_t>(value));
    default: return set<StoredInt128>(value);
  }
}

void check_list_size(Int128 size) {
  constexpr int64_t max_elements = INT32_MAX - 15;
  if (size <= max_elements) return;
  throw Error(
      ErrorKind::Runtime, "COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER",
      fmt::format("Can't create array with {} elements which exceeding the array size limit {}.", size, max_elements));
}

Slot Slot::make_list(size_t size) const {
  check_list_size(size);
  const size_t first = column->add_elements(row, size);
  return {&column->child(0), first};
}

void Slot::set_list(const DataType& type, std::span<const Ref> elements) const {
  Slot next = make_list(elements.size());
  for (const Ref element : elements) (next++).copy(type.element().type, element);
}

void Slot::set_text_list(std::span<const std::string_view> texts) const {
  Slot next = make_list(texts.size());
  for (const std::string_view text : texts) (next++).set_text(text);
}

plan::VectorFunction vectorize(RowFunction function, bool sees_nulls) {
  return [function = std::move(function), sees_nulls](const Batch& batch, ColumnWriter& result) {
    Arena arena;
    for (size_t row = 0; row < batch.rows; ++row) {
      const auto is_null = [row](const ColumnView& column) { return column.is_null(row); };
      if (!sees_nulls && std::ranges::any_of(batch.columns, is_null)) {
        result.set_null(row);
        continue;
      }
      function({batch.columns, row, {&result, row}, arena});
      arena.reset();
    }
  };
}

}  // namespace firesteel::functions
