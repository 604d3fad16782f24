#include "runtime/spark/time_text.h"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <string>
#include <utility>

#include "common/error.h"
#include "runtime/number/integer_text.h"
#include "runtime/spark/number_text.h"
#include "runtime/text/ascii.h"

namespace firesteel::runtime::spark {
namespace {

// Java's ZoneId.SHORT_IDS.
constexpr std::pair<std::string_view, std::string_view> short_zone_names[] = {{"ACT", "Australia/Darwin"},
                                                                              {"AET", "Australia/Sydney"},
                                                                              {"AGT", "America/Argentina/Buenos_Aires"},
                                                                              {"ART", "Africa/Cairo"},
                                                                              {"AST", "America/Anchorage"},
                                                                              {"BET", "America/Sao_Paulo"},
                                                                              {"BST", "Asia/Dhaka"},
                                                                              {"CAT", "Africa/Harare"},
                                                                              {"CNT", "America/St_Johns"},
                                                                              {"CST", "America/Chicago"},
                                                                              {"CTT", "Asia/Shanghai"},
                                                                              {"EAT", "Africa/Addis_Ababa"},
                                                                              {"ECT", "Europe/Paris"},
                                                                              {"EST", "-05:00"},
                                                                              {"HST", "-10:00"},
                                                                              {"IET", "America/Indiana/Indianapolis"},
                                                                              {"IST", "Asia/Kolkata"},
                                                                              {"JST", "Asia/Tokyo"},
                                                                              {"MIT", "Pacific/Apia"},
                                                                              {"MST", "-07:00"},
                                                                              {"NET", "Asia/Yerevan"},
                                                                              {"NST", "Pacific/Auckland"},
                                                                              {"PLT", "Asia/Karachi"},
                                                                              {"PNT", "America/Phoenix"},
                                                                              {"PRT", "America/Puerto_Rico"},
                                                                              {"PST", "America/Los_Angeles"},
                                                                              {"SST", "Pacific/Guadalcanal"},
                                                                              {"VST", "Asia/Ho_Chi_Minh"}};

bool take(std::string_view& text, char expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

// A whole run of digits, which must be from `fewest` to `most` long.
bool take_number(std::string_view& text, size_t fewest, size_t most, int32_t& number) {
  size_t size = 0;
  for (number = 0; size < text.size() && is_ascii_digit(text[size]); ++size) {
    if (size == most) return false;
    number = number * 10 + (text[size] - '0');
  }
  text.remove_prefix(size);
  return size >= fewest;
}

// "+1", "-0130", "+1:30", "+01:30:15"
std::optional<TimeZone> offset_zone(std::string_view text) {
  const bool negative = take(text, '-');
  if (!negative && !take(text, '+')) return std::nullopt;
  int32_t hours = 0;
  int32_t minutes = 0;
  int32_t seconds = 0;
  if (text.find(':') != std::string_view::npos) {
    if (!take_number(text, 1, 2, hours) || !take(text, ':')) return std::nullopt;
    if (!take_number(text, text.size() == 1 ? 1 : 2, 2, minutes)) return std::nullopt;
    if (take(text, ':') && !take_number(text, 2, 2, seconds)) return std::nullopt;
  } else {
    const size_t size = text.size();
    if (size == 3 || size == 5 || !take_number(text, 1, 6, hours)) return std::nullopt;
    if (size == 6) seconds = std::exchange(hours, hours / 100) % 100;
    if (size >= 4) minutes = std::exchange(hours, hours / 100) % 100;
  }
  const int32_t offset = hours * 3600 + minutes * 60 + seconds;
  if (!text.empty() || minutes > 59 || seconds > 59 || offset > 18 * 3600) return std::nullopt;
  return TimeZone::fixed(negative ? -offset : offset);
}

// Reads a year, and a month and a day if they follow. Whatever comes after must follow the day.
std::optional<int32_t> take_date(std::string_view& text, size_t most_year_digits) {
  const bool negative = take(text, '-');
  if (!negative) take(text, '+');
  CivilDate date{0, 1, 1};
  if (!take_number(text, 4, most_year_digits, date.year)) return std::nullopt;
  for (int32_t* part : {&date.month, &date.day}) {
    if (!text.empty() && !(take(text, '-') && take_number(text, 1, 2, *part))) return std::nullopt;
  }
  if (!text.empty() && text[0] != ' ' && text[0] != 'T') return std::nullopt;
  return checked_days(negative ? -date.year : date.year, date.month, date.day);
}

// Reads hours, and minutes, seconds and a fraction if they follow. Whatever comes after must follow the seconds.
std::optional<int64_t> take_time(std::string_view& text) {
  TimeOfDay time{};
  if (!take_number(text, 1, 2, time.hour)) return std::nullopt;
  for (int32_t* part : {&time.minute, &time.second}) {
    if (!text.empty() && !(take(text, ':') && take_number(text, 1, 2, *part))) return std::nullopt;
  }
  if (take(text, '.')) {
    for (int32_t weight = 100'000; !text.empty() && is_ascii_digit(text[0]); weight /= 10, text.remove_prefix(1)) {
      time.microsecond += weight * (text[0] - '0');
    }
  }
  if (time.hour > 23 || time.minute > 59 || time.second > 59) return std::nullopt;
  return micros_since_midnight(time);
}

struct WrittenTimestamp {
  std::optional<int32_t> days;
  int64_t micros_in_day = 0;
  std::optional<TimeZone> zone;
};

std::optional<WrittenTimestamp> split_timestamp(std::string_view text) {
  WrittenTimestamp written;
  const bool marked_as_time = take(text, 'T');
  if (marked_as_time && trim_controls(text).data() != text.data()) return std::nullopt;
  text = trim_controls(text);
  if (!marked_as_time && text.substr(0, 3).find(':') == std::string_view::npos) {
    written.days = take_date(text, 6);
    if (!written.days) return std::nullopt;
    if (text.empty()) return written;
    text.remove_prefix(1);
  }
  const std::optional<int64_t> time = take_time(text);
  if (!time) return std::nullopt;
  written.micros_in_day = *time;
  if (text.empty()) return written;
  written.zone = find_zone(java_trim(text));
  return written.zone ? std::optional(written) : std::nullopt;
}

void append_fraction(TextBuilder& out, uint64_t micros) {
  if (micros == 0) return;
  size_t digits = 6;
  for (; micros % 10 == 0; micros /= 10) --digits;
  out.append('.');
  append_zero_padded(out, micros, digits);
}

}  // namespace

std::optional<TimeZone> find_zone(std::string_view name) {
  if (name == "Z" || name == "UTC" || name == "GMT" || name == "UT") return TimeZone();
  for (const std::string_view prefix : {"", "UTC", "GMT", "UT"}) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view offset = name.substr(prefix.size());
    if (offset.starts_with('+') || offset.starts_with('-')) return offset_zone(offset);
  }
  for (const auto& [abbreviation, full] : short_zone_names) {
    if (name == abbreviation) return find_zone(full);
  }
  return TimeZone::named(name);
}

TimeZone zone_named(std::string_view name) {
  if (std::optional<TimeZone> zone = find_zone(name)) return *zone;
  throw Error(ErrorKind::DateTime, "INVALID_TIMEZONE",
              fmt::format("The timezone: {} is invalid. The timezone must be either a region-based zone ID or a zone "
                          "offset.",
                          name));
}

std::optional<int32_t> checked_days(int64_t year, int64_t month, int64_t day) {
  constexpr uint64_t beyond_any_date = 6'000'000;
  if (magnitude(year) > beyond_any_date || !is_valid_date(year, month, day)) return std::nullopt;
  const int64_t days =
      days_from_civil({static_cast<int32_t>(year), static_cast<int32_t>(month), static_cast<int32_t>(day)});
  return std::in_range<int32_t>(days) ? std::optional(static_cast<int32_t>(days)) : std::nullopt;
}

std::optional<int64_t> checked_micros(int64_t days, int64_t micros_in_day) {
  const Int128 micros = Int128{days} * micros_per_day + micros_in_day;
  return micros < INT64_MIN || micros > INT64_MAX ? std::nullopt : std::optional(static_cast<int64_t>(micros));
}

std::optional<int32_t> read_date(std::string_view text) {
  text = trim_controls(text);
  return take_date(text, 7);
}

std::optional<int64_t> read_timestamp(std::string_view text, const TimeZone& zone) {
  const std::optional<WrittenTimestamp> written = split_timestamp(text);
  if (!written) return std::nullopt;
  const TimeZone& chosen = written->zone ? *written->zone : zone;
  const int64_t days =
      written->days ? *written->days : day_of_micros(chosen.to_local(std::time(nullptr) * micros_per_second));
  const std::optional<int64_t> local = checked_micros(days, written->micros_in_day);
  return local ? std::optional(chosen.to_utc(*local)) : std::nullopt;
}

std::optional<int64_t> read_local_timestamp(std::string_view text) {
  const std::optional<WrittenTimestamp> written = split_timestamp(text);
  return written && written->days ? checked_micros(*written->days, written->micros_in_day) : std::nullopt;
}

void append_date(TextBuilder& out, int64_t days) {
  const CivilDate date = civil_from_days(days);
  if (date.year < 0 || date.year > 9999) out.append(date.year < 0 ? '-' : '+');
  append_zero_padded(out, magnitude(date.year), 4);
  for (const int32_t part : {date.month, date.day}) {
    out.append('-');
    append_two_digits(out, part);
  }
}

void append_local_timestamp(TextBuilder& out, int64_t micros) {
  append_date(out, day_of_micros(micros));
  const TimeOfDay time = time_of_day(micros);
  char separator = ' ';
  for (const int32_t part : {time.hour, time.minute, time.second}) {
    out.append(std::exchange(separator, ':'));
    append_two_digits(out, part);
  }
  append_fraction(out, time.microsecond);
}

int64_t unit_size(IntervalUnit unit) {
  static constexpr std::array<int64_t, 6> sizes = {
      12, 1, micros_per_day, micros_per_hour, micros_per_minute, micros_per_second};
  return sizes[static_cast<size_t>(unit)];
}

void append_interval(TextBuilder& out, int64_t amount, IntervalUnit first, IntervalUnit last) {
  static constexpr std::array<std::string_view, 6> names = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
  static constexpr std::string_view separator_before = " -  ::";
  out.append(amount < 0 ? "INTERVAL '-" : "INTERVAL '");
  uint64_t rest = magnitude(amount);
  for (auto index = static_cast<size_t>(first); index <= static_cast<size_t>(last); ++index) {
    const auto unit = static_cast<IntervalUnit>(index);
    if (unit != first) out.append(separator_before[index]);
    append_zero_padded(out, rest / unit_size(unit), unit >= IntervalUnit::Hour ? 2 : 1);
    rest %= unit_size(unit);
  }
  if (last == IntervalUnit::Second) append_fraction(out, rest);
  out.append("' ");
  out.append(names[static_cast<size_t>(first)]);
  if (first == last) return;
  out.append(" TO ");
  out.append(names[static_cast<size_t>(last)]);
}

}  // namespace firesteel::runtime::spark
