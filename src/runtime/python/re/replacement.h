#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/python/context.h"
#include "runtime/python/re/pattern.h"
#include "runtime/text/text_builder.h"

namespace firesteel::python {

// The template that re.sub fills for each match.
class Replacement {
 public:
  static std::unique_ptr<Replacement> prepare(Context& context, std::string_view text);

  // Whether `pattern` has all the groups that are named here.
  bool suits(const Pattern& pattern) const;
  // Nothing if it names a group.
  std::optional<std::string_view> literal() const {
    if (parts_.empty()) return "";
    const bool is_literal = parts_.size() == 1 && !parts_[0].number && parts_[0].name.empty();
    return is_literal ? std::optional<std::string_view>(parts_[0].literal) : std::nullopt;
  }
  void expand(const Pattern& pattern, std::string_view subject, const runtime::GroupSpan* groups,
              runtime::TextBuilder& out) const;

 private:
  struct Part {
    std::string literal;
    // The group that follows it, if any.
    std::optional<size_t> number;
    std::string_view name;

    std::optional<size_t> group_in(const Pattern& pattern) const {
      return name.empty() ? number : pattern.group_named(name);
    }
  };

  // After a backslash.
  static bool take_escape(std::string_view& text, Part& part);

  std::vector<Part> parts_;
};

}  // namespace firesteel::python
