#pragma once

#include "functions/functions.h"
#include "functions/numbers.h"
#include "runtime/time/time_zone.h"

namespace firesteel::functions {

EvalMode session_mode(const Context& context);
runtime::TimeZone session_zone(const Context& context);
plan::ExprPtr query_start();

bool can_cast(const DataType& from, const DataType& to, EvalMode mode);
// Whether Spark declares the result nullable even where the value is not.
bool may_cast_to_null(const DataType& from, const DataType& to);

// The cast must be one that `can_cast`.
plan::ExprPtr cast(const plan::ExprPtr& value, const DataType& type, EvalMode mode, const Context& context);
plan::VectorFunction cast_routine(const DataType& from, const DataType& to, EvalMode mode,
                                  const runtime::TimeZone& zone);

// The same values under another type of the same shape, or another nullability.
plan::ExprPtr retype(const plan::ExprPtr& value, const DataType& type, bool nullable);

}  // namespace firesteel::functions
