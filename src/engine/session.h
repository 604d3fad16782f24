#pragma once

#include <memory>

#include "connect/backend.h"
#include "workers/worker_pool.h"

namespace firesteel::engine {

// A session with a DuckDB instance of its own. The `duckdb` wheel's library must be loaded already.
std::unique_ptr<connect::Backend> open_session(std::shared_ptr<workers::WorkerPool> workers);

}  // namespace firesteel::engine
