#pragma once

#include "engine/files/format.h"

namespace firesteel::engine {

std::unique_ptr<FileReader> parquet_reader(FileOptions& options, const plan::Settings& settings);
std::unique_ptr<FileWriter> parquet_writer(std::vector<Field> fields, FileOptions& options,
                                           const plan::Settings& settings);

// Where Spark keeps its own schema in a file's footer.
inline constexpr std::string_view spark_schema_key = "org.apache.spark.sql.parquet.row.metadata";

// Scripts often pass CSV's options to every format, and Spark passes over them.
inline void take_csv_options(FileOptions& options) {
  for (const std::string_view name : {"header", "inferSchema", "sep", "delimiter"}) options.take(name);
}

}  // namespace firesteel::engine
