#pragma once

// What generated code is given for a batch. It reads these structs by the offsets of their fields.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/column.h"
#include "runtime/python/context.h"

namespace firesteel::codegen {

// CPython stops at 1,000 frames, and one level here may stand for a few.
inline constexpr uint64_t max_recursion = 150;

struct InputColumn {
  const void* cells;
  const uint64_t* validity;
  const uint32_t* selection;
  const ColumnView* view;
};

struct BatchFrame {
  python::Context* context;
  const std::atomic<bool>* cancelled;
  const InputColumn* inputs;
  uint64_t is_dense;  // no input has a null or a selection
  ColumnWriter* result;
  void* result_cells;
  uint64_t* result_validity;  // null if the kernel does not need it
  size_t row;                 // the one being done
  python::Effects::Mark before_row;
  std::vector<uint32_t>* exits;
  bool all_must_exit;
};

using BatchFunction = void (*)(BatchFrame* frame, size_t first_row, size_t end_row);

// A column with no selection, and a byte for each row that is not zero where it is null.
struct LaneInput {
  const void* cells;
  const uint8_t* nulls;
};

// What a LaneFunction has made of a row. From FirstText on, its result is a constant text, and has not been stored.
enum class LaneOutcome : uint8_t { Stored, Redo, Null, FirstText };

inline constexpr size_t lane_count = 8;

// `groups` counts lane_count rows each, and is not zero.
using LaneFunction = void (*)(const LaneInput* inputs, void* results, LaneOutcome* outcomes, size_t groups);

// Called by generated code.
void note_effects(BatchFrame* frame);
void exit_row(BatchFrame* frame);
[[noreturn]] void throw_cancelled(BatchFrame* frame);

}  // namespace firesteel::codegen
