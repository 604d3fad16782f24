#include <gtest/gtest.h>

#include <string>

#include "runtime/text/binary_text.h"
#include "runtime/text/case_mapping.h"
#include "runtime/text/search.h"
#include "runtime/text/text_builder.h"
#include "runtime/text/unicode.h"
#include "runtime/text/utf8.h"

namespace firesteel::runtime {
namespace {

TEST(Utf8, EveryCharacterSurvivesEncodingAndDecoding) {
  for (char32_t c = 0; c <= max_code_point; c += c < 0x1000 ? 1 : 97) {
    char bytes[4];
    const std::string_view text(bytes, encode_utf8(c, bytes));
    ASSERT_EQ(is_valid_utf8(text), !is_surrogate(c)) << uint32_t{c};
    size_t offset = 0;
    ASSERT_EQ(decode_next(text, offset), c);
    ASSERT_EQ(decode_previous(text, offset), c);
    ASSERT_EQ(offset, 0U);
  }
}

TEST(Utf8, OneOddByteIsSeenAtAnyPlaceInAnySize) {
  for (size_t size = 1; size < 40; ++size) {
    std::string text(size, 'a');
    ASSERT_TRUE(is_ascii(text));
    for (char& byte : text) {
      byte = '\x80';
      ASSERT_FALSE(is_ascii(text));
      ASSERT_FALSE(is_valid_utf8(text));
      byte = 'a';
    }
  }
}

TEST(Utf8, CountsCharactersFromEitherEnd) {
  const std::string_view text = "abcdefghiñ😀z";
  EXPECT_EQ(count_code_points(text), 12U);
  EXPECT_EQ(text.substr(prefix_size(text, 10)), "😀z");
  EXPECT_EQ(prefix_size(text, 13), text.size());
  EXPECT_EQ(suffix_size(text, 2), 5U);
  EXPECT_EQ(skip_code_points(text, 13), std::string_view::npos);
  EXPECT_EQ(skip_code_points_back(text, 12), 0U);
}

TEST(TextBuilder, GrowsWhileOthersUseTheArena) {
  Arena arena;
  TextBuilder out(arena, 0);
  std::string expected;
  for (size_t size = 0; size < 40; ++size) {
    const std::string part(size, static_cast<char>('0' + size));
    out.append(arena.copy(part));
    expected += part;
  }
  EXPECT_EQ(out.view(), expected);
}

TEST(TextBuilder, StopsAtTheLimitOfItsArena) {
  Arena arena(1 << 20);
  TextBuilder out(arena);
  out.append('a');
  EXPECT_THROW(out.extend(2 << 20), ArenaFull);
  EXPECT_THROW(out.extend(SIZE_MAX), ArenaFull);
}

TEST(Search, FindsLongNeedles) {
  const std::string text = std::string(100, 'a') + "b";
  EXPECT_EQ(find_bytes(text, std::string(30, 'a') + "b"), 70U);
  EXPECT_EQ(find_bytes(text, std::string(30, 'a'), 71), std::string_view::npos);
  EXPECT_EQ(find_bytes(text, std::string(30, 'a'), 200), std::string_view::npos);
}

TEST(CaseMapping, UsesFullMappings) {
  Arena arena;
  EXPECT_EQ(to_upper("`az{ José Tomás", arena), "`AZ{ JOSÉ TOMÁS");
  EXPECT_EQ(to_upper("straße ﬁn ı", arena), "STRASSE FIN I");
  EXPECT_EQ(to_lower("@AZ[ ΟΔΟΣ ΣΟΦΟΣ", arena), "@az[ οδος σοφος");
  EXPECT_EQ(fold_case("Straße", arena), "strasse");
  EXPECT_EQ(to_ascii_lower("ÉA", arena), "Éa");
}

TEST(Unicode, NormalizesAndClassifies) {
  Arena arena;
  EXPECT_EQ(normalize("é①", NormalForm::Nfkd, arena), "e\u03011");
  EXPECT_EQ(category_name(category_of(U'»')), "Pf");
  EXPECT_EQ(decimal_digit_value(U'٤'), 4);
  EXPECT_EQ(decimal_digit_value(U'²'), -1);
}

TEST(BinaryText, MatchesTheVectorsOfRfc4648) {
  Arena arena;
  const std::string_view encoded[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
  for (size_t size = 0; size < std::size(encoded); ++size) {
    const std::string_view plain("foobar", size);
    EXPECT_EQ(encode_base64(plain, Base64Alphabet::Standard, arena), encoded[size]);
    EXPECT_EQ(decode_base64_digits(encoded[size], Base64Alphabet::Standard, arena), plain);
  }
  EXPECT_EQ(encode_hex("foobar", arena, upper_hex_digits), "666F6F626172");
  EXPECT_EQ(decode_hex("666f6F", arena), "foo");
  EXPECT_EQ(decode_hex("6g", arena), std::nullopt);
}

}  // namespace
}  // namespace firesteel::runtime
