#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/cancellation.h"
#include "common/owned_column.h"
#include "engine/duck/callbacks.h"

namespace firesteel::engine {

class Database;

// The DuckDB statements that answer one request, and the callbacks that they name.
class Query {
 public:
  Query(Database& database, const Cancellation& cancellation);
  ~Query();

  Database& database() const { return database_; }
  const Cancellation& cancellation() const { return cancellation_; }

  // Gives SQL that calls it once its arguments and a closing parenthesis are added, each argument after a comma.
  std::string add(ScalarCall call, Purity purity);
  // Likewise, for an aggregate of a value and a key.
  std::string add(std::shared_ptr<Gathering> gathering);
  // Gives SQL for a FROM clause.
  std::string add(RowSource source);
  // Gives a field for the struct that names a file to DuckDB's readers, beside its `filename`.
  std::string add(FileSource source);
  // Gives SQL for the path after COPY ... TO.
  std::string add(FileSink sink);

  // It is called with DuckDB's message when a statement fails for a reason that we do not know, and may throw a better
  // error.
  void add_diagnosis(std::function<void(std::string_view message)> diagnose);

  // The first columns of the result must have these types. Chunks come in order, on the calling thread.
  void read_chunks(const std::string& sql, std::span<const DataType> types,
                   const std::function<void(const duck::DataChunk&)>& sink);
  void read(const std::string& sql, std::span<const DataType> types, const std::function<void(const Batch&)>& sink);
  Table read_all(const std::string& sql, const std::vector<DataType>& types);
  void run(const std::string& sql);
  // The result must have exactly the sink's types.
  void pour(const std::string& sql, RowSink sink);
  // In bytes.
  uint64_t memory_limit();
  // Runs a subquery, and names a table that has its rows until the query ends.
  std::string keep(const std::string& subquery);

 private:
  Database& database_;
  const Cancellation& cancellation_;
  Failures failures_;
  std::vector<std::function<void(std::string_view)>> diagnoses_;
  std::vector<int64_t> callbacks_;
  std::vector<std::string> tables_;
  bool reads_remote_files_ = false;
};

}  // namespace firesteel::engine
