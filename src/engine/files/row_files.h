#pragma once

// Shares out the rows of a write among its folders and files.

#include "engine/files/format.h"
#include "engine/files/staged_output.h"

namespace firesteel::engine {

struct FileLayout {
  plan::Columns data;
  plan::Columns folders;
  size_t rows_per_file = SIZE_MAX;
};

// `plan` is optimized.
void write_rows(Lowering& lowering, const plan::Node& plan, const FileLayout& layout, FileWriter& writer,
                StagedOutput& output);

}  // namespace firesteel::engine
