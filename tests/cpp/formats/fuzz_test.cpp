// Random text through the readers. Whatever it is, they must not crash, and the rows must not depend on how the file is
// cut into pieces and blocks.

#include <gtest/gtest.h>

#include <array>
#include <numeric>
#include <random>

#include "common/value.h"
#include "formats/format.h"

namespace firesteel::formats {
namespace {

using Rows = std::vector<Value::List>;
using MakeInput = std::unique_ptr<InputFormat> (*)(Options&, const plan::Settings&);

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  size_t read(char* into, size_t most) override {
    const size_t size = bytes_.copy(into, most);
    bytes_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view bytes_;
};

std::vector<Piece> cut(std::string_view bytes, size_t piece_size, size_t block_size) {
  std::vector<Piece> pieces;
  const auto open = [bytes](uint64_t offset) { return std::make_unique<MemorySource>(bytes.substr(offset)); };
  for (size_t begin = 0; begin < bytes.size(); begin += piece_size)
    pieces.push_back({"memory", open, begin, begin + piece_size, block_size});
  return pieces;
}

std::vector<Piece> uncut(std::string_view bytes) { return cut(bytes, bytes.size(), bytes.size() + 1); }

Rows read_rows(const InputFormat& format, const std::vector<Field>& schema, std::span<const Piece> pieces) {
  std::vector<size_t> wanted(schema.size());
  std::iota(wanted.begin(), wanted.end(), 0);
  const auto open = format.reader(schema, wanted);
  Rows rows;
  for (const Piece& piece : pieces) {
    RowReader reader = open(piece);
    std::array<int64_t, 3> positions{};
    for (size_t count = positions.size(); count > 0;) {
      Table table(schema);
      table.grow(positions.size());
      std::vector<ColumnWriter*> columns(schema.size());
      for (size_t i = 0; i < schema.size(); ++i) columns[i] = &table.column(i);
      count = reader.read(columns, positions);
      for (size_t row = 0; row < count; ++row) {
        rows.emplace_back();
        for (size_t i = 0; i < schema.size(); ++i)
          rows.back().push_back(read_value(schema[i].type, table.column(i).view(), row));
      }
    }
  }
  for (const Value::List& row : rows) {
    for (size_t i = 0; i < schema.size(); ++i)
      EXPECT_TRUE(!schema[i].type.is(TypeId::String) || row[i].is_null() || runtime::is_valid_utf8(row[i].text()));
  }
  return rows;
}

std::vector<Field> infer(const InputFormat& format, std::span<const Piece> pieces) {
  return format.infer_schema(pieces, [&](const std::function<void(size_t)>& work) {
    for (size_t i = 0; i < pieces.size(); ++i) work(i);
  });
}

class Fuzz : public testing::Test {
 protected:
  size_t below(size_t limit) { return random_() % limit; }

  std::string text_of(const std::vector<std::string_view>& parts, size_t most) {
    std::string text;
    for (size_t count = 1 + below(most); count > 0; --count) text += parts[below(parts.size())];
    return text;
  }

  void check_cuts(MakeInput make, const std::vector<plan::Options>& choices, const std::vector<Field>& schema,
                  const std::vector<std::string_view>& parts) {
    for (size_t round = 0; round < 3000; ++round) {
      plan::Options chosen = choices[below(choices.size())];
      chosen.merge(plan::Options(choices[below(choices.size())]));
      Options options(chosen);
      const std::unique_ptr<InputFormat> format = make(options, settings_);
      const std::string text = text_of(parts, 40);
      const std::vector<Piece> pieces = cut(text, format->can_split() ? 1 + below(20) : text.size(), 1 + below(20));
      ASSERT_TRUE(read_rows(*format, schema, pieces) == read_rows(*format, schema, uncut(text)))
          << testing::PrintToString(text) << testing::PrintToString(chosen);
      const std::vector<Field> inferred = infer(*format, pieces);
      if (inferred.size() > 1) read_rows(*format, inferred, pieces);
    }
  }

  const plan::Settings& settings() const { return settings_; }

