#pragma once

#include "engine/files/format.h"

namespace firesteel::engine {

std::unique_ptr<FileReader> parquet_reader(formats::Options& options, const plan::Settings& settings);
std::unique_ptr<FileWriter> parquet_writer(std::span<const Field> fields, formats::Options& options,
                                           const plan::Settings& settings);

// SQL for a map with other keys and values, in whose SQL `entry` names the old entry.
std::string transformed_map(std::string_view map, std::string_view entry, std::string_view key, std::string_view value);

// Where Spark keeps its own schema in a file's footer.
inline constexpr std::string_view spark_schema_key = "org.apache.spark.sql.parquet.row.metadata";

}  // namespace firesteel::engine
