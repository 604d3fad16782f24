#pragma once

// Lets DuckDB's Parquet reader and writer use a FileSource and a FileSink.

#include "engine/duck/callbacks.h"

namespace firesteel::engine {

void register_file_bridge(duck::Connection& connection, const CallbackRegistry& callbacks);

// Each is followed by the number of a callback. DuckDB does not probe or clean up a path that it takes for remote.
inline constexpr std::string_view file_source_option = "firesteel_source";
inline constexpr std::string_view file_sink_prefix = "r2://firesteel/";

}  // namespace firesteel::engine
