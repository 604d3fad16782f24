#pragma once

#include <string>
#include <unordered_map>

#include "plan/node.h"

namespace firesteel::plan {

// Gives the same few bytes for plans that compute the same, whatever the names and ids of their columns. Some parts are
// known only by their address, so a digest holds for as long as its plan lives.
class Digests {
 public:
  // Each plan must outlive this.
  const std::string& of(const Node& node);

 private:
  class Writer;

  std::unordered_map<const void*, std::string> known_;  // of nodes and of Python functions
};

}  // namespace firesteel::plan
