#pragma once

#include <unordered_map>

#include "engine/insight/measures.h"
#include "engine/insight/origins.h"
#include "engine/udf/udf_runner.h"

namespace firesteel::engine {

struct QueryProfile {
  double start = seconds_now();
  bool is_complete = false;
  Measures measures;
  Origins origins;
  std::unordered_map<const plan::UdfSite*, double> compile_seconds;  // by the last of a chain
};

std::string to_json(const QueryProfile& profile, UdfRunner& udfs);

}  // namespace firesteel::engine
