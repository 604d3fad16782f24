#include "runtime/python/re/character_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "runtime/python/text/characters.h"
#include "runtime/text/case_mapping.h"
#include "runtime/text/unicode.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using Range = std::pair<char32_t, char32_t>;
using Ranges = std::vector<Range>;

constexpr char32_t last_ascii = 0x7F;
constexpr char32_t last_of_basic_plane = 0xFFFF;

Ranges merged(Ranges ranges) {
  std::ranges::sort(ranges);
  Ranges result;
  for (const Range& range : ranges) {
    if (!result.empty() && range.first <= result.back().second + 1) {
      result.back().second = std::max(result.back().second, range.second);
    } else {
      result.push_back(range);
    }
  }
  return result;
}

// `ranges` must be merged.
Ranges complement(const Ranges& ranges, char32_t limit) {
  Ranges result;
  char32_t next = 0;
  for (const auto& [first, last] : ranges) {
    if (first > limit) break;
    if (first > next) result.emplace_back(next, first - 1);
    next = last + 1;
  }
  if (next <= limit) result.emplace_back(next, limit);
  return result;
}

Ranges ranges_of_class(char letter, bool ascii_only) {
  if (letter == 'd') return {{'0', '9'}};
  if (letter == 'w') return {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
  if (ascii_only) return {{'\t', '\r'}, {' ', ' '}};
  static const Ranges spaces = [] {
    Ranges found;
    for (char32_t c = 0; c <= U'\u3000'; ++c) {
      if (is_space(c)) found.emplace_back(c, c);
    }
    return merged(found);
  }();
  return spaces;
}

// PCRE2's own \w has changed between its versions.
std::string_view properties_of_class(char letter) {
  switch (letter) {
    case 'd': return R"(\p{Nd})";
    case 'D': return R"(\P{Nd})";
    case 'w': return R"(\p{L}\p{N})";
    default:  // All else, which of the category Pc is all but the underscore.
      return R"(\p{C}\p{M}\p{S}\p{Z}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po})"
             R"(\x{203f}\x{2040}\x{2054}\x{fe33}\x{fe34}\x{fe4d}-\x{fe4f}\x{ff3f})";
  }
}

// `re` takes two characters as equal if their lower cases have the same upper case.
const std::vector<std::u32string>& case_groups() {
  static const auto groups = [] {
    Arena arena;
    std::map<std::string_view, std::u32string> by_upper_case;
    for (char32_t c = 0; c <= last_of_basic_plane; ++c) {
      if (!is_cased(c)) continue;
      TextBuilder upper(arena, 8);
      append_upper(upper, simple_lower(c));
      by_upper_case[upper.view()] += c;
    }
    std::vector<std::u32string> found;
    for (auto& [upper, members] : by_upper_case) {
      if (members.size() > 1) found.push_back(std::move(members));
    }
    return found;
  }();
  return groups;
}

// `c` must not be a surrogate.
std::string escaped(char32_t c) {
  return is_ascii_alnum(c) ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{{{:x}}}", uint32_t{c});
}

std::string in_brackets(const Ranges& ranges, std::string_view properties, bool negated) {
  std::string items(properties);
  for (auto [first, last] : ranges) {
    if (is_surrogate(first)) first = 0xE000;
    if (is_surrogate(last)) last = 0xD7FF;
    if (first == last && ranges.size() == 1 && items.empty() && !negated) return escaped(first);
    if (first <= last) items += first == last ? escaped(first) : escaped(first) + "-" + escaped(last);
  }
  if (items.empty()) return negated ? R"([\s\S])" : R"([^\s\S])";
  return (negated ? "[^" : "[") + items + "]";
}

}  // namespace

void CharacterSet::add_class(char letter, bool ascii_only) {
  const char kind = to_ascii_lower(letter);
  const bool has_properties = !ascii_only && kind != 's';
  Ranges ranges = ranges_of_class(kind, ascii_only);
  if (letter != kind) ranges = complement(ranges, has_properties ? last_ascii : max_code_point);
  class_ranges_.insert(class_ranges_.end(), ranges.begin(), ranges.end());
  if (has_properties) properties_ += properties_of_class(letter);
}

bool CharacterSet::add_other_cases(bool ascii_only) {
  const Ranges written = merged(ranges_);
  if (written.empty()) return true;
  const auto is_written = [&](char32_t c) {
    const auto range = std::ranges::lower_bound(written, c, {}, &Range::second);
    return range != written.end() && range->first <= c;
  };
  const auto add_group = [&](std::u32string_view members) {
    if (std::ranges::none_of(members, is_written)) return;
    for (const char32_t c : members) add(c);
  };
  for (char32_t c = 'a'; c <= 'z'; ++c) add_group(std::u32string{c, c - 'a' + 'A'});
  // Beyond the basic plane `re` has other rules for sets than for literals, and they differ by version.
  for (const auto& [first, last] : written) {
    for (char32_t c = std::max<char32_t>(first, last_of_basic_plane + 1); c <= last; ++c) {
      if (is_cased(c)) return false;
    }
  }
  if (ascii_only) return true;
  if (written.back().second > last_ascii) {
    std::ranges::for_each(case_groups(), add_group);
  } else {
    for (const auto* members : {U"iI\u0130\u0131", U"kK\u212A", U"sS\u017F"}) add_group(members);
  }
  return true;
}

std::string CharacterSet::to_pcre2(Subjects subjects) const {
  Ranges all = ranges_;
  all.insert(all.end(), class_ranges_.begin(), class_ranges_.end());
  all = merged(std::move(all));
  if (subjects == Subjects::Unicode) return in_brackets(all, properties_, negated_);
  const Ranges others = complement(all, last_ascii);
  return in_brackets(negated_ ? others : complement(others, last_ascii), "", false);
}

}  // namespace firesteel::python
