#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "runtime/decimal/decimal_text.h"
#include "runtime/hash/digest.h"
#include "runtime/number/float_text.h"
#include "runtime/text/binary_text.h"

namespace firesteel::runtime {
namespace {

std::string written(auto write, auto... arguments) {
  Arena arena;
  TextBuilder out(arena);
  write(out, arguments...);
  return std::string(out.view());
}

std::string rescaled(std::string_view text, int scale, Rounding mode = Rounding::HalfUp) {
  const std::optional<Int128> value = rescale(*parse_decimal(text), scale, mode);
  return value ? written(append_plain_decimal, *value, scale) : "overflow";
}

TEST(FloatText, WritesTheShortestDigits) {
  EXPECT_EQ(written(append_positional, shortest_digits(0.1 + 0.2)), "0.30000000000000004");
  EXPECT_EQ(written(append_positional, shortest_digits(0.1F)), "0.1");
  EXPECT_EQ(written(append_positional, shortest_digits(1200.0)), "1200.0");
  EXPECT_EQ(written(append_positional, shortest_digits(0.0)), "0.0");
  EXPECT_EQ(shortest_digits(5e-324).exponent, -324);
  EXPECT_EQ(written(append_fixed, 2.675, 2), "2.67");
}

TEST(FloatText, ReadsOnlyWholeDecimalNumbers) {
  EXPECT_EQ(parse_double("+.5e1"), 5.0);
  EXPECT_EQ(parse_double("-1e400"), -HUGE_VAL);
  EXPECT_EQ(parse_double("0.001e-400"), 0.0);
  EXPECT_EQ(parse_double("5e-324"), 5e-324);
  EXPECT_EQ(parse_float("1e39"), HUGE_VALF);
  for (const char* text : {"", ".", "1e", "1 ", "inf", "+-1", "0x1"})
    EXPECT_EQ(parse_double(text), std::nullopt) << text;
}

TEST(WideInteger, CountsDigitsAroundEachPowerOfTen) {
  for (int digits = 1; digits <= max_digits<Int256>; ++digits) {
    EXPECT_EQ(count_digits(powers_of_ten<Int256>[digits] - 1), digits);
    EXPECT_EQ(count_digits(-powers_of_ten<Int256>[digits]), digits + 1);
  }
  EXPECT_EQ(count_digits(Int128{0}), 1);
}

// The table in the documentation of java.math.RoundingMode.
TEST(WideInteger, RoundsInEveryMode) {
  constexpr int64_t tenths[] = {55, 25, 16, 11, 10, -10, -11, -16, -25, -55};
  const std::pair<Rounding, std::array<int64_t, 10>> table[] = {
      {Rounding::Up, {6, 3, 2, 2, 1, -1, -2, -2, -3, -6}},
      {Rounding::Down, {5, 2, 1, 1, 1, -1, -1, -1, -2, -5}},
      {Rounding::Ceiling, {6, 3, 2, 2, 1, -1, -1, -1, -2, -5}},
      {Rounding::Floor, {5, 2, 1, 1, 1, -1, -2, -2, -3, -6}},
      {Rounding::HalfUp, {6, 3, 2, 1, 1, -1, -1, -2, -3, -6}},
      {Rounding::HalfDown, {5, 2, 2, 1, 1, -1, -1, -2, -2, -5}},
      {Rounding::HalfEven, {6, 2, 2, 1, 1, -1, -1, -2, -2, -6}}};
  for (const auto& [mode, expected] : table) {
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(drop_digits(tenths[i], 1, mode), expected[i]);
      EXPECT_TRUE(drop_digits(tenths[i] * powers_of_ten<Int256>[50], 51, mode) == expected[i]);
    }
  }
  EXPECT_EQ(drop_digits<int64_t>(INT64_MAX, 19, Rounding::HalfUp), 1);
  EXPECT_EQ(drop_digits<int64_t>(-1, 500, Rounding::Floor), -1);
}

TEST(DecimalText, WritesAsBigDecimalDoes) {
  EXPECT_EQ(written(append_decimal, -123, 5), "-0.00123");
  EXPECT_EQ(written(append_decimal, 123, 10), "1.23E-8");
  EXPECT_EQ(written(append_decimal, 123, -1), "1.23E+3");
  EXPECT_EQ(written(append_decimal, 0, 8), "0E-8");
  EXPECT_EQ(written(append_plain_decimal, 12, -2), "1200");
}

TEST(DecimalText, RoundsOnceHoweverLongTheText) {
  EXPECT_EQ(rescaled("-1.005e1", 1), "-10.1");
  EXPECT_EQ(rescaled("0.5" + std::string(60, '0') + "1", 0, Rounding::HalfEven), "1");
  EXPECT_EQ(rescaled("0.5" + std::string(60, '0'), 0, Rounding::HalfEven), "0");
  EXPECT_EQ(rescaled(std::string(38, '9') + ".4", 0), std::string(38, '9'));
  EXPECT_EQ(rescaled(std::string(38, '9') + ".5", 0), "overflow");
  EXPECT_EQ(rescaled("1e-99999999999999999999", 2), "0.00");
  EXPECT_EQ(decimal_to_double(powers_of_ten<Int128>[30] + 1, 31), 0.1);
}

TEST(Digest, MatchesThePublishedVectors) {
  Arena arena;
  EXPECT_EQ(encode_hex(digest(DigestKind::Md5, "abc", arena), arena), "900150983cd24fb0d6963f7d28e17f72");
  EXPECT_EQ(encode_hex(digest(DigestKind::Sha1, "abc", arena), arena), "a9993e364706816aba3e25717850c26c9cd0d89d");
  EXPECT_EQ(crc32("123456789"), 0xCBF43926);
  EXPECT_EQ(crc32({}, 7), 7U);
}

}  // namespace
}  // namespace firesteel::runtime
