#pragma once

// An aggregate that makes a list of each group's values, in the order of a key. DuckDB's own sorts all rows of all
// groups for that, which takes four times as long.

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "common/owned_column.h"

namespace firesteel::engine {

// Holds the values of one call until the query ends. They cannot spill. Threads may share it.
class Gathering {
 public:
  struct Segment;
  // What DuckDB keeps for each group. It starts as null.
  using Group = Segment*;

  // The key is a bigint or a binary, and never null.
  Gathering(DataType value, DataType key, uint64_t most_bytes)
      : value_(std::move(value)), key_(std::move(key)), bytes_left_(most_bytes) {}

  const DataType& value_type() const { return value_; }
  const DataType& key_type() const { return key_; }

  void add(const ColumnView& values, const ColumnView& keys, std::span<Group* const> groups);
  // No row may be added to a source afterwards.
  void merge(std::span<Group* const> sources, std::span<Group* const> targets);
  void write(std::span<Group* const> groups, ColumnWriter& lists, size_t first_row) const;

 private:
  struct Item;
  struct Block {
    std::unique_ptr<OwnedColumn> column;
    ColumnView view;
  };

  const Block& keep(const DataType& type, const ColumnView& column, size_t rows, uint32_t& number);
  template <class Work>
  void with_arena(const Work& work);

  DataType value_;
  DataType key_;
  std::mutex mutex_;
  uint64_t bytes_left_;
  std::deque<Block> blocks_;
  std::vector<std::unique_ptr<Arena>> idle_arenas_;
};

}  // namespace firesteel::engine
