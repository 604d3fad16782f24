#include <algorithm>
#include <utility>

#include "compiler/ir.h"
#include "runtime/python/table.h"

namespace firesteel::compiler {
namespace {

// Every block after its predecessors, but for the edges that close a loop.
std::vector<BlockId> reverse_postorder(const Function& function) {
  std::vector<BlockId> order;
  std::vector<bool> seen(function.blocks.size());
  std::vector<std::pair<BlockId, bool>> pending{{0, false}};
  while (!pending.empty()) {
    const auto [block, finished] = pending.back();
    pending.pop_back();
    if (finished) order.push_back(block);
    if (finished || seen[block]) continue;
    seen[block] = true;
    pending.emplace_back(block, true);
    const std::vector<Instruction>& instructions = function.blocks[block].instructions;
    for (auto each = instructions.rbegin(); each != instructions.rend(); ++each) {
      for (const BlockId target : each->targets) pending.emplace_back(target, false);
    }
  }
  std::ranges::reverse(order);
  return order;
}

void drop_unreachable_blocks(Function& function) {
  std::vector<BlockId> renamed(function.blocks.size(), no_id);
  std::vector<Block> kept;
  for (const BlockId block : reverse_postorder(function)) {
    renamed[block] = static_cast<BlockId>(kept.size());
    kept.push_back(std::move(function.blocks[block]));
  }
  for (Block& block : kept) {
    for (Instruction& instruction : block.instructions) {
      for (BlockId& target : instruction.targets) target = renamed[target];
    }
  }
  function.blocks = std::move(kept);
}

bool must_run(const Instruction& instruction) {
  const python::Entry* entry = instruction.entry;
  const bool may_be_unreadable = instruction.op == Op::Argument && !instruction.targets.empty();
  return info_of(instruction.op).has_effect || may_be_unreadable ||
         (entry != nullptr && (entry->may_raise() || entry->has_effect || entry->is_mutator));
}

std::vector<bool> used_values(const Function& function) {
  std::vector<std::vector<ValueId>> inputs(function.values.size());
  std::vector<ValueId> pending = function.blocks[0].parameters;
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      for (size_t i = 0; i < instruction.operands.size(); ++i) {
        const ValueId input = instruction.operands[i].value;
        if (instruction.op == Op::Jump) {
          inputs[function.blocks[instruction.targets[0]].parameters[i]].push_back(input);
        } else {
          (must_run(instruction) ? pending : inputs[instruction.result]).push_back(input);
        }
      }
    }
  }
  std::vector<bool> used(function.values.size());
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (!used[value]) pending.insert(pending.end(), inputs[value].begin(), inputs[value].end());
    used[value] = true;
  }
  return used;
}

void drop_unused_values(Function& function) {
  const std::vector<bool> used = used_values(function);
  for (Block& block : function.blocks) {
    std::erase_if(block.instructions, [&](const Instruction& each) { return !must_run(each) && !used[each.result]; });
    Instruction& last = block.instructions.back();
    if (last.op != Op::Jump) continue;
    const ValueId* parameter = function.blocks[last.targets[0]].parameters.data();
    std::vector<Operand> passed;
    for (const Operand& operand : last.operands) {
      if (used[*parameter++]) passed.push_back(operand);
    }
    last.operands = std::move(passed);
  }
  for (Block& block : function.blocks) std::erase_if(block.parameters, [&](ValueId each) { return !used[each]; });
}

bool only_forwards(const Block& block) {
  const Instruction& first = block.instructions.front();
  return block.parameters.empty() && first.op == Op::Jump && first.operands.empty();
}

void skip_empty_blocks(Function& function) {
  for (Block& block : function.blocks) {
    for (Instruction& instruction : block.instructions) {
      // Ends, as every loop polls.
      for (BlockId& target : instruction.targets) {
        while (only_forwards(function.blocks[target])) target = function.blocks[target].instructions[0].targets[0];
      }
    }
  }
}

void join_blocks(Function& function) {
  std::vector<uint32_t> predecessors(function.blocks.size());
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      for (const BlockId target : instruction.targets) ++predecessors[target];
    }
  }
  for (Block& block : function.blocks) {
    while (!block.instructions.empty() && block.instructions.back().op == Op::Jump) {
      const BlockId target = block.instructions.back().targets[0];
      if (predecessors[target] != 1 || !function.blocks[target].parameters.empty()) break;
      block.instructions.pop_back();
      std::ranges::move(std::exchange(function.blocks[target].instructions, {}),
                        std::back_inserter(block.instructions));
    }
  }
}

}  // namespace

std::vector<bool> reachable_blocks(const Function& function) {
  std::vector<bool> reachable(function.blocks.size());
  for (const BlockId block : reverse_postorder(function)) reachable[block] = true;
  return reachable;
}

void simplify(Function& function) {
  for (const auto pass : {drop_unused_values, skip_empty_blocks, join_blocks}) {
    drop_unreachable_blocks(function);
    verify(function);
    pass(function);
  }
  drop_unreachable_blocks(function);
  verify(function);
}

}  // namespace firesteel::compiler
