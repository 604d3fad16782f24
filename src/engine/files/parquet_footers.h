#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "engine/files/parquet_files.h"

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
  std::vector<FooterPtr> read(Query& query, const ParquetFiles& files);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::pair<std::string, FooterPtr>> known_;  // by path, with the version
};

}  // namespace firesteel::engine
