#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace firesteel::python {

// What a translated pattern will be matched against.
enum class Subjects : uint8_t { Ascii, Unicode };

// What one position of a pattern accepts: a literal, `.`, a class such as \d, or a set in brackets.
class CharacterSet {
 public:
  void add(char32_t first, char32_t last) { ranges_.emplace_back(first, last); }
  void add(char32_t c) { add(c, c); }
  // `letter` is one of dDsSwW.
  void add_class(char letter, bool ascii_only);
  // Adds what re.IGNORECASE makes equal to the characters added so far. False where that is not certain.
  [[nodiscard]] bool add_other_cases(bool ascii_only);
  void negate() { negated_ = true; }

  // One item of a PCRE2 pattern.
  std::string to_pcre2(Subjects subjects) const;

 private:
  using Ranges = std::vector<std::pair<char32_t, char32_t>>;

  Ranges ranges_;
  Ranges class_ranges_;     // kept apart, as case does not affect them
  std::string properties_;  // the rest of the classes, such as \p{Nd}
  bool negated_ = false;
};

}  // namespace firesteel::python
