#pragma once

// Datetime patterns under spark.sql.legacy.timeParserPolicy=LEGACY, which are those of Java's SimpleDateFormat in US
// English. A number may have any length, and text after the pattern's end is passed over.

#include "runtime/spark/time_pattern.h"

namespace firesteel::runtime::spark {

// Throws Spark's error for a bad pattern.
std::vector<PatternPart> split_legacy_pattern(std::string_view pattern);

class LegacyTimeFormatter {
 public:
  explicit LegacyTimeFormatter(std::string_view pattern) : parts_(split_legacy_pattern(pattern)) {}

  void append(TextBuilder& out, int64_t instant, const TimeZone& zone, std::string_view zone_name) const;

 private:
  std::vector<PatternPart> parts_;
};

class LegacyTimeParser {
 public:
  // Spark's functions are strict. Its readers of files carry a field that is too large over to the next, and take `S`
  // for a fraction rather than for milliseconds.
  enum class Use : uint8_t { Function, File };

  explicit LegacyTimeParser(std::string_view pattern, Use use = Use::Function);

  // `zone` holds unless the text has an offset.
  std::optional<int64_t> instant(std::string_view text, const TimeZone& zone) const;

 private:
  std::vector<PatternPart> parts_;
  Use use_;
  int64_t century_start_;  // of the hundred years that two digits can name
};

}  // namespace firesteel::runtime::spark
