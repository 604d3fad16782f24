#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "codegen/jit.h"
#include "common/column.h"

namespace firesteel::codegen {

// One thread's means to run a LaneFunction.
class LaneRunner {
 public:
  // False for a while after a batch in which many rows had to be done again.
  bool is_worth_trying();
  // Returns the rows that are left to do, ascending.
  std::span<const uint32_t> run(const compiler::Program& program, const MachineCode& code, const Batch& arguments,
                                ColumnWriter& result);

 private:
  struct Flattened {
    std::vector<uint64_t> cells;
    std::vector<uint8_t> nulls;
  };

  LaneInput flatten(const ColumnView& column, Storage storage, size_t rows, Flattened& into);
  void store_texts(std::span<const std::string_view> texts, ColumnWriter& result) const;
  void read_outcomes(ColumnWriter& result);

  std::vector<Flattened> flattened_;
  std::vector<LaneInput> inputs_;
  std::vector<uint8_t> no_nulls_;
  std::vector<LaneOutcome> outcomes_;
  std::vector<uint32_t> left_;
  size_t batches_to_skip_ = 0;
};

}  // namespace firesteel::codegen
