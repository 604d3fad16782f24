#pragma once

// What the operators and `extract` do with the interval of months, days and microseconds.

#include "functions/library/arithmetic.h"

namespace firesteel::functions {

// Null unless the call's arguments include a calendar interval and `op` takes them.
ExprPtr calendar_interval_arithmetic(Call& call, Operator op);
ExprPtr negate_calendar_interval(Call& call);
// Of the call's second argument.
ExprPtr calendar_interval_field(Call& call, IntervalUnit unit);

}  // namespace firesteel::functions
