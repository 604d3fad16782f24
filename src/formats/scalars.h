#pragma once

// Single values as CSV and JSON both read and write them.

#include <optional>
#include <string>

#include "common/column.h"
#include "formats/options.h"
#include "plan/settings.h"
#include "runtime/decimal/decimal_text.h"
#include "runtime/spark/time_pattern.h"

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
  bool has_date_pattern() const { return dates_.has_value(); }

 private:
  runtime::TimeZone zone_;
  std::optional<runtime::spark::TimeParser> dates_;
  std::optional<runtime::spark::TimeParser> timestamps_;
  std::optional<runtime::spark::TimeParser> local_timestamps_;
  bool dates_are_timestamps_;
};

class ScalarPrinter {
 public:
  ScalarPrinter(Options& options, const plan::Settings& settings);

  // For a value that is not null, binary or nested.
  void append(runtime::TextBuilder& out, const DataType& type, const ColumnView& column, size_t row) const;

 private:
  std::string zone_name_;
  runtime::TimeZone zone_;
  runtime::spark::TimeFormatter dates_;
  runtime::spark::TimeFormatter timestamps_;
  runtime::spark::TimeFormatter local_timestamps_;
};

}  // namespace firesteel::formats
