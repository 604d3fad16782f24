#include "arrow/ipc.h"

#include <gtest/gtest.h>

#include <random>

#include "common/error.h"
#include "common/value.h"

namespace firesteel::arrow {
namespace {

std::vector<Field> every_type() {
  const DataType point = DataType::structure({{"x", TypeId::Double}, {"tags", DataType::array(TypeId::String)}});
  std::vector<Field> fields;
  for (const DataType& type : std::vector<DataType>{TypeId::Null,
                                                    TypeId::Boolean,
                                                    TypeId::Byte,
                                                    TypeId::Short,
                                                    TypeId::Int,
                                                    TypeId::Long,
                                                    TypeId::Float,
                                                    TypeId::Double,
                                                    DataType::decimal(4, 1),
                                                    DataType::decimal(9, 2),
                                                    DataType::decimal(18, 0),
                                                    DataType::decimal(38, 18),
                                                    TypeId::String,
                                                    TypeId::Binary,
                                                    TypeId::Date,
                                                    TypeId::Timestamp,
                                                    TypeId::TimestampNtz,
                                                    TypeId::DayTimeInterval,
                                                    TypeId::YearMonthInterval,
                                                    point,
                                                    DataType::array(point),
                                                    DataType::map(TypeId::String, DataType::array(TypeId::Boolean)),
                                                    DataType::structure({})}) {
    fields.push_back({type.simple_string(), type});
  }
  fields.push_back({"noted", TypeId::Int, false, R"({"comment":"a"})"});
  return fields;
}

Value random_value(const Field& field, std::mt19937& random) {
  const DataType& type = field.type;
  if (type.is(TypeId::Null) || (field.nullable && random() % 4 == 0)) return {};
  const int64_t number = static_cast<int64_t>(random() % 200) - 100;
  if (type.is(TypeId::Boolean)) return {number > 0};
  if (type.is(TypeId::Decimal)) return {Int128{number}};
  if (type.is_floating()) return {static_cast<double>(number) / 4};
  if (storage_of(type) == Storage::Text) return {std::string(random() % 20, 'a') + (number > 0 ? "é" : "")};
  if (!type.is_nested()) return {number};
  Value::List items;
  if (type.is(TypeId::Struct)) {
    for (const Field& child : type.fields()) items.push_back(random_value(child, random));
  } else {
    for (size_t left = random() % 4; left > 0; --left) items.push_back(random_value(type.element(), random));
  }
  return {items};
}

Table random_table(size_t rows) {
  std::mt19937 random(1);
  Table table(every_type());
  table.grow(rows);
  for (size_t i = 0; i < table.fields().size(); ++i) {
    const Field& field = table.fields()[i];
    for (size_t row = 0; row < rows; ++row) write_value(field.type, random_value(field, random), table.column(i), row);
  }
  return table;
}

void expect_rows(const Table& actual, const Table& source, const std::vector<uint32_t>& rows) {
  ASSERT_EQ(actual.fields(), source.fields());
  ASSERT_EQ(actual.rows(), rows.size());
  const auto got = actual.views();
  const auto wanted = source.views();
  for (size_t i = 0; i < got.size(); ++i) {
    const DataType& type = source.fields()[i].type;
    for (size_t row = 0; row < rows.size(); ++row) {
      ASSERT_TRUE(read_value(type, got[i], row) == read_value(type, wanted[i], rows[row])) << type.simple_string();
    }
  }
}

std::string encode(const Table& table) {
  BatchEncoder encoder(table.fields(), "UTC");
  const auto views = table.views();
  encoder.append({views, table.rows()}, 0, table.rows());
  return encoder.finish();
}

TEST(Ipc, RangesAndPickedRowsSurviveARoundTrip) {
  const Table table = random_table(200);
  const auto views = table.views();
  BatchEncoder encoder(table.fields(), "Europe/Paris");
  for (int reuse = 0; reuse < 2; ++reuse) {
    std::vector<uint32_t> rows = {199, 3, 3, 70};
    encoder.append({views, 200}, rows);
    encoder.append({views, 200}, 61, 100);
    for (uint32_t row = 61; row < 161; ++row) rows.push_back(row);
    EXPECT_EQ(encoder.rows(), rows.size());
    expect_rows(decode(encoder.finish()), table, rows);
  }
  expect_rows(decode(encoder.finish()), table, {});
}

TEST(Ipc, FollowsASelection) {
  const Table table = random_table(50);
  const std::vector<uint32_t> selection = {9, 8, 8, 40, 0, 17, 18};
  auto views = table.views();
  for (ColumnView& view : views) view.selection = selection.data();
  BatchEncoder encoder(table.fields(), "UTC");
  encoder.append({views, selection.size()}, 0, selection.size());
  expect_rows(decode(encoder.finish()), table, selection);
}

TEST(Ipc, KeepsTheRowCountWithoutColumns) {
  Table table({});
  table.grow(7);
  EXPECT_EQ(decode(encode(table)).rows(), 7);
}

TEST(Ipc, NumbersRepeatedFieldNamesOnlyInsideStructs) {
  const DataType twice = DataType::structure({{"a", TypeId::Int}, {"b", TypeId::Int}, {"a", TypeId::Int}});
  const Table table = decode(encode(Table({{"s", twice}, {"s", TypeId::Int}})));
  EXPECT_EQ(DataType::structure(table.fields()).simple_string(), "struct<s:struct<a_0:int,b:int,a_1:int>,s:int>");
}

TEST(Ipc, RefusesAStringThatIsNotUtf8) {
  Table table({{"s", TypeId::String}});
  table.grow(2);
  table.column(0).set_text(0, "\xc3");  // Valid only when joined to the next.
  table.column(0).set_text(1, "\xa9");
  EXPECT_THROW(decode(encode(table)), Error);
}

TEST(Ipc, RefusesADecimalWithTooManyDigits) {
  Table table({{"d", DataType::decimal(3, 0)}});
  table.grow(1);
  table.column(0).cells<int16_t>()[0] = 1000;
  EXPECT_THROW(decode(encode(table)), Error);
}

TEST(Ipc, DamagedStreamsAreReadOrRefused) {
  const std::string stream = encode(random_table(9));
  std::mt19937 random(2);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = stream;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    if (round % 10 == 0) damaged.resize(random() % damaged.size());
    try {
      encode(decode(damaged));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace firesteel::arrow
