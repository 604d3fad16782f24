#pragma once

#include "engine/duck/callbacks.h"
#include "engine/udf/udf_runner.h"

namespace firesteel::engine {

// A compiled UDF as a function for DuckDB. The rows that leave its kernel go to a worker, a vector's at a time.
ScalarCall kernel_call(const std::shared_ptr<RunningUdf>& udf, const UdfRunner& runner);
// The same for a compiler::Fusion, given the calls of its members.
ScalarCall fused_call(const std::shared_ptr<const compiler::Program>& program, std::vector<ScalarCall> members,
                      const UdfRunner& runner);
// Volatile, so that DuckDB runs it exactly where the optimizer has put it and once for each row, unless nothing could
// tell.
Purity purity_of(const RunningUdf& udf);

}  // namespace firesteel::engine
