#pragma once

#include <string>
#include <string_view>

#include "plan/settings.h"

namespace firesteel::sql {

// Replaces ${name} with the setting of that name. Spark does so before it parses, and so even inside strings.
std::string substitute_variables(std::string_view text, const plan::Settings& settings);

}  // namespace firesteel::sql
