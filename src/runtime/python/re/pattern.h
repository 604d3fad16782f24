#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/python/context.h"
#include "runtime/python/re/character_set.h"
#include "runtime/regex/regex.h"

namespace firesteel::python {

enum class Anchoring : uint8_t { None, Start, Both };  // search, match and fullmatch

// A compiled pattern of `re`. Threads share it.
class Pattern {
 public:
  static constexpr Kind kind = Kind::Pattern;

  // Made once for each source and flags. Null if that exits.
  static const Pattern* compile(Context& context, std::string_view source, int64_t flags);
  // `key` is the bytes of the flags, then the source.
  static std::unique_ptr<Pattern> prepare(Context& context, std::string_view key);

  std::string_view source() const { return source_; }
  size_t group_count() const { return group_names_.size() - 1; }
  // By number. Empty where a group has no name.
  const std::vector<std::string>& group_names() const { return group_names_; }
  // More than group_count() if there is none.
  size_t group_named(std::string_view name) const;

  // The code for a subject on which `classified` was called. Null if that exits.
  const runtime::Regex* regex_for(Context& context, Str subject, Anchoring anchoring) const;

 private:
  struct Variant {
    std::once_flag made;
    std::optional<runtime::Regex> regex;
  };

  const std::optional<runtime::Regex>& variant(Subjects subjects, Anchoring anchoring) const;

  std::string_view source_;
  int64_t flags_ = 0;
  std::vector<std::string> group_names_;
  mutable std::array<std::array<Variant, 3>, 2> variants_;  // each is made when it is first needed
};

}  // namespace firesteel::python
