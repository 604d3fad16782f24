#pragma once

// The proleptic Gregorian calendar. Days are counted from 1970-01-01, and any that fit 32 bits are in range.

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/number/floor_division.h"

namespace firesteel::runtime {

inline constexpr int64_t micros_per_second = 1'000'000;
inline constexpr int64_t micros_per_minute = 60 * micros_per_second;
inline constexpr int64_t micros_per_hour = 60 * micros_per_minute;
inline constexpr int64_t micros_per_day = 24 * micros_per_hour;
inline constexpr int64_t seconds_per_day = 86'400;

// The first three letters of each name are its abbreviation.
inline constexpr std::array<std::string_view, 12> month_names = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> weekday_names = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                                  "Friday", "Saturday", "Sunday"};

struct CivilDate {
  int32_t year;
  int32_t month;  // from 1
  int32_t day;    // from 1
};

struct TimeOfDay {
  int32_t hour;
  int32_t minute;
  int32_t second;
  int32_t microsecond;
};

constexpr bool is_leap_year(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

constexpr int32_t days_in_month(int64_t year, int64_t month) {
  if (month == 2) return is_leap_year(year) ? 29 : 28;
  return 30 + static_cast<int32_t>((month + month / 8) & 1);
}

constexpr bool is_valid_date(int64_t year, int64_t month, int64_t day) {
  return month >= 1 && month <= 12 && day >= 1 && day <= days_in_month(year, month);
}

// Both conversions count years from March, which puts the leap day last, and from long ago, so that all is unsigned.
namespace civil_origin {
inline constexpr int64_t cycles = 6'000'000;  // of 400 years
inline constexpr int64_t days_per_cycle = 146'097;
inline constexpr int64_t years = cycles * 400;
inline constexpr int64_t days = cycles * days_per_cycle + 719'468;
}  // namespace civil_origin

constexpr int64_t days_from_civil(CivilDate date) {
  const bool early = date.month <= 2;
  const uint64_t year = date.year + civil_origin::years - (early ? 1 : 0);
  const uint32_t month = early ? date.month + 9 : date.month - 3;
  const uint64_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
  return static_cast<int64_t>(days) + date.day - 1 - civil_origin::days;
}

constexpr CivilDate civil_from_days(int64_t days) {
  const uint64_t quarter_days = (days + civil_origin::days) * 4 + 3;
  const uint64_t century = quarter_days / civil_origin::days_per_cycle;
  const auto in_century = static_cast<uint32_t>(quarter_days % civil_origin::days_per_cycle) | 3;
  const uint32_t in_year = in_century % 1461 / 4;
  const uint32_t month = (5 * in_year + 2) / 153;
  const bool early = month >= 10;
  return {.year = static_cast<int32_t>(century * 100 + in_century / 1461 + (early ? 1 : 0) - civil_origin::years),
          .month = static_cast<int32_t>(early ? month - 9 : month + 3),
          .day = static_cast<int32_t>(in_year - (153 * month + 2) / 5 + 1)};
}

// 0 is Monday.
constexpr int32_t weekday_of(int64_t days) { return static_cast<int32_t>(floor_mod(days + 3, 7)); }

// From 1.
constexpr int32_t day_of_year(CivilDate date) {
  return static_cast<int32_t>(days_from_civil(date) - days_from_civil({date.year, 1, 1})) + 1;
}

struct IsoWeek {
  int32_t year;
  int32_t week;  // from 1
};

constexpr IsoWeek iso_week_of(int64_t days) {
  const CivilDate thursday = civil_from_days(days - weekday_of(days) + 3);
  return {thursday.year, (day_of_year(thursday) + 6) / 7};
}

// Of a time in microseconds since 1970-01-01 00:00.
constexpr int64_t day_of_micros(int64_t micros) { return floor_div(micros, micros_per_day); }

constexpr TimeOfDay time_of_day(int64_t micros) {
  const auto in_day = static_cast<uint64_t>(floor_mod(micros, micros_per_day));
  const auto seconds = static_cast<int32_t>(in_day / micros_per_second);
  return {seconds / 3600, seconds / 60 % 60, seconds % 60, static_cast<int32_t>(in_day % micros_per_second)};
}

constexpr int64_t micros_since_midnight(TimeOfDay time) {
  return (int64_t{time.hour} * 3600 + time.minute * 60 + time.second) * micros_per_second + time.microsecond;
}

}  // namespace firesteel::runtime
