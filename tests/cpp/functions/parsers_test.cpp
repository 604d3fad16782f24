// Random text must give a result or one of Spark's errors. Under the sanitizers this also finds stray reads.

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "common/error.h"
#include "runtime/spark/java_pattern.h"
#include "runtime/spark/json_path.h"
#include "runtime/spark/number_format.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/time_pattern.h"
#include "runtime/spark/time_text.h"
#include "runtime/spark/uri.h"

namespace firesteel::runtime::spark {
namespace {

// How many of the random texts `accepts`. Each has a block of its own, with no terminator to read by mistake.
int count_accepted(const std::vector<std::string_view>& pieces, bool (*accepts)(std::string_view)) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  int accepted = 0;
  for (int round = 0; round < 10'000; ++round) {
    std::string text;
    for (size_t left = random() % 8; left > 0; --left) text += pieces[random() % pieces.size()];
    const std::vector<char> block(text.begin(), text.end());
    try {
      accepted += accepts({block.data(), block.size()}) ? 1 : 0;
    } catch (const Error& error) {
      EXPECT_NE(error.kind(), ErrorKind::Internal) << text;
    }
  }
  return accepted;
}

TEST(Parsers, RegularExpressions) {
  const auto translates = [](std::string_view text) { return translate_java_pattern(text).has_value(); };
  EXPECT_GT(count_accepted({"a",  "é",  "(",   ")",   "(?",   "<",   ">", "i", "x", "#", "[",   "]",   "^", "-",
                            "&&", "\\", "\\p", "\\u", "d83d", "\\x", "{", "}", "1", ",", "\\Q", "\\E", "k", "*"},
                           translates),
            1000);
}

TEST(Parsers, TimePatterns) {
  const auto reads_what_it_wrote = [](std::string_view pattern) {
    Arena arena;
    TextBuilder text(arena);
    TimeFormatter(pattern).append(text, -1'234'567'890'123'456, TimeZone::fixed(-3723), "UTC");
    return TimeParser(pattern).parse(text.view()).has_value();
  };
  EXPECT_GT(count_accepted({"y",   "yyyy", "M", "MMM", "d",  "D", "H", "h", "a", "m", "s",
                            "SSS", "X",    "x", "Z",   "VV", "[", "]", "'", "-", " ", "é"},
                           reads_what_it_wrote),
            1000);
}

TEST(Parsers, TimesAndNumbers) {
  const auto is_any = [](std::string_view text) {
    return read_timestamp(text, {}).has_value() + read_date(text).has_value() + read_double(text).has_value() +
               read_decimal(text).has_value() + read_integer(text, true).has_value() >
           0;
  };
  EXPECT_GT(count_accepted(
                {"2024-02-29", "1", "99999999999", "-", "+", ":", ".", " ", "T", "Z", "UTC", "e", "0x", "p", "f", "٣"},
                is_any),
            100);
}

TEST(Parsers, NumberFormats) {
  const auto reads_what_it_wrote = [](std::string_view text) {
    const NumberFormat format(text);
    return format.read(format.print(-15, 1)).has_value();
  };
  EXPECT_GT(count_accepted({"9", "99", "0", ",", ".", "S", "MI", "PR", "$"}, reads_what_it_wrote), 20);
}

TEST(Parsers, JsonPaths) {
  const auto finds = [](std::string_view path) {
    Arena arena;
    return JsonPath(path).find(R"({"a": [{"a": [1, [2]]}, null]})", arena).has_value();
  };
  EXPECT_GT(count_accepted({"$", "$.a", ".a", "[*]", "[0]", "[", "]", "'", "."}, finds), 100);
}

TEST(Parsers, Uris) {
  const auto parses = [](std::string_view text) { return parse_uri(text).has_value(); };
  EXPECT_GT(count_accepted({"http", ":", "/", "//", "a", ".", "1", "@", "[", "]", "?", "#", "%", "é", "-"}, parses),
            1000);
}

}  // namespace
}  // namespace firesteel::runtime::spark
