#pragma once

#include <set>

#include "engine/lowering/lowering.h"
#include "plan/ast_relation.h"

namespace firesteel::engine {

struct Written {
  std::string target;
  std::set<std::string> folders;  // those that got files, relative to the target
};

void check_layout(size_t data_columns, std::span<const Field> partition_columns);
// Writes the rows of an optimized plan as the command says, and tells where.
Written write_files(Lowering& lowering, const plan::Node& plan, const ast::WriteFiles& command);

}  // namespace firesteel::engine
