#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <span>

#include "common/error.h"
#include "runtime/decimal/wide_integer.h"
#include "runtime/spark/legacy_time_pattern.h"
#include "runtime/spark/time_text.h"
#include "runtime/text/ascii.h"
#include "runtime/time/civil.h"

namespace firesteel::runtime::spark {
namespace {

using Number = std::optional<int64_t>;

struct Fields {
  int64_t year = 1970;
  Number month;
  Number day;
  Number day_of_year;
  Number weekday;
  Number hour;
  Number hour_of_half;
  Number half;
  int64_t minute = 0;
  int64_t second = 0;
  int64_t micros = 0;
  Number offset;
  bool has_short_year = false;
  bool is_in_range = true;
};

class Reader {
 public:
  Reader(std::string_view text, bool is_strict) : text_(text), is_strict_(is_strict) {}

  std::optional<Fields> read(std::span<const PatternPart> parts) {
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!read_part(parts[i], i + 1 < parts.size() && parts[i + 1].is_number())) return std::nullopt;
    }
    return parts.empty() ? std::nullopt : std::optional(fields_);
  }

 private:
  // A number that another follows at once has as many digits as letters.
  bool read_part(const PatternPart& part, bool has_width) {
    if (part.letter == 0) return take(part.text);
    if (has_width && is_strict_ && part.is_number() && text_.size() < part.count) return false;
    const size_t blanks = std::min(text_.find_first_not_of(" \t"), text_.size());
    const bool is_zone = std::string_view("XZz").find(part.letter) != std::string_view::npos;
    if (is_strict_ ? part.is_number() || is_zone : part.is_number() && !has_width) text_.remove_prefix(blanks);
    if (part.is_number()) return read_number(part, has_width ? part.count - std::min(blanks, part.count) : SIZE_MAX);
    switch (part.letter) {
      case 'a': return (fields_.half = take_name(std::array<std::string_view, 2>{"AM", "PM"}, 0)).has_value();
      case 'E': return (fields_.weekday = take_name(weekday_names, 0)).has_value();
      case 'M':
      case 'L': return (fields_.month = take_name(month_names, 1)).has_value();
      case 'X': return (fields_.offset = take("Z") ? 0 : take_offset(part.count)).has_value();
      default: return (fields_.offset = take_zone()).has_value();
    }
  }

  bool read_number(const PatternPart& part, size_t most_digits) {
    const size_t size_before = text_.size();
    const Number number = take_digits(1, most_digits);
    if (!number) return false;
    const auto within = [&](int64_t min, int64_t max) {
      fields_.is_in_range &= *number >= min && *number <= max;
      return *number;
    };
    switch (part.letter) {
      case 'y':
        fields_.has_short_year = part.count <= 2 && (is_strict_ ? size_before - text_.size() == 2 : *number < 100);
        fields_.year = within(fields_.has_short_year ? 0 : 1, INT32_MAX);
        break;
      case 'd': fields_.day = within(1, 31); break;
      case 'D': fields_.day_of_year = within(1, 366); break;
      case 'H': fields_.hour = within(0, 23); break;
      case 'k': fields_.hour = within(1, 24) == 24 ? 0 : *number; break;
      case 'K': fields_.hour_of_half = within(0, 11); break;
      case 'h': fields_.hour_of_half = within(1, 12) == 12 ? 0 : *number; break;
      case 'm': fields_.minute = within(0, 59); break;
      case 's': fields_.second = within(0, 59); break;
      case 'S':
        fields_.micros = within(0, 999) * micros_per_second / powers_of_ten<int64_t>[is_strict_ ? 3 : part.count];
        break;
      default: fields_.month = within(1, 12);
    }
    return true;
  }

  bool take(std::string_view expected) {
    if (!text_.starts_with(expected)) return false;
    text_.remove_prefix(expected.size());
    return true;
  }

  Number take_digits(size_t least, size_t most) {
    int64_t value = 0;
    size_t count = 0;
    for (; count < std::min(most, text_.size()) && is_ascii_digit(text_[count]); ++count)
      value = std::min<int64_t>(value * 10 + (text_[count] - '0'), INT32_MAX);
    text_.remove_prefix(count);
    return count >= least ? Number(value) : std::nullopt;
  }

  // In full or by its first three letters, whatever the pattern has.
  Number take_name(std::span<const std::string_view> names, int64_t first) {
    for (size_t i = 0; i < names.size(); ++i) {
      for (const std::string_view name : {names[i], names[i].substr(0, 3)}) {
        if (!equals_ignoring_ascii_case(text_.substr(0, name.size()), name)) continue;
        text_.remove_prefix(name.size());
        return first + static_cast<int64_t>(i);
      }
    }
    return std::nullopt;
  }

