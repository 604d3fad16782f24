#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace firesteel::runtime::spark {

// A pattern of java.util.regex in PCRE2's syntax, with the same groups. Nothing if Java would reject it.
// Throws unsupported() for what has no exact counterpart.
std::optional<std::string> translate_java_pattern(std::string_view pattern);

}  // namespace firesteel::runtime::spark
