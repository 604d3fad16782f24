#include <gtest/gtest.h>

#include <string>

#include "runtime/json/reader.h"
#include "runtime/json/writer.h"

namespace firesteel::runtime {
namespace {

bool is_valid(std::string_view text, JsonDialect dialect = {}) {
  JsonReader reader(text, dialect);
  return reader.skip_value(reader.next()) && reader.next() == JsonToken::End && reader.rest().empty();
}

TEST(JsonReader, GivesTokensInOrder) {
  using enum JsonToken;
  Arena arena;
  JsonReader reader(R"( {"a\u00e9\ud83d\ude00": [-0, 1e2, null, {}]} x)");
  EXPECT_EQ(reader.next(), BeginObject);
  EXPECT_EQ(reader.next(), Key);
  EXPECT_EQ(reader.text(arena), "aé😀");
  for (const JsonToken token : {BeginArray, Integer, Float, Null, BeginObject, EndObject, EndArray, EndObject, End}) {
    EXPECT_EQ(reader.next(), token);
  }
  EXPECT_EQ(reader.rest(), "x");
}

TEST(JsonReader, TakesDialectsOnlyWhenAsked) {
  EXPECT_TRUE(is_valid("[NaN, -Infinity]", {.non_finite_numbers = true}));
  EXPECT_TRUE(is_valid(R"({'a': 'it\'s'})", {.single_quotes = true}));
  EXPECT_TRUE(is_valid("\"a\tb\"", {.control_characters = true}));
  for (const char* text : {"NaN", "'a'", "\"a\tb\"", "", "[1,]", "[1}", "{1:2}", "01", "1.", "-", R"("\u12")", "\"a"}) {
    EXPECT_FALSE(is_valid(text)) << text;
  }
}

TEST(JsonReader, LimitsNesting) {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(is_valid(nested(JsonReader::max_depth)));
  EXPECT_FALSE(is_valid(nested(JsonReader::max_depth + 1)));
}

TEST(JsonWriter, EscapesAsAsked) {
  Arena arena;
  TextBuilder out(arena);
  append_json_string(out, "é\x1f\n", {.upper_case = true});
  append_json_string(out, "😀\"", {.only_ascii = true});
  EXPECT_EQ(out.view(), R"("é\u001F\n""\ud83d\ude00\"")");
}

}  // namespace
}  // namespace firesteel::runtime
