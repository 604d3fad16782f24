#pragma once

// What reading and writing files needs of DuckDB's C++ classes, because its C API has no word for it.

#include "engine/duck/callbacks.h"

namespace firesteel::engine {

// Lets DuckDB's Parquet reader and writer use a FileSource and a FileSink.
void register_file_bridge(duck::Connection& connection, const CallbackRegistry& callbacks);
// Without this, one thread runs the whole last pipeline of a statement that ends in a RowSink.
void let_sinks_use_all_threads(duck::Connection& connection);

// Each is followed by the number of a callback. DuckDB does not probe or clean up a path that it takes for remote.
inline constexpr std::string_view file_source_option = "firesteel_source";
inline constexpr std::string_view file_sink_prefix = "r2://firesteel/";

}  // namespace firesteel::engine
