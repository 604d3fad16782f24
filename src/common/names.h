#pragma once

#include <string>
#include <string_view>

namespace firesteel {

// For keywords, option keys and function names, which are ASCII.
std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);

// `name` in backticks, as Spark's messages show it.
std::string quoted_name(std::string_view name);
// Backticks only where SQL text would need them.
std::string quoted_name_if_needed(std::string_view name);

}  // namespace firesteel
