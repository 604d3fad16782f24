#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct pcre2_real_code_8;

namespace firesteel::runtime {

struct RegexOptions {
  // Off, a character is a byte, which is faster, and the same where pattern and subject are ASCII.
  bool utf8 = true;
  bool anchor_start = false;  // a match starts where the search does
  bool anchor_end = false;    // and ends where the subject does
};

// Byte offsets of a group in the subject.
struct GroupSpan {
  size_t begin;
  size_t end;

  bool matched() const { return begin != std::string_view::npos; }
  // Empty if the group took no part in the match.
  std::string_view in(std::string_view subject) const {
    return matched() ? std::string_view(subject.data() + begin, end - begin) : "";
  }
};

enum class MatchStatus : uint8_t {
  Found,
  NotFound,
  GaveUp,  // it took too many steps or too much stack, so the answer is unknown
};

struct RegexMatch {
  MatchStatus status;
  // If found: the whole match, then each group. Valid until this thread's next search, with any pattern.
  const GroupSpan* groups;
};

// A pattern in PCRE2's syntax, compiled to machine code. Cheap to copy, and safe to share among threads.
// Only \n is a newline, and \d, \s, \w and \b are ASCII, unless the pattern starts with (*ANYCRLF), (*UCP) or the like.
class Regex {
 public:
  // Gives PCRE2's message for a pattern that it rejects.
  static std::variant<Regex, std::string> compile(std::string_view pattern, RegexOptions options = {});

  // Not counting the whole match.
  uint32_t group_count() const { return group_count_; }
  // -1 if there is no such group.
  int group_named(const std::string& name) const;

  // With `utf8`, the subject must be valid, and `start` on a character boundary. Lookbehind sees what lies before it.
  // `must_advance` rejects an empty match at `start`.
  RegexMatch search(std::string_view subject, size_t start = 0, bool must_advance = false) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
  uint32_t group_count_ = 0;
  bool has_machine_code_ = false;
};

}  // namespace firesteel::runtime
