#pragma once

// The files in which a warehouse describes its databases and tables. docs/tables.md has the format.

#include <string>

#include "plan/stored_table.h"

namespace firesteel::engine {

// Names are not in the text, and locations are taken as they are.
std::string to_json(const plan::StoredDatabase& database);
std::string to_json(const plan::StoredTable& table);

// `path` is for errors.
plan::StoredDatabase database_from_json(const std::string& json, const std::string& path);
plan::StoredTable table_from_json(const std::string& json, const std::string& path);

}  // namespace firesteel::engine
