#include "runtime/spark/legacy_time_pattern.h"

#include <fmt/core.h>

#include "common/error.h"
#include "runtime/number/integer_text.h"
#include "runtime/text/ascii.h"
#include "runtime/time/civil.h"

namespace firesteel::runtime::spark {
namespace {

// Weeks start on Sunday, and the first of a year or a month is the one that has its first day.
int64_t saturday_of(int64_t days) { return days + 6 - (weekday_of(days) + 1) % 7; }

int32_t week_number(char letter, int64_t days) {
  const CivilDate date = civil_from_days(days);
  const CivilDate saturday = civil_from_days(saturday_of(days));
  switch (letter) {
    case 'Y': return saturday.year;
    case 'w': return (day_of_year(saturday) + 6) / 7;
    case 'W': return static_cast<int32_t>(saturday_of(days) - saturday_of(days - date.day + 1)) / 7 + 1;
    case 'F': return (date.day - 1) / 7 + 1;
    default: return weekday_of(days) + 1;
  }
}

void append_year(TextBuilder& out, int32_t year, size_t count) {
  append_zero_padded(out, count == 2 ? year % 100 : year, count);
}

}  // namespace

std::vector<PatternPart> split_legacy_pattern(std::string_view pattern) {
  std::vector<PatternPart> parts;
  bool is_quoted = false;
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at++];
    if (c == '\'' && !pattern.substr(at).starts_with('\'')) {
      is_quoted = !is_quoted;
    } else if (is_quoted || !is_ascii_letter(c)) {
      at += c == '\'' ? 1 : 0;
      parts.push_back({0, 1, std::string(1, c)});
    } else {
      if (std::string_view("GyMdkHmsSEDFwWahKzZYuXL").find(c) == std::string_view::npos) throw bad_pattern(pattern, 0);
      size_t count = 1;
      for (; at < pattern.size() && pattern[at] == c; ++at) ++count;
      if (c == 'X' && count > 3) throw bad_pattern(pattern, 0);
      parts.push_back({c, count});
    }
  }
  if (is_quoted) throw bad_pattern(pattern, 0);
  return parts;
}

void LegacyTimeFormatter::append(TextBuilder& out, int64_t instant, const TimeZone& zone,
                                 std::string_view zone_name) const {
  constexpr int32_t first_gregorian_year = 1583;
  const ShownTime shown = shown_time(instant, zone, zone_name);
  const int64_t days = day_of_micros(shown.local);
  const int32_t year = shown.date.year;
  for (const PatternPart& part : parts_) {
    const bool counts_days = std::string_view("YwWFuED").find(part.letter) != std::string_view::npos;
    if (year < (counts_days ? first_gregorian_year : 1) || (part.letter == 'z' && part.count > 3))
      throw unsupported(
          fmt::format("the legacy pattern '{}' for the year {}", std::string(part.count, part.letter), year));
    switch (part.letter) {
      case 'G': out.append("AD"); break;
      case 'y': append_year(out, year, part.count); break;
      case 'Y': append_year(out, week_number('Y', days), part.count); break;
      case 'w':
      case 'W':
      case 'F':
      case 'u': append_zero_padded(out, week_number(part.letter, days), part.count); break;
      case 'S': append_zero_padded(out, shown.time.microsecond / 1000, part.count); break;
      case 'Z': append_pattern_part(out, {'Z', 1}, shown); break;
      default: append_pattern_part(out, part, shown);
    }
  }
}

}  // namespace firesteel::runtime::spark
