#pragma once

// Does what DuckDB cannot see to do: it decides on which rows each UDF runs, and makes each run once.

#include "plan/node.h"
#include "plan/settings.h"

namespace firesteel::compiler {
class Program;
}

namespace firesteel::optimizer {

struct Context {
  const plan::Settings& settings;
  int64_t query_start;  // microseconds since 1970
  // Of a UdfCall. Null for one that runs in Python.
  std::function<std::shared_ptr<const compiler::Program>(const plan::ExprPtr&)> program_of;
  // Whether running it again takes longer than keeping its rows.
  std::function<bool(const plan::Node&)> is_costly;
};

// The result has the same output. Its UDFs are all in EvalUdfs operators, and it has no QueryStart.
plan::PlanPtr optimize(const plan::PlanPtr& plan, const Context& context);

}  // namespace firesteel::optimizer
