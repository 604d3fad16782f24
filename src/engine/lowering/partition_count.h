#pragma once

#include <optional>

#include "engine/lowering/lowering.h"

namespace firesteel::engine {

// Nothing where that depends on the size of the data. Runs no Python function, unless that fills a cache.
std::optional<int64_t> count_partitions(Lowering& lowering, const plan::Node& node);

}  // namespace firesteel::engine
