#pragma once

#include <span>

#include "engine/duck/query.h"
#include "plan/file_set.h"
#include "plan/settings.h"

namespace firesteel::engine {

class RemoteParquetFile;

struct ParquetFile {
  std::string path;
  std::string version;
  std::shared_ptr<RemoteParquetFile> remote;  // DuckDB opens a local file by itself
};

// Parquet files, ready for DuckDB to read during one query.
class ParquetFiles {
 public:
  ParquetFiles(Query& query, const plan::Settings& settings, std::span<const plan::DataFile> files);

  const std::vector<ParquetFile>& all() const { return files_; }
  // The argument of DuckDB's functions, for some of the files.
  std::string list_sql(std::span<const ParquetFile> files) const;
  // Calls `read` with such a list for one group of the files after another.
  void with_footers_at_hand(std::span<const ParquetFile> files,
                            const std::function<void(const std::string& list)>& read) const;

 private:
  void lend_remote_files(Query& query);

  std::vector<ParquetFile> files_;
  std::string source_;  // empty if all are local
  size_t concurrency_ = 1;
};

}  // namespace firesteel::engine
