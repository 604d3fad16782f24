#pragma once

#include <string_view>

#include "runtime/text/text_builder.h"

namespace firesteel::runtime {

// Which characters become \u escapes, beyond the control characters.
struct JsonEscaping {
  bool only_ascii = false;  // also DEL and all that follows it
  bool upper_case = false;  // hexadecimal digits as Jackson writes them, rather than as Python does
};

// With its quotes.
void append_json_string(TextBuilder& out, std::string_view text, JsonEscaping escaping = {});

}  // namespace firesteel::runtime
