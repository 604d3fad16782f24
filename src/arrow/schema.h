#pragma once

// Spark's types as Arrow schemas, and back.

#include <span>
#include <string>
#include <vector>

#include "common/data_type.h"

struct ArrowSchema;

namespace firesteel::arrow {

// Repeated names inside a struct get "_0", "_1" and so on, as PySpark expects.
void write_schema(std::span<const Field> fields, const std::string& time_zone, ArrowSchema* schema);
std::vector<Field> read_schema(const ArrowSchema* schema);
// The children of the type's array. A variant is a struct there.
std::span<const Field> arrow_fields(const DataType& type);

}  // namespace firesteel::arrow
