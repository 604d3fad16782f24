#pragma once

// The JSON form of Spark's types, as in `StructType.json()` and in the metadata of Parquet files that Spark wrote.

#include <string>
#include <string_view>

#include "common/data_type.h"

namespace firesteel {

// Refuses, by name, a type that has no DataType.
DataType data_type_from_json(std::string_view json);
std::string data_type_to_json(const DataType& type);
// With its quotes.
std::string json_string(std::string_view text);

}  // namespace firesteel
