#pragma once

#include <cstddef>
#include <vector>

#include "compiler/ir.h"

namespace firesteel::compiler {

struct Use {
  const Block* block;
  Instruction* instruction;
  size_t position;  // among its operands
};

// For each value, in the order of the blocks.
using Uses = std::vector<std::vector<Use>>;

inline Uses uses_in(Function& function) {
  Uses uses(function.values.size());
  for (Block& block : function.blocks) {
    for (Instruction& instruction : block.instructions) {
      for (size_t i = 0; i < instruction.operands.size(); ++i)
        uses[instruction.operands[i].value].push_back({&block, &instruction, i});
    }
  }
  return uses;
}

}  // namespace firesteel::compiler
