#pragma once

#include "engine/files/format.h"

namespace firesteel::engine {

std::unique_ptr<FileReader> parquet_reader(formats::Options& options, const plan::Settings& settings);
std::unique_ptr<FileWriter> parquet_writer(std::span<const Field> fields, formats::Options& options,
                                           const plan::Settings& settings);

// Where Spark keeps its own schema in a file's footer.
inline constexpr std::string_view spark_schema_key = "org.apache.spark.sql.parquet.row.metadata";

}  // namespace firesteel::engine
