#pragma once

// Single values as CSV and JSON both read and write them.

#include <algorithm>
#include <optional>
#include <string>

#include "common/column.h"
#include "formats/options.h"
#include "plan/settings.h"
#include "runtime/decimal/decimal_text.h"
#include "runtime/spark/legacy_time_pattern.h"
#include "runtime/text/ascii.h"
#include "runtime/time/civil.h"

namespace firesteel::formats {

// False, with the row left unset, if there is no value or it does not fit.
template <class Cell, class T>
bool store(const std::optional<T>& value, ColumnWriter& column, size_t row) {
  if (!value) return false;
  const auto cell = static_cast<Cell>(*value);
  if constexpr (std::is_integral_v<Cell>) {
    if (cell != *value) return false;
  }
  column.cells<Cell>()[row] = cell;
  return true;
}

inline bool are_digits(std::string_view text) {
  const auto is_word_of_digits = []<class Word>(const char* at, Word ones) {
    const auto word = runtime::load_unaligned<Word>(at);
    return (((word + ones * 0x46) | (word - ones * 0x30)) & ones * 0x80) == 0;
  };
  if (text.size() < 4) return std::ranges::all_of(text, runtime::is_ascii_digit);
  const char* end = text.data() + text.size();
  if (text.size() <= 8) return is_word_of_digits(text.data(), 0x01010101U) && is_word_of_digits(end - 4, 0x01010101U);
  constexpr uint64_t ones = 0x0101010101010101;
  for (; text.size() > 8; text.remove_prefix(8)) {
    if (!is_word_of_digits(text.data(), ones)) return false;
  }
  return is_word_of_digits(end - 8, ones);
}

// Of exactly the form 2024-01-31.
inline std::optional<runtime::CivilDate> read_iso_date(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const char digits[] = {text[0], text[1], text[2], text[3], text[5], text[6], text[8], text[9]};
  if (!are_digits({digits, sizeof digits})) return std::nullopt;
  const auto two = [&](size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  const runtime::CivilDate date{two(0) * 100 + two(2), two(5), two(8)};
  return runtime::is_valid_date(date.year, date.month, date.day) ? std::optional(date) : std::nullopt;
}

// As Java's Long.parseLong and BigDecimal, which take no spaces.
std::optional<int64_t> read_java_long(std::string_view text);
std::optional<runtime::ParsedDecimal> read_java_decimal(std::string_view text);
// Passes over commas.
std::optional<runtime::ParsedDecimal> read_grouped_decimal(std::string_view text);
// Rounds half up.
bool store_decimal(std::string_view text, const DataType& type, ColumnWriter& column, size_t row);
// Of the narrowest type that holds the number as it was written, if there is one.
std::optional<DataType> decimal_type_of(const runtime::ParsedDecimal& number);
// Of two numeric types, as inference widens them.
DataType wider_number(const DataType& a, const DataType& b);

class TimeReader {
 public:
  TimeReader(Options& options, const plan::Settings& settings);

  std::optional<int32_t> date(std::string_view text) const;
  std::optional<int64_t> timestamp(std::string_view text) const;
  std::optional<int64_t> local_timestamp(std::string_view text) const;

  // Inference is stricter than reading.
  bool looks_like_date(std::string_view text) const;
  bool looks_like_timestamp(std::string_view text) const;
  bool dates_are_timestamps() const { return dates_are_timestamps_; }
  bool has_date_pattern() const { return dates_ || legacy_dates_; }

 private:
  runtime::TimeZone zone_;
  std::optional<runtime::spark::TimeParser> dates_;
  std::optional<runtime::spark::TimeParser> timestamps_;
  std::optional<runtime::spark::TimeParser> local_timestamps_;
  // In the place of the first two, under the legacy policy.
  std::optional<runtime::spark::LegacyTimeParser> legacy_dates_;
  std::optional<runtime::spark::LegacyTimeParser> legacy_timestamps_;
  bool dates_are_timestamps_ = false;
};

class ScalarPrinter {
 public:
  ScalarPrinter(Options& options, const plan::Settings& settings);

  // For a value that is not null, binary or nested.
  void append(runtime::TextBuilder& out, const DataType& type, const ColumnView& column, size_t row) const;

 private:
  std::string zone_name_;
  runtime::TimeZone zone_;
  std::optional<runtime::spark::TimeFormatter> dates_;  // unless it is the default
  runtime::spark::TimeFormatter timestamps_;
  runtime::spark::TimeFormatter local_timestamps_;
};

}  // namespace firesteel::formats
