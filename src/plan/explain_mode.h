#pragma once

#include <cstdint>

namespace firesteel::plan {

enum class ExplainMode : uint8_t { Simple, Extended, Codegen, Cost, Formatted };

}  // namespace firesteel::plan
