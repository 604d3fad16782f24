#pragma once

#include "engine/duck/row_buffer.h"

namespace firesteel::engine {

// Rows with one key, in order.
struct KeyedRows {
  Value::List key;
  std::vector<RowBuffer> pieces;
};

struct Scattered {
  std::vector<KeyedRows> groups;  // without the key columns
  // With them. A buffer for each of many keys would be mostly empty, so these are left to a sort.
  std::vector<RowBuffer> rest;
};

// Runs `sql`, and groups its rows by their last `key_count` columns, on all threads and without a sort.
Scattered scatter_rows(Query& query, const std::string& sql, const std::vector<DataType>& types, size_t key_count);

}  // namespace firesteel::engine
