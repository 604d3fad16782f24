#pragma once

// Intervals as Spark's literals and casts read them, and the calendar interval.

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/column.h"
#include "runtime/text/text_builder.h"

namespace firesteel::runtime::spark {

// A value of TypeId::CalendarInterval. Columns and Values hold its bits as one Int128.
struct CalendarInterval {
  int32_t months;
  int32_t days;
  int64_t micros;

  static CalendarInterval of(Int128 bits) { return std::bit_cast<CalendarInterval>(bits); }
  Int128 bits() const { return std::bit_cast<Int128>(*this); }
  // Nothing where a part is too large.
  static std::optional<CalendarInterval> checked(Int128 months, Int128 days, Int128 micros);
};

// "1 years 2 days -3.5 seconds"
void append_calendar_interval(TextBuilder& out, CalendarInterval interval);

struct IntervalTerms {
  CalendarInterval sum;
  IntervalUnit first;  // the largest and the smallest unit named
  IntervalUnit last;
};

// From "microsecond" to "years".
bool is_term_unit(std::string_view word);
// "1 day -2.5 seconds", perhaps after the word "interval".
std::optional<IntervalTerms> read_interval_terms(std::string_view text);

// "1 02:03:04.5" for DAY TO SECOND, times `sign`, in months or microseconds.
std::optional<int64_t> read_interval_fields(std::string_view text, const DataType& type, int sign = 1);
// The same, or a whole literal such as "INTERVAL '1' DAY".
std::optional<int64_t> read_interval(std::string_view text, const DataType& type);

}  // namespace firesteel::runtime::spark
