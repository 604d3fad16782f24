#pragma once

#include "engine/lowering/lowering.h"
#include "plan/ast_relation.h"
#include "plan/file_set.h"

namespace firesteel::engine {

// Finds a reader's files, their partitions and their schema.
std::shared_ptr<const plan::FileSet> open_files(Lowering& lowering, const ast::ReadFiles& read);

}  // namespace firesteel::engine
