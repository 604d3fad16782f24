#pragma once

#include "functions/call.h"

namespace firesteel::functions {

enum class Operator { Add, Subtract, Multiply, Divide, IntegralDivide, Remainder, PositiveRemainder };

// Null, or in ANSI mode Spark's error.
std::nullopt_t zero_divisor(Operator op, EvalMode mode);
[[noreturn]] void throw_interval_divided_by_zero();
// Whether dividing by `divisor` can fail or overflow.
bool is_risky_divisor(const ExprPtr& divisor);

// Both sides are decimals.
ExprPtr decimal_arithmetic(Call& call, Operator op, EvalMode mode, const ExprPtr& left, const ExprPtr& right);
// Null unless the call's arguments are times or intervals that `op` takes.
ExprPtr time_arithmetic(Call& call, Operator op);

}  // namespace firesteel::functions
