#pragma once

// RDDs of local data and of other RDDs. Their partitions, and the order within those, are Spark's.

#include <string>

#include "engine/rdd/rdd.h"

namespace firesteel::engine::rdd {

// Shares the blocks out in even runs.
RddPtr parallelized(Context& context, const Stream& blocks, Shape shape);
// Takes each partition through a Python function.
RddPtr mapped(RddPtr parent, std::string command);
// The partitions of each parent in turn.
RddPtr united(Parents parents);
// For parents that are partitioned alike: a partition is that of each parent in turn.
RddPtr united_by_partition(Parents parents);
RddPtr coalesced(RddPtr parent, size_t partitions);
// These two give a block of the left parent and one of the right in turn.
RddPtr zipped(RddPtr left, RddPtr right);
RddPtr cartesian(RddPtr left, RddPtr right);

// shuffle.cpp

// Each block of the parent comes after one that holds the number of its new partition, in decimal.
RddPtr shuffled_by_key(RddPtr parent, size_t partitions);
// Deals the blocks out in turn.
RddPtr shuffled_evenly(RddPtr parent, size_t partitions);

}  // namespace firesteel::engine::rdd
