#pragma once

#include <atomic>
#include <memory>

#include "engine/duck/callbacks.h"
#include "engine/temp_folder.h"
#include "plan/settings.h"

namespace duckdb::cxx {
class Instance;
}

namespace firesteel::engine {

// A DuckDB instance in memory, set up for us. Threads may share it.
class Database {
 public:
  explicit Database(const plan::Settings& settings);
  ~Database();

  // Follows spark.firesteel.memory.
  void limit_memory(const plan::Settings& settings);
  // For DuckDB, in bytes.
  uint64_t memory_limit() const { return memory_limit_; }

  duck::Connection connect();
  const std::string& private_folder() const { return spill_folder_.path(); }
  CallbackRegistry& callbacks() { return callbacks_; }

 private:
  CallbackRegistry callbacks_;
  TempFolder spill_folder_;
  uint64_t default_memory_ = 0;
  std::atomic<uint64_t> memory_limit_ = 0;
  std::unique_ptr<duck::Instance> instance_;
};

}  // namespace firesteel::engine
