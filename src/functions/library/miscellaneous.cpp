#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/spark/hash.h"
#include "runtime/spark/random.h"
#include "runtime/text/binary_text.h"

namespace firesteel::functions {
namespace {

using Place = plan::RowProperty::Kind;

ExprPtr row_property(Place kind, TypeId type) { return plan::make_expr(plan::RowProperty{kind}, {}, type, false); }
ExprPtr partition() { return row_property(Place::Partition, TypeId::Int); }
ExprPtr index_in_partition() { return row_property(Place::IndexInPartition, TypeId::Long); }

ExprPtr partition_id(Call& call) {
  call.show_as("SPARK_PARTITION_ID");
  return partition();
}

ExprPtr increasing_id(Call& call) {
  return call.rows({partition(), index_in_partition()}, TypeId::Long,
                   [](int64_t part, int64_t index) { return (part << 33) + index; });
}

ExprPtr file_name(Call& /*call*/) { return row_property(Place::FileName, TypeId::String); }

// The seed, and where the row is. Each random number is a function of these three.
Exprs random_inputs(const Call& call) {
  if (call.size() == 0) {
    std::random_device device;
    return {integer_literal(static_cast<int64_t>(uint64_t{device()} << 32 | device()), TypeId::Long), partition(),
            index_in_partition()};
  }
  if (!call.type(0).is(TypeId::Int) && !call.type(0).is(TypeId::Long) && !call.type(0).is(TypeId::Null))
    throw call.wrong_type(0, R"(("INT" or "BIGINT"))");
  const Value seed = call.constant(0, TypeId::Long);
  return {integer_literal(seed.is_null() ? 0 : seed.integer(), TypeId::Long), partition(), index_in_partition()};
}

// Rows mostly come in order, so the generator seldom has to start again.
void draw_uniform(const Batch& batch, ColumnWriter& result) {
  std::optional<runtime::spark::XorShiftRandom> generator;
  int32_t last_partition = 0;
  int64_t drawn = 0;
  for (size_t row = 0; row < batch.rows; ++row) {
    const auto part = batch.columns[1].at<int32_t>(row);
    const auto index = batch.columns[2].at<int64_t>(row);
    if (!generator || part != last_partition || index < drawn) {
      generator.emplace(static_cast<int64_t>(batch.columns[0].at<uint64_t>(row) + part));
      last_partition = part;
      drawn = 0;
    }
    generator->skip_doubles(index - drawn);
    result.cells<double>()[row] = generator->next_double();
    drawn = index + 1;
  }
}

ExprPtr uniform(Call& call) { return call.native(random_inputs(call), TypeId::Double, draw_uniform); }

ExprPtr uuid(Call& call) {
  return call.rows(random_inputs(call), TypeId::String, [](int64_t seed, int64_t part, int64_t index, Arena& arena) {
    std::array<uint64_t, 2> words{};
    for (size_t half = 0; half < words.size(); ++half) {
      const std::array<int64_t, 3> key = {part, index, static_cast<int64_t>(half)};
      words[half] = runtime::spark::xxhash64({reinterpret_cast<const char*>(key.data()), sizeof key}, seed);
    }
    return arena.copy(fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", words[0] >> 32, (words[0] >> 16) & 0xFFFF,
                                  words[0] & 0xFFF, (words[1] >> 50) | 0x8000, words[1] & 0xFFFF'FFFF'FFFF));
  });
}

ExprPtr pretty_string(Call& call) {
  call.show_as("toprettystring");
  return call.dynamic(
      {call[0]}, TypeId::String,
      [type = call.type(0), style = TextStyle{.zone = call.zone(), .pretty = true}](const Row& row) {
        runtime::TextBuilder text(row.arena);
        append_value(text, type, row[0], style);
        row.result.set_text(text.view());
      },
      SeesNulls | NeverNull);
}

ExprPtr type_of(Call& call) { return text_literal(call.type(0).simple_string()); }
ExprPtr current_catalog(Call& /*call*/) { return text_literal("spark_catalog"); }

ExprPtr raise(Call& call, const ExprPtr& message) {
  return call.dynamic(
      {message}, TypeId::Null,
      [](const Row& row) {
        throw Error(ErrorKind::Runtime, "USER_RAISED_EXCEPTION", row[0].is_null() ? "null" : row[0].text());
      },
      SeesNulls | Nullable | MayFail);
}

ExprPtr raise_error(Call& call) { return raise(call, call.as(0, TypeId::String)); }

ExprPtr assert_true(Call& call) {
  call.set_default(1, text_literal(fmt::format("'{}' is not true!", call.text(0))));
  return call.invoke(
      "if", {call.as(0, TypeId::Boolean), plan::literal(TypeId::Null, {}), raise(call, call.as(1, TypeId::String))});
}

template <TypeId type>
ExprPtr cast_to(Call& call) {
  const Operand result = explicit_cast(call.source().arguments[0], type, plan::CastMode::Session, call.context());
  call.set_text(call.source().arguments[0].name.value_or(result.text));
  return result.expr;
}

constexpr Function functions[] = {
    {"spark_partition_id", 0, 0, partition_id},
    {"monotonically_increasing_id", 0, 0, increasing_id},
    {"input_file_name", 0, 0, file_name},
    {"rand, random", 0, 1, uniform},
    {"uuid", 0, 1, uuid},
    {"to_pretty_string", 1, 1, pretty_string},
    {"typeof", 1, 1, type_of},
    {"current_catalog", 0, 0, current_catalog},
    {"raise_error", 1, 1, raise_error},
    {"assert_true", 1, 2, assert_true},
    {"boolean", 1, 1, cast_to<TypeId::Boolean>},
    {"tinyint", 1, 1, cast_to<TypeId::Byte>},
    {"smallint", 1, 1, cast_to<TypeId::Short>},
    {"int", 1, 1, cast_to<TypeId::Int>},
    {"bigint", 1, 1, cast_to<TypeId::Long>},
    {"float", 1, 1, cast_to<TypeId::Float>},
    {"double", 1, 1, cast_to<TypeId::Double>},
    {"decimal", 1, 1, cast_to<TypeId::Decimal>},
    {"string", 1, 1, cast_to<TypeId::String>},
    {"binary", 1, 1, cast_to<TypeId::Binary>},
    {"date", 1, 1, cast_to<TypeId::Date>},
    {"timestamp", 1, 1, cast_to<TypeId::Timestamp>},
};

}  // namespace

const Family miscellaneous_family{"Miscellaneous", functions};

}  // namespace firesteel::functions
