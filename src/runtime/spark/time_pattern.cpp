#include "runtime/spark/time_pattern.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/error.h"
#include "runtime/decimal/wide_integer.h"
#include "runtime/number/integer_text.h"
#include "runtime/text/ascii.h"
#include "runtime/time/civil.h"

namespace firesteel::runtime::spark {
namespace {

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

size_t most_letters(char letter) {
  static constexpr std::string_view by_count[] = {"", "aF", "dHhKkmsV", "D", "GMLEQqzO", "XxZ", "y", "", "", "S"};
  const auto* found =
      std::ranges::find_if(by_count, [letter](std::string_view letters) { return is_one_of(letter, letters); });
  return found != std::end(by_count) ? found - by_count : 0;
}

void check_letters(std::string_view pattern, char letter, size_t count, bool for_parsing) {
  if (count > most_letters(letter) || (letter == 'V' && count == 1) || (for_parsing && is_one_of(letter, "EFQq")))
    throw bad_pattern(pattern, letter);
  if (is_one_of(letter, "GO") || (is_one_of(letter, "Zz") && count == 4)) {
    throw unsupported(fmt::format("'{}' in a datetime pattern", std::string(count, letter)));
  }
}

// `at` is just after the opening quote.
std::string take_quoted(std::string_view pattern, size_t& at) {
  if (pattern.substr(at).starts_with('\'') && !pattern.substr(at).starts_with("''"))
    return std::string(1, pattern[at++]);
  for (std::string text; at < pattern.size(); text += pattern[at++]) {
    if (pattern[at] != '\'') continue;
    if (!pattern.substr(++at).starts_with('\'')) return text;
  }
  throw bad_pattern(pattern, '\'');
}

void append_name(TextBuilder& out, std::string_view name, size_t count) {
  out.append(count < 4 ? name.substr(0, 3) : name);
}

void append_year(TextBuilder& out, int32_t year, size_t count) {
  if (count == 2) return append_two_digits(out, magnitude(year) % 100);
  if (year < 0 || (count >= 4 && year >= powers_of_ten<int64_t>[count])) out.append(year < 0 ? '-' : '+');
  append_zero_padded(out, magnitude(year), count);
}

void append_quarter(TextBuilder& out, int32_t quarter, size_t count) {
  static constexpr std::string_view ordinals[] = {"1st", "2nd", "3rd", "4th"};
  if (count == 4) {
    out.append(ordinals[quarter - 1]);
    return out.append(" quarter");
  }
  if (count == 3) out.append('Q');
  append_zero_padded(out, quarter, count == 2 ? 2 : 1);
}

void append_offset(TextBuilder& out, int32_t offset, char letter, size_t count) {
  if (offset == 0 && (letter == 'X' || (letter == 'Z' && count == 5))) return out.append('Z');
  const size_t style = letter == 'Z' && count < 5 ? 2 : count;
  const auto seconds = static_cast<uint32_t>(magnitude(offset));
  const auto append_part = [&](uint32_t part) {
    if (style == 3 || style == 5) out.append(':');
    append_two_digits(out, part);
  };
  out.append(offset < 0 ? '-' : '+');
  append_two_digits(out, seconds / 3600);
  if (style > 1 || seconds / 60 % 60 != 0) append_part(seconds / 60 % 60);
  if (style > 3 && seconds % 60 != 0) append_part(seconds % 60);
}

int32_t number_for(char letter, CivilDate date, TimeOfDay time) {
  switch (letter) {
    case 'D': return day_of_year(date);
    case 'd': return date.day;
    case 'F': return (date.day - 1) % 7 + 1;
    case 'H': return time.hour;
    case 'k': return time.hour == 0 ? 24 : time.hour;
    case 'K': return time.hour % 12;
    case 'h': return (time.hour + 11) % 12 + 1;
    case 'm': return time.minute;
    case 's': return time.second;
    default: return date.month;
  }
}

}  // namespace

Error bad_pattern(std::string_view pattern, char letter) {
  const std::string message = fmt::format(
      "Unrecognized datetime pattern: '{}'. You can form a valid datetime pattern with the guide "
      "from 'https://spark.apache.org/docs/latest/sql-ref-datetime-pattern.html'.",
      pattern);
  // Spark 2 knew these letters.
  if (is_one_of(letter, "GyYMLwWDdFEuaHkKhmsSzZ"))
    return {ErrorKind::Runtime, "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION", message};
  if (is_one_of(letter, "ec"))
    return {ErrorKind::IllegalArgument, "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN", message};
  if (is_one_of(letter, "ABnNpQq"))
    return {ErrorKind::IllegalArgument, "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER", message};
  return {ErrorKind::Runtime, "INVALID_DATETIME_PATTERN.WITH_SUGGESTION", message};
}

bool PatternPart::is_number() const {
  return is_one_of(letter, "yDdHhKkmsS") || (is_one_of(letter, "ML") && count < 3);
}
size_t PatternPart::min_digits() const { return letter == 'S' ? 1 : count; }
size_t PatternPart::max_digits() const {
  constexpr size_t any_long = 19;
  if (letter == 'S') return count;
  if (count == 1 || (letter == 'y' && count != 2)) return any_long;
  return letter == 'D' ? 3 : 2;
}

std::vector<PatternPart> split_time_pattern(std::string_view pattern, bool for_parsing) {
  std::vector<PatternPart> parts;
  int open_sections = 0;
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at++];
    if (is_ascii_letter(c)) {
      size_t count = 1;
      for (; at < pattern.size() && pattern[at] == c; ++at) ++count;
      check_letters(pattern, c, count, for_parsing);
      parts.push_back({c, count});
    } else if (c == '[' || c == ']') {
      open_sections += c == '[' ? 1 : -1;
      if (open_sections < 0) throw bad_pattern(pattern, c);
      parts.push_back({c, 1});
    } else if (is_one_of(c, "{}#")) {
      throw bad_pattern(pattern, 'y');
    } else {
      parts.push_back({0, 1, c == '\'' ? take_quoted(pattern, at) : std::string(1, c)});
    }
  }
  parts.insert(parts.end(), open_sections, {']', 1});
  for (size_t i = parts.size(); i-- > 1;) {
    const PatternPart& later = parts[i];
    if (later.is_number() && later.min_digits() == later.max_digits())
      parts[i - 1].reserved_digits = later.reserved_digits + later.min_digits();
  }
  return parts;
}

