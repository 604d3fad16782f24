#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "common/error.h"
#include "runtime/decimal/wide_integer.h"
#include "runtime/spark/time_pattern.h"
#include "runtime/spark/time_text.h"
#include "runtime/text/ascii.h"

namespace firesteel::runtime::spark {
namespace {

enum TimeField : uint8_t {
  Year,
  Month,
  Day,
  DayOfYear,
  Hour,
  HourOfHalf,
  Half,
  Minute,
  Second,
  Nanos,
  Offset,
  FieldCount
};

// What is left of the text, and what it has said so far.
struct Reading {
  std::string_view text;
  std::array<std::optional<int32_t>, FieldCount> fields;
  std::optional<TimeZone> zone;

  // Fails on a value that is out of range or contradicts an earlier one.
  bool set(TimeField field, int64_t value, int64_t min, int64_t max) {
    if (value < min || value > max || fields[field].value_or(value) != value) return false;
    fields[field] = value;
    return true;
  }

  bool take(std::string_view expected) {
    if (!equals_ignoring_ascii_case(text.substr(0, expected.size()), expected)) return false;
    text.remove_prefix(expected.size());
    return true;
  }

  size_t count_digits(size_t most) const {
    size_t count = 0;
    while (count < std::min(most, text.size()) && is_ascii_digit(text[count])) ++count;
    return count;
  }

  int64_t take_digits(size_t count) {
    int64_t value = 0;
    for (const char digit : text.substr(0, count)) value = std::min<int64_t>(value * 10 + (digit - '0'), INT32_MAX);
    text.remove_prefix(count);
    return value;
  }

  bool take_two_digits(int64_t& value) {
    if (count_digits(2) < 2) return false;
    value = take_digits(2);
    return value < 60;
  }
};

bool read_number(const PatternPart& part, Reading& in) {
  const bool takes_sign = part.letter == 'y' && part.count != 2;
  const bool negative = takes_sign && in.take("-");
  const bool positive = takes_sign && !negative && part.count >= 4 && in.take("+");
  const size_t available = in.count_digits(part.max_digits() + part.reserved_digits);
  if (available < part.min_digits()) return false;
  const size_t size = std::max(part.min_digits(), available - std::min(available, part.reserved_digits));
  const int64_t value = in.take_digits(size);
  switch (part.letter) {
    case 'y':
      // A year that is longer than its pattern must have a sign.
      if (negative ? value == 0 : part.count >= 4 && positive != (size > part.count)) return false;
      return in.set(Year, part.count == 2 ? 2000 + value : negative ? -value : value, -999'999'999, 999'999'999);
    case 'd': return in.set(Day, value, 1, 31);
    case 'D': return in.set(DayOfYear, value, 1, 366);
    case 'H': return in.set(Hour, value, 0, 23);
    case 'k': return value >= 1 && value <= 24 && in.set(Hour, value % 24, 0, 23);
    case 'K': return in.set(HourOfHalf, value, 0, 11);
    case 'h': return value >= 1 && value <= 12 && in.set(HourOfHalf, value % 12, 0, 11);
    case 'm': return in.set(Minute, value, 0, 59);
    case 's': return in.set(Second, value, 0, 59);
    case 'S': return in.set(Nanos, value * powers_of_ten<int64_t>[9 - size], 0, 999'999'999);
    default: return in.set(Month, value, 1, 12);
  }
}

bool read_offset(const PatternPart& part, Reading& in) {
  if ((part.letter == 'X' || (part.letter == 'Z' && part.count == 5)) && in.take("Z")) return in.set(Offset, 0, 0, 0);
  const size_t style = part.letter == 'Z' && part.count < 5 ? 2 : part.count;
  const bool negative = in.take("-");
  int64_t hours = 0;
  if ((!negative && !in.take("+")) || !in.take_two_digits(hours)) return false;
  const auto take_part = [&]() -> std::optional<int64_t> {
    Reading ahead{in.text};
    int64_t value = 0;
    if (((style == 3 || style == 5) && !ahead.take(":")) || !ahead.take_two_digits(value)) return std::nullopt;
    in.text = ahead.text;
    return value;
  };
  const std::optional<int64_t> minutes = take_part();
  if (!minutes && style > 1) return false;
  const int64_t seconds = hours * 3600 + minutes.value_or(0) * 60 + (style > 3 ? take_part().value_or(0) : 0);
  return in.set(Offset, negative ? -seconds : seconds, -18 * 3600, 18 * 3600);
}

bool read_zone(Reading& in) {
  const auto in_name = [](char c) {
    return is_ascii_alnum(c) || std::string_view("/_+-:").find(c) != std::string_view::npos;
  };
  const std::string_view name(in.text.begin(), std::ranges::find_if_not(in.text, in_name));
  if (name.empty() || is_ascii_digit(name[0])) return false;
  const bool is_plain_offset = name.size() == 6 && name[3] == ':';
  const bool is_certain =
      name == "UTC" || name == "GMT" || name == "Z" || is_plain_offset || name.find('/') != std::string_view::npos;
  if (!is_certain) throw unsupported(fmt::format("reading the zone '{}' with a datetime pattern", name));
  in.zone = find_zone(name);
  return in.zone && in.take(name);
}

bool read_part(const PatternPart& part, Reading& in) {
  switch (part.letter) {
    case 0: return in.take(part.text);
    case 'a': return in.take("AM") ? in.set(Half, 0, 0, 1) : in.take("PM") && in.set(Half, 1, 0, 1);
    case 'X':
    case 'x':
    case 'Z': return read_offset(part, in);
    case 'z':
    case 'V': return read_zone(in);
    case 'M':
    case 'L':
      for (size_t month = 0; part.count >= 3 && month < month_names.size(); ++month) {
        if (in.take(part.count == 3 ? month_names[month].substr(0, 3) : month_names[month]))
          return in.set(Month, static_cast<int64_t>(month) + 1, 1, 12);
      }
      return part.count < 3 && read_number(part, in);
    default: return read_number(part, in);
  }
}

bool read_parts(std::span<const PatternPart> parts, Reading& in) {
  std::vector<Reading> before_section;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].letter == '[') {
      before_section.push_back(in);
    } else if (parts[i].letter == ']') {
      before_section.pop_back();
    } else if (!read_part(parts[i], in)) {
      if (before_section.empty()) return false;
      in = before_section.back();
      before_section.pop_back();
      for (int open = 1; open > 0; open += parts[i].letter == '[' ? 1 : parts[i].letter == ']' ? -1 : 0) ++i;
    }
  }
  return in.text.empty();
}

