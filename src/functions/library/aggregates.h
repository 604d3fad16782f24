#pragma once

#include "functions/call.h"

namespace firesteel::functions {

// One of DuckDB's aggregates, with the call's DISTINCT. A `filter` may be null.
ExprPtr aggregate(const Call& call, plan::AggregateCall function, Exprs arguments, const DataType& type,
                  const ExprPtr& filter = nullptr);
// The values that are not null, as an array; null if there is none.
ExprPtr gather(const Call& call, const ExprPtr& value, bool in_order);

// The same without repeats, in no order, and empty if there is none.
ExprPtr gather_distinct(const Call& call, const ExprPtr& value);

// Whether the call says IGNORE NULLS, in those words or by an argument at `index`.
bool ignores_nulls(const Call& call, size_t index);

}  // namespace firesteel::functions
