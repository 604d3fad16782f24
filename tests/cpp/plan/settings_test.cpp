#include "plan/settings.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace firesteel::plan {
namespace {

std::string condition_of_setting(const std::string& key, const std::string& value) {
  try {
    Settings().set(key, value);
  } catch (const Error& error) {
    return error.condition();
  }
  return "accepted";
}

TEST(Settings, ValuesAreReadAsSparkReadsThem) {
  Settings settings;
  EXPECT_EQ(settings.number("spark.sql.files.maxPartitionBytes"), 128 << 20);
  settings.set("spark.sql.files.maxPartitionBytes", "3GB");
  settings.set("spark.sql.ansi.enabled", " FALSE");
  settings.set("spark.sql.parquet.compression.codec", "ZSTD");
  EXPECT_EQ(settings.number("spark.sql.files.maxPartitionBytes"), int64_t{3} << 30);
  EXPECT_FALSE(settings.ansi());
  EXPECT_EQ(settings.get("spark.sql.ansi.enabled"), " FALSE");
  EXPECT_EQ(settings.text("spark.sql.parquet.compression.codec"), "zstd");
}

TEST(Settings, MalformedValuesAreRefused) {
  EXPECT_EQ(condition_of_setting("spark.sql.ansi.enabled", "yes"), "INVALID_CONF_VALUE.TYPE_MISMATCH");
  EXPECT_EQ(condition_of_setting("spark.sql.shuffle.partitions", "auto"), "INVALID_CONF_VALUE.TYPE_MISMATCH");
  EXPECT_EQ(condition_of_setting("spark.sql.shuffle.partitions", "0"), "INVALID_CONF_VALUE.REQUIREMENT");
  EXPECT_EQ(condition_of_setting("spark.sql.files.openCostInBytes", "99999999p"), "INVALID_CONF_VALUE.TYPE_MISMATCH");
  EXPECT_EQ(condition_of_setting("spark.firesteel.compile", "auto, always"),
            "INVALID_CONF_VALUE.OUT_OF_RANGE_OF_OPTIONS");
}

TEST(Settings, OnlyWhatWouldChangeAnswersIsRefused) {
  EXPECT_EQ(condition_of_setting("spark.executor.memory", "4g"), "accepted");
  EXPECT_EQ(condition_of_setting("spark.sql.legacy.javaCharsets", "false"), "accepted");
  EXPECT_EQ(condition_of_setting("spark.sql.legacy.javaCharsets", "true"), "FIRESTEEL_UNSUPPORTED");
  EXPECT_EQ(condition_of_setting("spark.sql.timestampType", "timestamp_ltz"), "accepted");
  EXPECT_EQ(condition_of_setting("spark.sql.timestampType", "timestamp_ntz"), "FIRESTEEL_UNSUPPORTED");
  EXPECT_EQ(condition_of_setting("spark.firesteel.compiled", "never"), "FIRESTEEL_UNSUPPORTED");
}

TEST(Settings, ParallelismFollowsTheMasterUnlessItIsSet) {
  Settings settings;
  settings.set("spark.master", "local");
  EXPECT_EQ(settings.default_parallelism(), 1);
  settings.set("spark.master", "local[7, 2]");
  EXPECT_EQ(settings.default_parallelism(), 7);
  settings.set("spark.default.parallelism", "3");
  EXPECT_EQ(settings.default_parallelism(), 3);
}

TEST(Settings, TheDriversJavaOptionsSetTheDefaultZone) {
  Settings settings;
  settings.set("spark.driver.extraJavaOptions", "-Xss4m -Duser.timezone=Asia/Tokyo -ea");
  EXPECT_EQ(settings.time_zone(), "Asia/Tokyo");
}

}  // namespace
}  // namespace firesteel::plan
