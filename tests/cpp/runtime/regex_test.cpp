#include "runtime/regex/regex.h"

#include <gtest/gtest.h>

namespace firesteel::runtime {
namespace {

Regex compiled(std::string_view pattern, RegexOptions options = {}) {
  return std::get<Regex>(Regex::compile(pattern, options));
}

TEST(Regex, GivesEveryGroup) {
  ASSERT_EQ(compiled("(a)(b)(c)").search("abc").status, MatchStatus::Found);
  const Regex regex = compiled("(?<word>é+)(x)?(y)?");
  const RegexMatch found = regex.search("caféé!");
  ASSERT_EQ(found.status, MatchStatus::Found);
  EXPECT_EQ(found.groups[regex.group_named("word")].in("caféé!"), "éé");
  EXPECT_FALSE(found.groups[3].matched());
  EXPECT_EQ(regex.group_named("other"), -1);
}

TEST(Regex, AnchorsAndAdvances) {
  EXPECT_EQ(compiled("b", {.anchor_start = true}).search("ab").status, MatchStatus::NotFound);
  EXPECT_EQ(compiled("a|ab", {.anchor_start = true, .anchor_end = true}).search("ab").status, MatchStatus::Found);
  EXPECT_EQ(compiled("x*").search("éx", 0, true).groups[0].begin, 2U);
  EXPECT_EQ(compiled("").search({}).status, MatchStatus::Found);
}

TEST(Regex, GivesUpRatherThanHang) {
  EXPECT_EQ(compiled(R"((a+)+\d$)").search(std::string(60, 'a') + "1!").status, MatchStatus::GaveUp);
}

TEST(Regex, BacktracksThroughLongSubjects) {
  EXPECT_EQ(compiled("^(?:(a)|b)*$").search(std::string(500'000, 'a')).status, MatchStatus::Found);
}

TEST(Regex, ReportsBadPatterns) { EXPECT_TRUE(std::holds_alternative<std::string>(Regex::compile("(a"))); }

}  // namespace
}  // namespace firesteel::runtime
