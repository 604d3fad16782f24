#include "engine/lowering/lowering.h"

namespace firesteel::engine {

// A table, unlike a WITH, lasts through the statements of a query, and tells DuckDB how many rows it has.
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Shared& shared, const Needs& needs) {
  if (!lowering.shared_rows.contains(shared.number)) {
    Fragment rows = lowering.lower(*node.input(), {.order = true});
    rows.from = lowering.query.keep(SelectList().pass(node.input()->output).pass(rows.placement).from(rows.from));
    rows.placement.order.arrives = rows.placement.order.keys.empty();
    lowering.shared_rows[shared.number] = std::move(rows);
  }
  Fragment rows = lowering.shared_rows[shared.number];
  if (!needs.order) rows.placement.order = {};
  return rows;
}

}  // namespace firesteel::engine
