#pragma once

// Dates, timestamps, intervals and zones as Spark's casts read and write them.

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/data_type.h"
#include "runtime/text/text_builder.h"
#include "runtime/time/civil.h"
#include "runtime/time/time_zone.h"

namespace firesteel::runtime::spark {

// "Europe/Berlin", "+05:30", "UTC+1", "PST"
std::optional<TimeZone> find_zone(std::string_view name);
// Throws Spark's error for an unknown name.
TimeZone zone_named(std::string_view name);

// Nothing for a date that does not exist or is out of range.
std::optional<int32_t> checked_days(int64_t year, int64_t month, int64_t day);
std::optional<int64_t> checked_micros(int64_t days, int64_t micros_in_day);

std::optional<int32_t> read_date(std::string_view text);
// `zone` applies unless the text names its own.
std::optional<int64_t> read_timestamp(std::string_view text, const TimeZone& zone);
// Passes over a zone in the text.
std::optional<int64_t> read_local_timestamp(std::string_view text);

void append_date(TextBuilder& out, int64_t days);
// "2024-01-02 03:04:05.12"
void append_local_timestamp(TextBuilder& out, int64_t micros);
// "INTERVAL '1 02' DAY TO HOUR", of months or of microseconds.
void append_interval(TextBuilder& out, int64_t amount, IntervalUnit first, IntervalUnit last);

// In months for years and months, else in microseconds.
int64_t unit_size(IntervalUnit unit);

}  // namespace firesteel::runtime::spark
