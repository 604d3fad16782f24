#pragma once

// Unicode's full case mappings, for no language in particular: "ß" becomes "SS", and a final "Σ" becomes "ς".

#include <string_view>

#include "common/arena.h"
#include "runtime/text/text_builder.h"

namespace firesteel::runtime {

std::string_view to_upper(std::string_view text, Arena& arena);
std::string_view to_lower(std::string_view text, Arena& arena);
std::string_view fold_case(std::string_view text, Arena& arena);

// These take any bytes, and change only A to Z.
std::string_view to_ascii_upper(std::string_view bytes, Arena& arena);
std::string_view to_ascii_lower(std::string_view bytes, Arena& arena);

void append_upper(TextBuilder& out, char32_t c);
void append_title(TextBuilder& out, char32_t c);
// Lowers the character at `offset`, which for a sigma depends on its neighbours.
void append_lower(TextBuilder& out, std::string_view text, size_t offset);

// The mapping of one character to one character.
char32_t simple_lower(char32_t c);

}  // namespace firesteel::runtime
