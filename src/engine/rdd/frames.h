#pragma once

// Between DataFrames and RDDs, rows travel as Arrow streams, one to a block.

#include "connect/service.h"
#include "engine/rdd/rdd.h"

namespace firesteel::engine::rdd {

// The frame's last column is each row's spark_partition_id().
RddPtr rows_of(std::unique_ptr<connect::Frame> frame);

// `rdd` has been measured, and `schema` is a struct.
plan::PlanPtr scan_of(std::shared_ptr<Context> context, RddPtr rdd, const DataType& schema);

}  // namespace firesteel::engine::rdd
