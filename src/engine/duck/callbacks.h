#pragma once

// Our code as DuckDB calls it. DuckDB cannot unregister a function, so a few general ones are registered once, and each
// finds what to run by the number in its first argument.

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "formats/io/bytes.h"
#include "plan/expression.h"

namespace duckdb::cxx {
class Connection;
class DataChunk;
}  // namespace duckdb::cxx

namespace firesteel::engine {

namespace duck = duckdb::cxx;

class Gathering;

// What DuckDB may do with a call: run it once per dictionary entry; move it; or neither move, merge nor fold it.
enum class Purity { Infallible, Fallible, Volatile };

struct ScalarCall {
  std::vector<DataType> arguments;
  DataType result;
  std::function<plan::VectorFunction()> for_thread;
};

// Fills the chunk with the next rows of a piece, and leaves it empty at the end.
using PieceReader = std::function<void(duck::DataChunk& chunk)>;

// Rows in pieces, which threads read at the same time and DuckDB puts back in order.
struct RowSource {
  std::vector<std::pair<std::string, DataType>> columns;
  size_t rows;
  size_t pieces;
  std::function<PieceReader(size_t piece)> open;
  bool rows_are_exact = true;
};

// Takes a statement's rows in batches. Threads prepare several at the same time, and then flush them in order.
struct RowSink {
  using Rows = std::function<void(const std::function<void(const Batch&)>& visit)>;
  using Flush = std::function<void()>;

  std::vector<DataType> types;
  size_t batch_rows;
  std::function<Flush(const Rows&)> prepare;
};

// Files that DuckDB reads through us.
struct FileSource {
  std::function<std::shared_ptr<formats::InputFile>(const std::string& path)> open;
};

// A file that DuckDB writes through us, and leaves to us to finish.
struct FileSink {
  formats::ByteSink& bytes;
};

// DuckDB hands on only the text of an exception, so the query keeps the exception itself.
class Failures {
 public:
  // Gives the text for DuckDB.
  std::string keep(const std::exception_ptr& failure);
  // Throws the kept exception that DuckDB's message stems from, if any.
  void rethrow(std::string_view message) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::exception_ptr> failures_;
};

struct Callback {
  std::variant<ScalarCall, std::shared_ptr<Gathering>, RowSource, RowSink, FileSource, FileSink> target;
  Failures& failures;
};

class CallbackRegistry {
 public:
  void register_functions(duck::Connection& connection);

  int64_t add(Callback callback);
  void remove(int64_t id);
  const Callback& at(int64_t id) const;

  static std::string_view scalar_function(Purity purity);
  static constexpr std::string_view gathering_function = "firesteel_gather";
  static constexpr std::string_view table_function = "firesteel_rows";
  static constexpr std::string_view copy_function = "firesteel_sink";

 private:
  mutable std::mutex mutex_;
  std::unordered_map<int64_t, Callback> callbacks_;
  int64_t next_id_ = 0;
};

}  // namespace firesteel::engine
