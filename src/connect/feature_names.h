#pragma once

#include <string>
#include <string_view>

namespace firesteel::connect {

// What a user would call the feature that a field of a Spark Connect message stands for.
std::string feature_name(std::string_view message, std::string_view field);

}  // namespace firesteel::connect
