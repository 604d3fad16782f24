#include "engine/duck/database.h"

#include <fmt/core.h>

#include <cstdlib>
#include <duckdb_cpp.hpp>
#include <system_error>

#include "engine/duck/file_bridge.h"
#include "engine/duck/sql_text.h"

namespace firesteel::engine {
namespace {

std::filesystem::path make_private_folder() {
  std::string path = std::filesystem::temp_directory_path() / "firesteel-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + path);
  return path;
}

constexpr std::string_view settings[] = {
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

Database::Database() : spill_folder_(make_private_folder()) {
  // An exception from a function that was declared infallible, such as bad_alloc, must not end the session.
  instance_ = std::make_unique<duck::Instance>(":memory:", duck::StartupOptions().EnableDatabaseInvalidation(false));
  duck::Connection connection = connect();
  for (const std::string_view setting : settings) connection.Execute(fmt::format("SET GLOBAL {}", setting)).Drain();
  connection.Execute("SET GLOBAL temp_directory = " + quoted_text(spill_folder_.string())).Drain();
  callbacks_.register_functions(connection);
  register_file_bridge(connection, callbacks_);
}

Database::~Database() {
  instance_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(spill_folder_, ignored);
}

duck::Connection Database::connect() {
  duck::Connection connection = instance_->Connect();
  // With less, the threads that read later pieces of an ordered result wait for the first.
  connection.GetConfig().SetOption("streaming_buffer_size", "256MB");
  return connection;
}

}  // namespace firesteel::engine
