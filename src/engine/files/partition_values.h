#pragma once

#include <vector>

#include "engine/files/paths.h"
#include "plan/file_set.h"
#include "plan/settings.h"

namespace firesteel::engine {

// Gives `files` its partition fields and values. `folders` has, for each file, the key=value folders above it.
// A field has the type that `declared` gives it, or else the narrowest that Spark finds for all its values.
void add_partitions(plan::FileSet& files, const std::vector<std::vector<PartitionFolder>>& folders,
                    std::span<const Field> declared, const plan::Settings& settings);

}  // namespace firesteel::engine
