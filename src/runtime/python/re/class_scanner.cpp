#include "runtime/python/re/class_scanner.h"

#include "runtime/text/utf8.h"
#include "runtime/text/window.h"

namespace firesteel::python {

using namespace runtime;

ClassScanner::ClassScanner(const Regex& regex, bool takes_runs) : takes_runs_(takes_runs) {
  for (char32_t c = 0; c < is_member_.size(); ++c) {
    char bytes[4];
    is_member_[c] = regex.search({bytes, encode_utf8(c, bytes)}).status == MatchStatus::Found ? 1 : 0;
  }
}

bool ClassScanner::can_scan(std::string_view subject) { return are_all_below(subject, 0xE0); }

std::optional<GroupSpan> ClassScanner::find(std::string_view subject, size_t from) const {
  for (size_t end = from; end < subject.size(); from = end) {
    if (is_member_[decode_next(subject, end)] == 0) continue;
    for (size_t next = end; takes_runs_ && end < subject.size() && is_member_[decode_next(subject, next)] != 0;)
      end = next;
    return GroupSpan{from, end};
  }
  return std::nullopt;
}

// With no branch on whether a character is a member.
std::string_view ClassScanner::replace_all(std::string_view subject, std::string_view by, Arena& arena) const {
  char* const start = arena.allocate(subject.size());
  char* next = start;
  const unsigned written = by.empty() ? 0 : static_cast<uint8_t>(by[0]);
  const size_t after_member = takes_runs_ ? 0 : by.size();
  size_t room = by.size();  // what a member would take here
  for (size_t at = 0; at < subject.size();) {
    const unsigned first = static_cast<uint8_t>(subject[at]);
    size_t size = 1;
    size_t is_member = 0;
    if (first < 0x80) [[likely]] {
      is_member = is_member_[first];
    } else {
      size = 2;
      next[1] = subject[at + 1];
      is_member = is_member_[(first & 0x1F) << 6 | (subject[at + 1] & 0x3F)];
    }
    const size_t mask = -is_member;
    *next = static_cast<char>(first ^ ((first ^ written) & mask));
    next += size ^ ((size ^ room) & mask);
    room = by.size() ^ ((by.size() ^ after_member) & mask);
    at += size;
  }
  return {start, next};
}

}  // namespace firesteel::python