void append_pattern_part(TextBuilder& out, const PatternPart& part, const ShownTime& shown) {
  const auto& [letter, count, text, reserved] = part;
  const auto& [instant, local, date, time, zone_name] = shown;
  switch (letter) {
    case 0:
    case '[':
    case ']': out.append(text); break;
    case 'y': append_year(out, date.year, count); break;
    case 'E': append_name(out, weekday_names[weekday_of(day_of_micros(local))], count); break;
    case 'Q':
    case 'q': append_quarter(out, (date.month + 2) / 3, count); break;
    case 'a': out.append(time.hour < 12 ? "AM" : "PM"); break;
    case 'S':
      append_zero_padded(out, int64_t{time.microsecond} * 1000 / powers_of_ten<int64_t>[9 - count], count);
      break;
    case 'X':
    case 'x':
    case 'Z': append_offset(out, static_cast<int32_t>((local - instant) / micros_per_second), letter, count); break;
    case 'z':
    case 'V':
      if (zone_name != "UTC" && zone_name != "GMT" &&
          (letter == 'z' || zone_name.find('/') == std::string_view::npos)) {
        throw unsupported(fmt::format("the name of the zone {} in a datetime pattern", zone_name));
      }
      out.append(zone_name);
      break;
    default:
      if (count >= 3 && is_one_of(letter, "ML")) {
        append_name(out, month_names[date.month - 1], count);
      } else {
        append_zero_padded(out, number_for(letter, date, time), count);
      }
  }
}

ShownTime shown_time(int64_t instant, const TimeZone& zone, std::string_view zone_name) {
  const int64_t local = zone.to_local(instant);
  return {instant, local, civil_from_days(day_of_micros(local)), time_of_day(local), zone_name};
}

void TimeFormatter::append(TextBuilder& out, int64_t instant, const TimeZone& zone, std::string_view zone_name) const {
  const ShownTime shown = shown_time(instant, zone, zone_name);
  for (const PatternPart& part : parts_) append_pattern_part(out, part, shown);
}

}  // namespace firesteel::runtime::spark
