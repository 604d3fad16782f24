#pragma once

// Columns as flat bytes, in which form they pass to and from the JVM. Its side is PackedColumn.scala.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/owned_column.h"

namespace firesteel::jni {

enum class CellState : uint8_t { Value, Null, Exit };

// A number, date or time lies in its cell. Any other cell is a Span of `data`, which holds the bytes of a string or
// binary value, and otherwise an UnsafeRow.
struct PackedColumn {
  struct Span {
    uint32_t size;
    uint32_t offset;
  };

  std::vector<CellState> states;  // one for each cell
  std::string cells;
  std::string data;
  std::vector<uint32_t> selection;  // the cell of each row; empty when row i is cell i
};

bool can_pack(const DataType& type);

// Lends a packed column to a kernel.
class Unpacker {
 public:
  explicit Unpacker(DataType type) : type_(std::move(type)) {}

  // The view lasts until the next call. Throws MalformedText.
  ColumnView view(const PackedColumn& packed);

 private:
  const uint64_t* validity(const PackedColumn& packed);
  const TextCell* texts(const PackedColumn& packed);
  ColumnView decoded_rows(const PackedColumn& packed);

  DataType type_;
  std::vector<uint64_t> validity_;
  std::vector<TextCell> texts_;
  std::optional<OwnedColumn> decoded_;
};

// Packs the rows whose state is Value, and finds the nulls among them. Throws OverBudget past `max_bytes` of data.
// `column` has no selection.
void pack(const DataType& type, const ColumnView& column, size_t max_bytes, PackedColumn& packed);

}  // namespace firesteel::jni
