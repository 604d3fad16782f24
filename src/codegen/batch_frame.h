#pragma once

// What generated code is given for a batch. It reads these structs by the offsets of their fields.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/column.h"
#include "runtime/python/context.h"

namespace firesteel::codegen {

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
  size_t output_before_row;
  std::vector<uint32_t>* exits;
  bool all_must_exit;
};

using BatchFunction = void (*)(BatchFrame* frame, size_t first_row, size_t end_row);

// Called by generated code.
void note_output(BatchFrame* frame);
void exit_row(BatchFrame* frame);
[[noreturn]] void throw_cancelled(BatchFrame* frame);

}  // namespace firesteel::codegen
