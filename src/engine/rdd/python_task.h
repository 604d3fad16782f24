#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/rdd/job.h"

namespace firesteel::engine::rdd {

struct Step {
  std::shared_ptr<const std::string> command;  // a pickled function of a partition, and its serializers
  size_t partition;                            // as the function is told; below a union it is not the task's
};

// Blocks, and the Python functions that are yet to be applied to them. One worker applies them all.
struct Pipeline {
  Stream source;
  std::vector<Step> steps;
};

Stream run_in_worker(Pipeline pipeline, const Task& task);

}  // namespace firesteel::engine::rdd
