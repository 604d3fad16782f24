#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/python/context.h"
#include "runtime/python/re/character_set.h"
#include "runtime/python/re/class_scanner.h"
#include "runtime/python/re/translation.h"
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
  const runtime::Regex* regex_for(Context& context, const Str& subject, Anchoring anchoring) const;
  // What does instead for many matches in that subject, if anything.
  const ClassScanner* scanner_for(const Str& subject) const;

 private:
  // Made when it is first needed.
  template <class T>
  class Lazy {
   public:
    const std::optional<T>& get(auto make) {
      if (is_made_.load(std::memory_order_acquire)) [[likely]]
        return value_;
      std::call_once(once_, [&] { value_ = make(); });
      is_made_.store(true, std::memory_order_release);
      return value_;
    }

   private:
    std::atomic<bool> is_made_ = false;  // cheaper to ask than `once_`
    std::once_flag once_;
    std::optional<T> value_;
  };

  const std::optional<runtime::Regex>& variant(Subjects subjects, Anchoring anchoring) const;

  std::string_view source_;
  int64_t flags_ = 0;
  std::vector<std::string> group_names_;
  PatternShape shape_ = PatternShape::Other;
  mutable std::array<std::array<Lazy<runtime::Regex>, 3>, 2> variants_;
  mutable Lazy<ClassScanner> scanner_;
};

}  // namespace firesteel::python
