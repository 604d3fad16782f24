#pragma once

// The pieces of SQL text that everything else is put together from.

#include <string>
#include <string_view>
#include <vector>

#include "plan/expression.h"

namespace firesteel::engine {

using Texts = std::vector<std::string>;

// DuckDB sees only these names for columns, and f0, f1... for fields, since it cannot tell "a" from "A".
std::string column_name(plan::ColumnId id);
std::string type_sql(const DataType& type);
// The only two ways in which text of the user's gets into SQL. Both refuse a NUL.
std::string quoted_text(std::string_view text);
std::string quoted_identifier(std::string_view name);

std::string joined(const Texts& texts, std::string_view separator = ", ");
std::string direction_sql(plan::SortDirection direction);

}  // namespace firesteel::engine
