#include "engine/duck/database.h"

#include <fmt/core.h>

#include <algorithm>
#include <duckdb_cpp.hpp>

#include "engine/duck/file_bridge.h"
#include "engine/duck/query.h"
#include "engine/duck/sql_text.h"

namespace firesteel::engine {
namespace {

constexpr std::string_view options[] = {
    "autoinstall_known_extensions = false",
    "autoload_known_extensions = false",
    "TimeZone = 'UTC'",
    // It turns a long IN into a join, which loses the order of the rows.
    "disabled_optimizers = 'in_clause'",
    // The analyzer has limits of its own.
    "max_expression_depth = 1000000",
    "parquet_metadata_cache = true",
    // The kernel reads ahead in local files, and doing it again costs a tenth of a query's time.
    "disable_parquet_prefetching = true",
};

}  // namespace

Database::Database(const plan::Settings& settings) : spill_folder_(settings.get("spark.local.dir").value_or("")) {
  // An exception from a function that was declared infallible, such as bad_alloc, must not end the session.
  instance_ = std::make_unique<duck::Instance>(":memory:", duck::StartupOptions().EnableDatabaseInvalidation(false));
  duck::Connection connection = connect();
  for (const std::string_view option : options) connection.Execute(fmt::format("SET GLOBAL {}", option)).Drain();
  connection.Execute("SET GLOBAL temp_directory = " + quoted_text(spill_folder_.path())).Drain();
  callbacks_.register_functions(connection);
  register_file_bridge(connection, callbacks_);
  let_sinks_use_all_threads(connection);
  // DuckDB knows the cgroup, and starts at four fifths of what it allows. Python and its workers need more than a
  // fifth.
  const Cancellation never;
  const Table limit =
      Query(*this, never)
          .read_all("SELECT parse_formatted_bytes(current_setting('memory_limit'))::BIGINT", {TypeId::Long});
  default_memory_ = limit.views()[0].at<int64_t>(0) / 8 * 7;
}

Database::~Database() = default;

void Database::limit_memory(const plan::Settings& settings) {
  constexpr std::string_view key = "spark.firesteel.memory";
  constexpr uint64_t least = uint64_t{128} << 20;
  const uint64_t all = settings.get(key) ? std::max<int64_t>(settings.number(key), 0) : default_memory_;
  if (all < least)
    throw analysis_error("INVALID_CONF_VALUE.REQUIREMENT", fmt::format("{} must be at least 128m.", key));
  // The rest is for the blocks of RDDs, kernels and the batches that are on their way.
  const uint64_t bytes = all / 4 * 3;
  if (bytes == memory_limit_) return;
  const Cancellation never;
  Query(*this, never).run(fmt::format("SET GLOBAL memory_limit = '{}B'", bytes));
  memory_limit_ = bytes;
}

duck::Connection Database::connect() {
  duck::Connection connection = instance_->Connect();
  // With less, the threads that read later pieces of an ordered result wait for the first.
  const uint64_t buffer_size = std::clamp<uint64_t>(memory_limit_ / 8, 1 << 20, 256 << 20);
  connection.GetConfig().SetOption("streaming_buffer_size", fmt::format("{}B", buffer_size));
  return connection;
}

}  // namespace firesteel::engine
