#pragma once

#include <memory>

#include "connect/backend.h"
#include "workers/worker_pool.h"

namespace firesteel::engine {

// What the sessions of one SparkContext have in common: a DuckDB instance, the cache and the global views.
struct SharedState;

// `siblings` is the state of the context's other sessions, if it has any. The `duckdb` wheel's library must be loaded.
std::unique_ptr<connect::Backend> open_session(std::shared_ptr<workers::WorkerPool> workers,
                                               std::weak_ptr<SharedState>& siblings);

}  // namespace firesteel::engine
