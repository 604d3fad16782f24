#pragma once

#include <optional>
#include <unordered_map>

#include "engine/insight/outline.h"

namespace firesteel::engine {

// Which DataFrame each operator of an optimized plan comes from, by the client's plan id. The optimizer takes selects
// and filters apart, so those are known by their columns and calls.
class Origins {
 public:
  // Gives the plan to optimize: the same, with an id on every operator.
  plan::PlanPtr trace(const plan::PlanPtr& analyzed);

  std::optional<int64_t> of(const Operator& shown) const;
  std::optional<int64_t> of(const plan::Expr& expr) const;

 private:
  void note(const plan::Expr& expr, int64_t id);

  std::vector<plan::PlanPtr> held_;  // so that no address is used again
  std::unordered_map<const void*, int64_t> calls_;
  std::unordered_map<plan::ColumnId, int64_t> columns_;
};

}  // namespace firesteel::engine