// What the text leaves out is as on 1970-01-01 at midnight.
std::optional<int64_t> resolve(Reading& in) {
  const auto& fields = in.fields;
  const int32_t year = fields[Year].value_or(1970);
  if (fields[DayOfYear]) {
    const std::optional<int32_t> new_year = checked_days(year, 1, 1);
    const CivilDate date = civil_from_days(int64_t{new_year.value_or(0)} + *fields[DayOfYear] - 1);
    if (date.year != year || !in.set(Month, date.month, 1, 12) || !in.set(Day, date.day, 1, 31)) return std::nullopt;
  }
  if (fields[Hour] && !(in.set(Half, *fields[Hour] / 12, 0, 1) && in.set(HourOfHalf, *fields[Hour] % 12, 0, 11)))
    return std::nullopt;
  const TimeOfDay time{fields[Half].value_or(0) * 12 + fields[HourOfHalf].value_or(0), fields[Minute].value_or(0),
                       fields[Second].value_or(0), fields[Nanos].value_or(0) / 1000};
  const std::optional<int32_t> days = checked_days(year, fields[Month].value_or(1), fields[Day].value_or(1));
  return days ? checked_micros(*days, micros_since_midnight(time)) : std::nullopt;
}

}  // namespace

std::optional<ParsedTime> TimeParser::parse(std::string_view text) const {
  Reading in{text};
  const std::optional<int64_t> local = read_parts(parts_, in) ? resolve(in) : std::nullopt;
  if (!local) return std::nullopt;
  return ParsedTime{*local, in.zone || !in.fields[Offset] ? in.zone : TimeZone::fixed(*in.fields[Offset])};
}

}  // namespace firesteel::runtime::spark
