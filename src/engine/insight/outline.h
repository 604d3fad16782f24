#pragma once

// A plan as people are shown it, by explain() and in a profile.

#include <optional>
#include <vector>

#include "plan/node.h"

namespace firesteel::engine {

struct Operator {
  const plan::Node* node;
  plan::Exprs conditions;  // of a filter and its neighbours, which run together
  std::optional<size_t> parent;
  std::vector<size_t> children;  // its inputs, and then its subqueries
  bool is_subquery = false;
  bool is_reused = false;  // its input is shown where it first comes
};

// Each operator comes before its children. The plan must outlive it.
using Outline = std::vector<Operator>;

// Leaves out the selects that change nothing.
Outline outline_of(const plan::Node& plan);

// The Python functions that an operator calls other than by a UdfCall.
std::vector<plan::PythonFunctionPtr> whole_functions(const plan::Node& node);
// The expressions whose equal values an operator brings together.
plan::Exprs keys_of(const plan::Node& node);

}  // namespace firesteel::engine
