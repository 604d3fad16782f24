#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/owned_column.h"
#include "compiler/program.h"

namespace firesteel::codegen {

// What a pure kernel has given for the arguments of earlier rows. This finds the entries of a dictionary that is too
// large to repeat within a batch, and repeated values in a column that has no dictionary.
class KnownResults {
 public:
  using Nanoseconds = std::chrono::duration<double, std::nano>;

  static bool suits(const compiler::Program& program);
  explicit KnownResults(const compiler::Program& program);

  // False for a while after batches for which it did not pay.
  bool is_worth_trying();
  // Returns a row for each value of the arguments that is not known.
  Batch look_up(const Batch& batch);
  // Takes what became of those rows.
  void learn(const ColumnView& results, std::span<const uint32_t> exited);
  // Gives each row of the batch its result, or adds it to `exits`.
  void spread(ColumnWriter& to, std::vector<uint32_t>& exits) const;
  // Takes the time that those three steps took, and what the kernel takes for a row.
  void judge(Nanoseconds spent, Nanoseconds time_per_row);
  void forget();

 private:
  using Key = std::string_view;  // the bytes of one argument, which have no address if it is null

  uint32_t place_of(const Batch& batch, size_t row);

  const compiler::Program& program_;
  std::vector<size_t> cell_sizes_;  // zero for text

  // Each known value of the arguments has a place.
  std::vector<uint32_t> index_;  // by hash, a place plus one, or zero
  std::vector<Key> keys_;        // for each place, one for each argument
  Arena key_bytes_;
  std::optional<OwnedColumn> results_;
  std::vector<bool> has_exited_;
  bool has_any_exited_ = false;
  size_t bytes_ = 0;

  // Of the batch.
  std::vector<Key> row_key_;
  std::vector<uint32_t> places_;
  std::vector<std::vector<uint32_t>> new_cells_;  // for each argument
  std::vector<ColumnView> new_columns_;

  size_t rows_tried_ = 0;
  size_t rows_missed_ = 0;
  size_t batches_tried_ = 0;
  size_t batches_lost_ = 0;  // in which looking up took longer than it saved
  size_t batches_to_skip_ = 0;
  size_t next_pause_ = 256;
};

}  // namespace firesteel::codegen
