#pragma once

#include <optional>

#include "common/data_type.h"
#include "sql/cursor.h"

namespace firesteel::sql {

// Spark reads CHAR(n) and VARCHAR(n) as STRING in a cast, and refuses them in a schema.
enum class SizedStrings { AsString, Refuse };

DataType read_type(Cursor& in, SizedStrings sized_strings);
// "a int, b: string not null"
DataType read_fields(Cursor& in, SizedStrings sized_strings);
// A number of digits alone.
int read_size(Cursor& in);
// YEAR to SECOND, in the singular.
std::optional<IntervalUnit> interval_unit(const Token& token);
// Whether "`first` TO `last`" names a type.
bool is_interval_range(IntervalUnit first, IntervalUnit last);

}  // namespace firesteel::sql
