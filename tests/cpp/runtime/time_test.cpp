#include <gtest/gtest.h>

#include <chrono>

#include "runtime/time/civil.h"
#include "runtime/time/time_zone.h"

namespace firesteel::runtime {
namespace {

TEST(Civil, AgreesWithTheStandardLibrary) {
  for (int64_t days = -5'000'000; days < 5'000'000; days += std::abs(days) < 2000 ? 1 : 367) {
    const std::chrono::sys_days point{std::chrono::days(days)};
    const std::chrono::year_month_day expected(point);
    const CivilDate date = civil_from_days(days);
    ASSERT_EQ(std::chrono::year(date.year) / date.month / date.day, expected);
    ASSERT_EQ(days_from_civil(date), days);
    ASSERT_EQ(weekday_of(days) + 1U, std::chrono::weekday(point).iso_encoding());
    ASSERT_EQ(days_in_month(date.year, date.month),
              unsigned{(expected.year() / expected.month() / std::chrono::last).day()});
  }
  for (const int64_t days : {INT32_MIN, INT32_MAX}) EXPECT_EQ(days_from_civil(civil_from_days(days)), days);
}

TEST(Civil, IsoWeeksCrossTheNewYear) {
  EXPECT_EQ(iso_week_of(days_from_civil({2021, 1, 3})).week, 53);
  EXPECT_EQ(iso_week_of(days_from_civil({2024, 12, 30})).year, 2025);
}

TEST(TimeZone, KnowsWhereTheClockJumps) {
  const TimeZone berlin = *TimeZone::named("Europe/Berlin");
  const auto half_past_two = [](CivilDate date) { return days_from_civil(date) * seconds_per_day + 9000; };
  const LocalOffsets skipped = berlin.offsets_at_local(half_past_two({2024, 3, 31}));
  const LocalOffsets repeated = berlin.offsets_at_local(half_past_two({2024, 10, 27}));
  EXPECT_EQ(std::pair(skipped.before, skipped.after), std::pair(3600, 7200));
  EXPECT_EQ(std::pair(repeated.before, repeated.after), std::pair(7200, 3600));
  EXPECT_EQ(berlin.to_local(-1), micros_per_hour - 1);
  EXPECT_EQ(TimeZone::named("Etc/GMT-3")->offset_at(0), 3 * 3600);
}

TEST(TimeZone, TakesOnlyNames) {
  for (const char* name : {"", "Mars/Olympus", "localtime", "/usr/share/zoneinfo/UTC", "Europe/../UTC"}) {
    EXPECT_FALSE(TimeZone::named(name)) << name;
  }
}

}  // namespace
}  // namespace firesteel::runtime
