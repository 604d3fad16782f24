#pragma once

#include <string_view>

#include "common/error.h"

namespace firesteel::connect {

// Refuses a field of a Spark Connect message, by the name that a user would give its feature.
Error refusal_of(std::string_view message, std::string_view field);

}  // namespace firesteel::connect
