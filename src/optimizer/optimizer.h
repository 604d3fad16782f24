#pragma once

// Does what DuckDB cannot see to do: it decides on which rows each UDF runs, and makes each run once.

#include "plan/node.h"
#include "plan/settings.h"

namespace firesteel::optimizer {

struct Context {
  const plan::Settings& settings;
  int64_t query_start;  // microseconds since 1970
};

// The result has the same output. Its UDFs are all in EvalUdfs operators, and it has no QueryStart.
plan::PlanPtr optimize(const plan::PlanPtr& plan, const Context& context);

}  // namespace firesteel::optimizer
