#pragma once

#include <filesystem>

#include "engine/lowering/lowering.h"
#include "plan/ast_relation.h"

namespace firesteel::engine {

// Writes the rows of an optimized plan as the command says, and tells where.
std::filesystem::path write_files(Lowering& lowering, const plan::Node& plan, const ast::WriteFiles& command);

}  // namespace firesteel::engine
