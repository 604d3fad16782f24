#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "common/cancellation.h"
#include "common/owned_column.h"

namespace firesteel::plan {

// The rows of a DataFrame that was made of an RDD.
class RddRows {
 public:
  // Gives the next rows of a partition, or nothing at its end.
  using Reader = std::function<std::optional<Table>()>;
  // Threads may share it. It must outlive its readers.
  using Opener = std::function<Reader(size_t partition)>;

  virtual ~RddRows() = default;

  virtual size_t partitions() const = 0;
  virtual double estimate_rows() const = 0;
  // Runs the shuffles that the rows come from.
  virtual Opener start(const Cancellation& cancellation) const = 0;
};

}  // namespace firesteel::plan
