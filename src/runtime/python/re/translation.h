#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/python/re/character_set.h"

namespace firesteel::python {

// With the values that the module gives them.
namespace re_flag {
inline constexpr int64_t ignore_case = 2;
inline constexpr int64_t multiline = 8;
inline constexpr int64_t dot_all = 16;
inline constexpr int64_t unicode = 32;
inline constexpr int64_t verbose = 64;
inline constexpr int64_t ascii = 256;
}  // namespace re_flag

// Whether a pattern is only one set of characters, as in \D, or a run of them, as in [a-z]+.
enum class PatternShape : uint8_t { Other, Character, Run };

struct Translation {
  std::string pcre2;
  std::vector<std::string> group_names;  // by number, so from the whole match on; empty where a group has none
  PatternShape shape;
};

// Rewrites a pattern of Python's `re` for PCRE2. Gives nothing if `re` would reject it, or if the two engines might
// match it differently, as they do where `+` repeats what can be empty.
std::optional<Translation> translate_pattern(std::string_view pattern, int64_t flags, Subjects subjects);

}  // namespace firesteel::python