 private:
  std::mt19937_64 random_{1};
  plan::Settings settings_;
};

const Field corrupt{"_corrupt_record", TypeId::String};

TEST_F(Fuzz, CsvDoesNotDependOnCuts) {
  check_cuts(csv_input,
             {{},
              {{"multiline", "true"}},
              {{"multiline", "true"}, {"header", "true"}},
              {{"escape", "\""}},
              {{"escape", ""}},
              {{"quote", ""}},
              {{"sep", ",,"}},
              {{"sep", "é"}},
              {{"linesep", "\r\n"}},
              {{"linesep", "aa"}},
              {{"comment", "#"}},
              {{"ignoreleadingwhitespace", "true"}, {"ignoretrailingwhitespace", "true"}},
              {{"encoding", "utf-16le"}},
              {{"encoding", "iso-8859-1"}},
              {{"inferschema", "true"}},
              {{"mode", "dropmalformed"}}},
             {{"a", TypeId::String},
              {"b", DataType::decimal(20, 2)},
              {"c", TypeId::Timestamp},
              {"d", TypeId::Double},
              corrupt},
             {"\"",
              "\"",
              ",",
              ",",
              "\\",
              "\n",
              "\r\n",
              "\r",
              " ",
              "a",
              "#",
              "é",
              "\xE9",
              {"\0", 1},
              "1",
              "-",
              ".",
              "e",
              "2020-01-02",
              "99999999999999999999",
              "some text that is longer than a block",
              byte_order_mark});
}

TEST_F(Fuzz, JsonDoesNotDependOnCuts) {
  const DataType inner = DataType::structure({{"a", DataType::array(TypeId::Long)}, {"b", TypeId::Binary}});
  check_cuts(
      json_input,
      {{},
       {{"multiline", "true"}},
       {{"linesep", " "}},
       {{"mode", "dropmalformed"}},
       {{"prefersdecimal", "true"}},
       {{"encoding", "utf-8"}}},
      {{"a", DataType::array(inner)}, {"b", DataType::map(TypeId::String, inner)}, {"c", TypeId::String}, corrupt},
      {"\n{\"a\":",
       "\n{\"b\":",
       "\n{\"c\":",
       "}\n",
       "}\n",
       "\n[{}",
       "]\n",
       ",{\"c\":1e400}",
       "[",
       "]",
       "{",
       "}",
       ",",
       "\"a\":",
       "1",
       "-0.5",
       "null",
       "[{\"a\":[1,2]},{\"a\":[\"x\"]}]}",
       "{\"k\":{\"b\":\"YQ==\"},\"k\":null}}",
       "\"\\ud83d\"",
       "'\\u00e9'",
       "\"\xE9\"",
       "\\",
       " "});
}

// A piece with one record has none before it to take a shortcut from.
TEST_F(Fuzz, SimilarRecordsAreReadAsEachIsAlone) {
  const std::vector<std::string_view> usual = {"1", "-20", "123456789", "0.5", "\"x\"", "\"\"", "null", "2024-02-29"};
  const std::vector<std::string_view> odd = {"",
                                             "-",
                                             "01",
                                             "1.",
                                             "1e3",
                                             "-0",
                                             " 7",
                                             "tru",
                                             "true",
                                             "NaN",
                                             "[1]",
                                             "{}",
                                             "'y'",
                                             "\"\\n\"",
                                             "\"\t\"",
                                             "\"a",
                                             "1}",
                                             ".5",
                                             "1..2",
                                             "2147483648",
                                             "2023-02-29",
                                             "1234567.89012345",
                                             "12345678901234567890",
                                             "\"a long string, of two blocks\""};
  for (size_t round = 0; round < 1500; ++round) {
    const bool is_json = round % 3 > 0;
    const std::vector<std::string_view> glue =
        is_json
            ? std::vector<std::string_view>{"{\"a\":", ", \"a key of two blocks\" : [", ",{\"c\":", "}],\"d\":{}}\n"}
            : std::vector<std::string_view>{"", ",", ",", "\n"};
    const std::array values = {usual[below(usual.size())], usual[below(4)], usual[below(usual.size())]};
    std::string text;
    for (size_t record = 0; record < 8; ++record) {
      for (size_t i = 0; i < values.size(); ++i) {
        const bool is_odd = record > 3 && below(6) == 0 && (is_json || record == 7);
        text.append(glue[i]).append(is_odd ? odd[below(odd.size())] : values[i]);
      }
      text += glue.back();
    }
    Options options(is_json ? plan::Options() : plan::Options{{"inferschema", "true"}});
    const std::unique_ptr<InputFormat> format = (is_json ? json_input : csv_input)(options, settings());
    const std::vector<Piece> alone = cut(text, 4, 64);
    std::vector<Field> schema = infer(*format, uncut(text));
    ASSERT_TRUE(schema == infer(*format, alone)) << text;
    if (schema.size() < 2) continue;
    if (round % 2 == 0) schema.back().type = TypeId::String;
    ASSERT_TRUE(read_rows(*format, schema, uncut(text)) == read_rows(*format, schema, alone)) << text;
  }
}

TEST_F(Fuzz, LinesDoNotDependOnCuts) {
  check_cuts(text_input, {{}, {{"linesep", "ab"}}, {{"linesep", "aa"}}, {{"linesep", "\n"}}, {{"wholetext", "true"}}},
             {{"value", TypeId::String}}, {"a", "b", "\n", "\r", "é", "\xC3", byte_order_mark});
}

TEST_F(Fuzz, WhatIsPrintedIsReadBack) {
  const std::vector<Field> schema = {{"a", TypeId::String}, {"b", TypeId::String}};
  const plan::Options exact = {{"ignoreleadingwhitespace", "false"}, {"ignoretrailingwhitespace", "false"}};
  for (size_t round = 0; round < 1000; ++round) {
    const bool is_csv = round % 2 == 0;
    Options writing(exact);
    Options reading(is_csv ? plan::Options{{"multiline", "true"}} : plan::Options{});
    Table table(schema);
    table.grow(1);
    Value::List row;
    for (size_t i = 0; i < schema.size(); ++i) {
      row.push_back({text_of({"\"", ",", "\\", "\n", " ", "a", "é", "\t"}, 8)});
      write_value(TypeId::String, row.back(), table.column(i), 0);
    }
    Arena arena;
    runtime::TextBuilder text(arena);
    (is_csv ? csv_output : json_output)(schema, writing, settings()).print(text, table.views(), 0);
    const std::unique_ptr<InputFormat> format = (is_csv ? csv_input : json_input)(reading, settings());
    ASSERT_TRUE(read_rows(*format, schema, uncut(text.view())) == Rows{row}) << text.view();
  }
}

}  // namespace
}  // namespace firesteel::formats