  // The styles 1 to 3 are +01, +0100 and +01:00.
  Number take_offset(size_t style, size_t least_digits = 2) {
    const bool is_negative = take("-");
    const Number hours = is_negative || take("+") ? take_digits(least_digits, 2) : std::nullopt;
    const Number minutes = style == 1 ? 0 : style == 2 || take(":") ? take_digits(2, 2) : std::nullopt;
    if (!hours || !minutes || *hours > 23 || *minutes > 59) return std::nullopt;
    return (is_negative ? -60 : 60) * (*hours * 60 + *minutes);
  }

  Number take_zone() {
    if (take("UTC")) return 0;
    if (take("GMT")) return text_.starts_with('+') || text_.starts_with('-') ? take_offset(3, 1) : 0;
    const std::string_view name(text_.begin(), std::ranges::find_if_not(text_, is_ascii_letter));
    if (name.size() > 1) throw unsupported(fmt::format("reading the zone '{}' with a datetime pattern", name));
    return take_offset(2);
  }

  std::string_view text_;
  bool is_strict_;
  Fields fields_;
};

// What is too large carries over.
Number days_of(const Fields& fields) {
  const int64_t months = fields.year * 12 + (fields.day_of_year ? 0 : fields.month.value_or(1) - 1);
  const std::optional<int32_t> first = checked_days(floor_div(months, 12), floor_mod(months, 12) + 1, 1);
  return first ? Number(*first + fields.day_of_year.value_or(fields.day.value_or(1)) - 1) : std::nullopt;
}

int64_t hour_of(const Fields& fields) {
  return fields.hour.value_or(fields.half.value_or(0) * 12 + fields.hour_of_half.value_or(0));
}

bool is_consistent(const Fields& fields, int64_t days) {
  const CivilDate date = civil_from_days(days);
  const int64_t hour = hour_of(fields);
  const auto agrees = [](const Number& given, int64_t found) { return given.value_or(found) == found; };
  return fields.is_in_range && date.year == fields.year && agrees(fields.month, date.month) &&
         agrees(fields.day, date.day) && agrees(fields.weekday, weekday_of(days)) && agrees(fields.half, hour / 12) &&
         agrees(fields.hour_of_half, hour % 12);
}

Number local_time_of(const Fields& fields, bool is_strict) {
  const Number days = days_of(fields);
  if (!days || (is_strict && !is_consistent(fields, *days))) return std::nullopt;
  const int64_t seconds = (hour_of(fields) * 60 + fields.minute) * 60 + fields.second;
  return checked_micros(*days, seconds * micros_per_second + fields.micros);
}

// Of the two times that a clock shows an hour, Java's old calendar takes the second.
Number instant_of(int64_t local, const TimeZone& zone, bool is_strict) {
  const int64_t first = zone.to_utc(local);
  if (zone.to_local(first) != local) return is_strict ? std::nullopt : Number(first);
  const int64_t second = zone.to_utc(local + micros_per_day) - micros_per_day;
  return zone.to_local(second) == local ? second : first;
}

int64_t eighty_years_ago() {
  using namespace std::chrono;
  return floor<microseconds>(system_clock::now().time_since_epoch() - years(80)).count();
}

}  // namespace

LegacyTimeParser::LegacyTimeParser(std::string_view pattern, Use use)
    : parts_(split_legacy_pattern(pattern)), use_(use), century_start_(eighty_years_ago()) {
  const auto has = [&](char letter) { return std::ranges::count(parts_, letter, &PatternPart::letter) > 0; };
  for (const auto& [letter, count, text, reserved] : parts_) {
    const bool chooses_day = std::string_view("GYwWFu").find(letter) != std::string_view::npos ||
                             (letter == 'E' && !has('d')) || (letter == 'D' && (has('d') || has('M')));
    const bool differs_in_files =
        (letter == 'Z' && count == 2) || (letter == 'S' && count > 9) || (letter == 'H' && (has('h') || has('K')));
    if (chooses_day || (use == Use::File && differs_in_files))
      throw unsupported(
          fmt::format("'{}' in the legacy pattern '{}' for parsing", std::string(count, letter), pattern));
  }
}

std::optional<int64_t> LegacyTimeParser::instant(std::string_view text, const TimeZone& zone) const {
  const bool is_strict = use_ == Use::Function;
  std::optional<Fields> fields = Reader(text, is_strict).read(parts_);
  if (!fields) return std::nullopt;
  if (fields->has_short_year) {
    const int32_t first_year = civil_from_days(day_of_micros(century_start_)).year;
    fields->year = first_year + floor_mod(fields->year - first_year, 100);
    if (is_strict && local_time_of(*fields, false) < century_start_) fields->year += 100;
  }
  const Number local = local_time_of(*fields, is_strict);
  if (!local || *local > INT64_MAX - 2 * micros_per_day) return std::nullopt;
  return fields->offset ? *local - *fields->offset * micros_per_second : instant_of(*local, zone, is_strict);
}

}  // namespace firesteel::runtime::spark
