#pragma once

#include <optional>
#include <string>

#include "formats/options.h"

namespace firesteel::formats {

// How fields are laid out in CSV text. As in Spark, a character that is switched off is NUL.
struct CsvDialect {
  enum class Use : uint8_t { Reading, Writing };

  CsvDialect(Options& options, Use use);

  std::string delimiter;
  char quote;
  char escape;
  char escape_of_escape;
  std::string comment;         // one character, or none
  std::string line_separator;  // empty unless the option is set
  std::string null_value;
  std::string empty_value;
  bool trims_leading;
  bool trims_trailing;
};

// What trimming removes: the space and the control characters before it.
constexpr bool is_padding(char c) { return static_cast<unsigned char>(c) <= ' '; }

constexpr std::string_view without_trailing_padding(std::string_view text) {
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace firesteel::formats
