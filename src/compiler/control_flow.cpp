#include <algorithm>
#include <map>

#include "compiler/bytecode.h"

namespace firesteel::compiler {
namespace {

bool jumps(Opcode opcode) { return opcode >= Opcode::Jump && opcode <= Opcode::ForIter; }
bool goes_on(Opcode opcode) {
  return opcode != Opcode::Jump && opcode != Opcode::Return && opcode != Opcode::Raise && opcode != Opcode::Unsupported;
}

class Analysis {
 public:
  explicit Analysis(Code& code) : code_(code) {}

  void run() {
    find_blocks();
    number_blocks();
    find_loops();
    std::vector<bool> placed(code_.steps.size());
    code_.regions = regions_of(order_, placed);
    find_live_variables();
    find_common_blocks();
  }

 private:
  struct Node {
    uint32_t end;
    std::vector<uint32_t> successors;  // also by exceptions
    std::vector<uint32_t> predecessors;
    size_t rank = SIZE_MAX;
    std::vector<uint32_t> loop;  // the other blocks of the loop that this one heads
    bool heads_loop = false;
  };

  void find_blocks() {
    const auto count = static_cast<uint32_t>(code_.steps.size());
    code_.facts.resize(count + 1);
    code_.facts[0].starts_block = code_.facts[count].starts_block = true;
    code_.entry_steps = {0};
    for (uint32_t at = 0; at < count; ++at) {
      const Step& step = code_.steps[at];
      if (step.opcode >= Opcode::Jump) code_.facts[at + 1].starts_block = true;
      if (jumps(step.opcode)) code_.facts[step.number].starts_block = true;
      if (step.handler >= 0) code_.facts[step.handler].starts_block = code_.facts[step.handler].is_handler = true;
      if (step.opcode == Opcode::Yield) code_.entry_steps.push_back(at + 1);
    }
    for (uint32_t first = 0, at = 0; at < count; ++at) {
      const Step& step = code_.steps[at];
      Node& node = nodes_[first];
      const bool is_new_handler = at == first || code_.steps[at - 1].handler != step.handler;
      if (step.handler >= 0 && is_new_handler) node.successors.push_back(step.handler);
      if (!code_.facts[at + 1].starts_block) continue;
      if (goes_on(step.opcode) && at + 1 < count) node.successors.push_back(at + 1);
      if (jumps(step.opcode)) node.successors.push_back(step.number);
      first = node.end = at + 1;
    }
  }

  void number_blocks() {
    std::vector<bool> seen(code_.steps.size());
    std::vector<std::pair<uint32_t, bool>> pending{{0, false}};
    while (!pending.empty()) {
      const auto [block, finished] = pending.back();
      pending.pop_back();
      if (finished) order_.push_back(block);
      if (finished || seen[block]) continue;
      seen[block] = true;
      pending.emplace_back(block, true);
      for (const uint32_t next : nodes_[block].successors) {
        nodes_[next].predecessors.push_back(block);
        pending.emplace_back(next, false);
      }
    }
    std::ranges::reverse(order_);
    for (size_t rank = 0; rank < order_.size(); ++rank) nodes_[order_[rank]].rank = rank;
  }

  void find_loops() {
    for (const uint32_t first : order_) {
      Node& head = nodes_[first];
      std::map<size_t, uint32_t> members;
      for (std::vector<uint32_t> pending = head.predecessors; !pending.empty();) {
        const uint32_t block = pending.back();
        const Node& node = nodes_[block];
        pending.pop_back();
        head.heads_loop |= node.rank >= head.rank;
        if (node.rank <= head.rank || !members.emplace(node.rank, block).second) continue;
        pending.insert(pending.end(), node.predecessors.begin(), node.predecessors.end());
      }
      for (const auto& [rank, block] : members) head.loop.push_back(block);
    }
  }

  std::vector<Region> regions_of(const std::vector<uint32_t>& blocks, std::vector<bool>& placed) {
    std::vector<Region> regions;
    for (const uint32_t block : blocks) {
      if (placed[block]) continue;
      placed[block] = true;
      regions.push_back({block, nodes_[block].heads_loop, regions_of(nodes_[block].loop, placed)});
    }
    return regions;
  }

  void add_live_at(uint32_t block, std::vector<bool>& live) const {
    const std::vector<bool>& there = code_.facts[block].live;
    for (size_t i = 0; i < there.size(); ++i) live[i] = live[i] || there[i];
  }

  std::vector<bool> live_at_start(uint32_t first) {
    std::vector<bool> live(code_.variables.size());
    for (const uint32_t next : nodes_[first].successors) add_live_at(next, live);
    for (uint32_t at = nodes_[first].end; at-- > first;) {
      const Step& step = code_.steps[at];
      if (step.opcode >= Opcode::Load && step.opcode <= Opcode::StoreCell)
        live[step.number] = step.opcode != Opcode::Store;
      if (step.handler >= 0) add_live_at(step.handler, live);
    }
    return live;
  }

  void find_live_variables() {
    for (bool changed = true; changed;) {
      changed = false;
      for (auto block = order_.rbegin(); block != order_.rend(); ++block) {
        std::vector<bool> live = live_at_start(*block);
        changed |= live != code_.facts[*block].live;
        code_.facts[*block].live = std::move(live);
      }
    }
  }

  void find_common_blocks() {
    for (const uint32_t block : order_) {
      BlockFacts& facts = code_.facts[block];
      const auto is_common = [&](uint32_t from) { return !code_.facts[from].is_rare; };
      const bool is_reached =
          block == 0 || (!facts.is_handler && std::ranges::any_of(nodes_[block].predecessors, is_common));
      facts.is_rare = !is_reached || code_.steps[nodes_[block].end - 1].opcode == Opcode::Raise;
    }
  }

  Code& code_;
  std::map<uint32_t, Node> nodes_;  // by first step
  std::vector<uint32_t> order_;
};

}  // namespace

void analyse_control_flow(Code& code) { Analysis(code).run(); }

}  // namespace firesteel::compiler
