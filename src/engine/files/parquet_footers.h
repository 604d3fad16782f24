#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "engine/duck/query.h"
#include "plan/file_set.h"

namespace firesteel::engine {

// A column of a Parquet file, or a part of one.
struct StoredColumn {
  std::string name;
  DataType type;                       // as Spark reads it
  bool needs_cast = false;             // DuckDB reads it as another type than type_sql(type)
  std::vector<StoredColumn> children;  // the fields, the element, or the key and the value

  bool operator==(const StoredColumn&) const = default;
};

struct ParquetFooter {
  StoredColumn root;
  std::string spark_schema;  // JSON, if Spark or we wrote the file
  uint64_t rows = 0;
};

using FooterPtr = std::shared_ptr<const ParquetFooter>;

// Reads footers, and remembers those of files that have not changed. Threads may share it.
class ParquetFooters {
 public:
  std::vector<FooterPtr> read(Query& query, std::span<const plan::DataFile> files);

 private:
  struct Version {
    uintmax_t size;
    std::filesystem::file_time_type changed;

    bool operator==(const Version&) const = default;
  };

  std::mutex mutex_;
  std::unordered_map<std::string, std::pair<Version, FooterPtr>> known_;
};

// The paths as a list for DuckDB, which would take * ? and [ in them for patterns.
std::string path_list_sql(std::span<const plan::DataFile> files);

}  // namespace firesteel::engine
