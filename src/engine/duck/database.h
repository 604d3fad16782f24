#pragma once

#include <filesystem>
#include <memory>

#include "engine/duck/callbacks.h"

namespace duckdb::cxx {
class Instance;
}

namespace firesteel::engine {

// A DuckDB instance in memory, set up for us. Threads may share it.
class Database {
 public:
  Database();
  ~Database();

  duck::Connection connect();
  CallbackRegistry& callbacks() { return callbacks_; }

 private:
  CallbackRegistry callbacks_;
  std::filesystem::path spill_folder_;
  std::unique_ptr<duck::Instance> instance_;
};

}  // namespace firesteel::engine
