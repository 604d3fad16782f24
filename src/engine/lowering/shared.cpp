#include "engine/lowering/lowering.h"

namespace firesteel::engine {

// A table, unlike a WITH, tells DuckDB how many rows it has.
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Shared& shared, const Needs& needs) {
  if (!lowering.shared_rows.contains(shared.number)) {
    Fragment kept = lowering.keep(lowering.lower(*node.input(), {.order = true}), node.input()->output);
    lowering.shared_rows[shared.number] = std::move(kept);
  }
  Fragment rows = lowering.shared_rows[shared.number];
  if (!needs.order) rows.placement.order = {};
  return rows;
}

}  // namespace firesteel::engine
