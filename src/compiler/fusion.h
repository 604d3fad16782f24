#pragma once

// Neighbouring UDFs that parse the same column in the same way become one kernel, which parses it once.

#include <memory>
#include <span>
#include <vector>

#include "compiler/compiler.h"

namespace firesteel::compiler {

struct Neighbour {
  std::shared_ptr<const Program> program;
  std::vector<size_t> columns;  // a number for each argument, which is the same where the values are
};

struct Fusion {
  std::vector<size_t> members;  // places among the neighbours
  // Takes the arguments of each member in turn, and gives a struct of their results. A row exits if it would from any.
  std::shared_ptr<const Program> program;
};

// No neighbour is in two of them.
std::vector<Fusion> fuse(std::span<const Neighbour> neighbours);

}  // namespace firesteel::compiler
