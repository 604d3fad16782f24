#pragma once

// Spark's datetime patterns, such as "yyyy-MM-dd HH:mm", which are those of Java's DateTimeFormatter in US English.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "runtime/text/text_builder.h"
#include "runtime/time/civil.h"
#include "runtime/time/time_zone.h"

namespace firesteel::runtime::spark {

struct PatternPart {
  char letter;  // 0 for literal text; '[' and ']' enclose what is optional
  size_t count;
  std::string text;
  size_t reserved_digits = 0;  // for the numbers of fixed width that follow at once

  bool is_number() const;
  size_t min_digits() const;
  size_t max_digits() const;
};

// `letter` is the one at fault, if any is.
Error bad_pattern(std::string_view pattern, char letter);
// Throws Spark's error for a bad pattern, and unsupported() for a letter that is not built.
std::vector<PatternPart> split_time_pattern(std::string_view pattern, bool for_parsing);

// An instant, and what the clock and the calendar of a zone show at it.
struct ShownTime {
  int64_t instant;
  int64_t local;
  CivilDate date;
  TimeOfDay time;
  std::string_view zone_name;
};

ShownTime shown_time(int64_t instant, const TimeZone& zone, std::string_view zone_name);
void append_pattern_part(TextBuilder& out, const PatternPart& part, const ShownTime& shown);

class TimeFormatter {
 public:
  explicit TimeFormatter(std::string_view pattern) : parts_(split_time_pattern(pattern, false)) {}

  void append(TextBuilder& out, int64_t instant, const TimeZone& zone, std::string_view zone_name) const;

 private:
  std::vector<PatternPart> parts_;
};

struct ParsedTime {
  int64_t local_micros;
  std::optional<TimeZone> zone;

  int64_t instant(const TimeZone& otherwise) const { return (zone ? *zone : otherwise).to_utc(local_micros); }
};

class TimeParser {
 public:
  explicit TimeParser(std::string_view pattern) : parts_(split_time_pattern(pattern, true)) {}

  // Nothing unless all of `text` fits the pattern and names a time that exists.
  std::optional<ParsedTime> parse(std::string_view text) const;

 private:
  std::vector<PatternPart> parts_;
};

}  // namespace firesteel::runtime::spark
