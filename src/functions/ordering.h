#pragma once

// Spark's order of values: nulls come first at any depth, NaN comes last, and the two zeros are equal.

#include "functions/dynamic_rows.h"

namespace firesteel::functions {

inline bool is_orderable(const DataType& type) {
  return !type.contains(TypeId::Map) && !type.contains(TypeId::CalendarInterval) && !type.contains(TypeId::Variant);
}

// Negative, zero or positive.
int compare(const DataType& type, Ref a, Ref b);

struct ValueLess {
  const DataType* type;

  bool operator()(Ref a, Ref b) const { return compare(*type, a, b) < 0; }
};

// A value that DuckDB orders as Spark orders `value`. Gives keys of one type for values of one shape.
plan::ExprPtr order_key(const plan::ExprPtr& value);

}  // namespace firesteel::functions
