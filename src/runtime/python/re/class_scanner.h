#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/arena.h"
#include "runtime/regex/regex.h"

namespace firesteel::python {

// Finds the matches of a pattern that is one set of characters, or a run of them, by a table. Such a pattern matches
// often, and starting PCRE2 costs more than such a match.
class ClassScanner {
 public:
  // Asks `regex` about each character.
  ClassScanner(const runtime::Regex& regex, bool takes_runs);

  // Its characters must have at most two bytes.
  static bool can_scan(std::string_view subject);

  std::optional<runtime::GroupSpan> find(std::string_view subject, size_t from) const;
  // `by` is at most one byte.
  std::string_view replace_all(std::string_view subject, std::string_view by, Arena& arena) const;

 private:
  std::array<uint8_t, 0x800> is_member_{};
  bool takes_runs_;
};

}  // namespace firesteel::python
