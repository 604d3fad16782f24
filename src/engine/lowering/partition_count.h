#pragma once

#include <optional>

#include "engine/lowering/lowering.h"

namespace firesteel::engine {

// Nothing where that depends on the size of the data. Runs no Python function, unless that fills a cache.
std::optional<int64_t> count_partitions(Lowering& lowering, const plan::Node& node);

int64_t count_after_shuffle(const Lowering& lowering, const plan::Node& repartition);

// Whether the rows come from a sort or a window. Spark has those of one key in one partition then, which a function of
// a partition may count on. We do not know where the keys change, so such rows must not be cut.
bool keeps_keys_together(const plan::Node& node);

}  // namespace firesteel::engine
