#pragma once

#include "compiler/input_filter.h"
#include "plan/expression.h"

namespace firesteel::optimizer {

// What a condition says of the column that holds a UDF's result.
compiler::ResultTest result_test(const plan::Expr& condition, plan::ColumnId result);

}  // namespace firesteel::optimizer
