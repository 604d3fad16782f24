#pragma once

// Arrow IPC streams with the schema that Spark gives its types: how rows reach and leave the client and the workers.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/owned_column.h"

namespace firesteel::arrow {

// Gathers rows into one record batch.
class BatchEncoder {
 public:
  BatchEncoder(const std::vector<Field>& fields, const std::string& time_zone);
  ~BatchEncoder();

  void append(const Batch& batch, size_t first_row, size_t count);
  void append(const Batch& batch, std::span<const uint32_t> rows);
  size_t rows() const;
  size_t bytes() const;
  // A whole stream: the schema and one batch, which may be empty. The encoder is then ready for the next.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Reads a whole stream, and refuses malformed data and, by name, a type that has no DataType. Nanoseconds are dropped.
Table decode(std::string_view stream);

}  // namespace firesteel::arrow
