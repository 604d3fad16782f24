#pragma once

#include <string>

#include "engine/udf/udf_compiler.h"
#include "plan/explain_mode.h"
#include "plan/node.h"

namespace firesteel::engine {

// What DataFrame.explain prints. It compiles the UDFs, and runs nothing.
std::string explain_plan(const plan::Node& analyzed, const plan::Node& optimized, plan::ExplainMode mode,
                         UdfCompiler& compiler, const plan::Settings& settings, const Cancellation& cancellation);

}  // namespace firesteel::engine
