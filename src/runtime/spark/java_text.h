#pragma once

// Where Java's strings, which are UTF-16, show through.

#include <string>
#include <string_view>

#include "common/arena.h"

namespace firesteel::runtime::spark {

std::u16string to_utf16(std::string_view text);
size_t utf16_size(std::string_view text);
// Half of a surrogate pair becomes a question mark.
std::string first_utf16_units(std::string_view text, size_t count);
// Puts U+FFFD in the place of each broken sequence.
std::string_view with_replacement_characters(std::string_view bytes, Arena& arena);

}  // namespace firesteel::runtime::spark
