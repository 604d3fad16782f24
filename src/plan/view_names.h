#pragma once

// Temporary views are kept under one string each: their name, or "global_temp.name" for a global one.

#include <optional>
#include <string>
#include <string_view>

#include "plan/ast_expression.h"

namespace firesteel::ast {

// `a`.`b`
std::string quoted(const Name& name);

}  // namespace firesteel::ast

namespace firesteel::plan {

inline constexpr std::string_view global_view_database = "global_temp";
inline constexpr std::string_view global_view_prefix = "global_temp.";

// Nothing for the name of a table in a database.
std::optional<std::string> view_name(const ast::Name& name);
// For a new view, whose name must have one part.
std::string temporary_view_name(const ast::Name& name, bool is_global);

}  // namespace firesteel::plan
