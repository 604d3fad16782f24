#pragma once

#include "engine/lowering/lowering.h"
#include "plan/ast_relation.h"
#include "plan/file_set.h"

namespace firesteel::engine {

// Finds a reader's files, their partitions and their schema.
std::shared_ptr<const plan::FileSet> open_files(Lowering& lowering, const ast::ReadFiles& read);
// The files that are there now, under the same schema. The old ones, which then fail to read, if there are none such.
std::shared_ptr<const plan::FileSet> list_again(Lowering& lowering, const plan::FileSet& files);

}  // namespace firesteel::engine
