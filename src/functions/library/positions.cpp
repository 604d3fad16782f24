// What depends on the place of a row. That includes random values, which Spark draws in order within each partition.

#include <fmt/core.h>

#include <deque>
#include <mutex>
#include <random>

#include "functions/registry.h"
#include "runtime/spark/poisson.h"
#include "runtime/spark/random.h"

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

// Gives each row the value that a Source, seeded for its partition, has at its index. Vectors come in any order, so the
// sources of recent ones are kept, and the nearest moves on.
template <class Source>
class Draws {
 public:
  using Maker = std::function<Source(int64_t seed)>;

  Draws(uint64_t seed, Maker make) : seed_(seed), make_(std::move(make)) {}

  void fill(const Batch& places, ColumnWriter& result, void (*draw)(Source&, Slot)) {
    std::optional<Cursor> cursor;
    for (size_t row = 0; row < places.rows; ++row) {
      const auto part = places.columns[0].at<int32_t>(row);
      const auto index = places.columns[1].at<int64_t>(row);
      if (!cursor || !cursor->reaches(part, index)) cursor = nearest(part, index);
      cursor->source.skip(index - cursor->index);
      cursor->index = index + 1;
      draw(cursor->source, {&result, row});
    }
    if (cursor) keep(*cursor);
  }

 private:
  struct Cursor {
    int32_t partition;
    int64_t index;
    Source source;

    bool reaches(int32_t part, int64_t later) const { return partition == part && index <= later; }
  };

  Cursor nearest(int32_t part, int64_t index) {
    const std::lock_guard lock(mutex_);
    const Cursor* best = nullptr;
    for (const Cursor& cursor : recent_) {
      if (cursor.reaches(part, index) && (best == nullptr || cursor.index > best->index)) best = &cursor;
    }
    return best != nullptr ? *best : Cursor{part, 0, make_(static_cast<int64_t>(seed_ + part))};
  }

  void keep(const Cursor& cursor) {
    constexpr size_t most_kept = 256;
    const std::lock_guard lock(mutex_);
    if (recent_.size() == most_kept) recent_.pop_front();
    recent_.push_back(cursor);
  }

  uint64_t seed_;
  Maker make_;
  std::mutex mutex_;
  std::deque<Cursor> recent_;
};

uint64_t seed_at(const Call& call, size_t index) {
  if (call.size() == index) return std::random_device()();
  const DataType& type = call.type(index);
  if (!type.is(TypeId::Int) && !type.is(TypeId::Long) && !type.is(TypeId::Null))
    throw call.wrong_type(index, R"(("INT" or "BIGINT"))");
  const Value seed = call.constant(index, TypeId::Long);
  return seed.is_null() ? 0 : seed.integer();
}

template <class Source>
Source seeded(int64_t seed) {
  return Source(seed);
}

template <class Source>
ExprPtr random_values(Call& call, size_t seed_index, TypeId type, typename Draws<Source>::Maker make,
                      void (*draw)(Source&, Slot)) {
  const uint64_t seed = seed_at(call, seed_index);
  // The seed is an argument only so that calls with different seeds differ.
  return call.native({partition(), index_in_partition(), integer_literal(static_cast<int64_t>(seed), TypeId::Long)},
                     type,
                     [draws = std::make_shared<Draws<Source>>(seed, std::move(make)), draw](
                         const Batch& places, ColumnWriter& result) { draws->fill(places, result, draw); });
}

template <class Source>
ExprPtr random_doubles(Call& call) {
  return random_values<Source>(call, 0, TypeId::Double, seeded<Source>,
                               [](Source& source, Slot result) { result.set(source.next()); });
}

ExprPtr uuid(Call& call) {
  call.show_as("uuid", 0);
  return random_values<runtime::spark::RandomUuids>(
      call, 0, TypeId::String, seeded<runtime::spark::RandomUuids>,
      [](runtime::spark::RandomUuids& source, Slot result) {
        const auto [high, low] = source.next();
        result.set_text(fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xFFFF,
                                    high & 0xFFFF, low >> 48, low & 0xFFFF'FFFF'FFFF));
      });
}

ExprPtr uniform(Call& call) {
  const DataType a = call.number(0)->type;
  const DataType b = call.number(1)->type;
  const DataType type = a.is_floating() != b.is_floating() ? (a.is_floating() ? a : b)
                        : std::pair(a.id(), a.precision()) < std::pair(b.id(), b.precision()) ? b
                                                                                              : a;
  const Value min = call.constant(0, TypeId::Double);
  const Value max = call.constant(1, TypeId::Double);
  if (min.is_null() || max.is_null()) return plan::literal(type, {});
  const ExprPtr fraction = call.invoke("rand", call.size() == 3 ? Exprs{call[2]} : Exprs{});
  const ExprPtr value =
      call.rows({fraction}, TypeId::Double,
                [low = min.floating(), high = max.floating()](double part) { return low + (high - low) * part; });
  return retype(call.cast(value, type), type, false);
}

ExprPtr random_string(Call& call) {
  using runtime::spark::RandomStrings;
  const Value length = call.constant(0, TypeId::Int);
  if (length.is_null() || length.integer() < 0) {
    throw call.mismatch(
        "VALUE_OUT_OF_RANGE",
        fmt::format("The `length` must be between [0, 2147483647] (current value = {}).", call.text(0)));
  }
  return random_values<RandomStrings>(
      call, 1, TypeId::String, [size = length.integer()](int64_t seed) { return RandomStrings(seed, size); },
      [](RandomStrings& source, Slot result) { result.set_text(source.next()); });
}

ExprPtr poisson_count(Call& call) {
  using runtime::spark::PoissonCounts;
  const double mean = call.constant(0, TypeId::Double).floating();
  if (mean >= PoissonCounts::max_mean)
    throw unsupported(fmt::format("a sample with a fraction of {} or more", PoissonCounts::max_mean));
  const auto make = [mean, first = seed_at(call, 1)](int64_t seed) {
    return PoissonCounts(static_cast<int64_t>(first), static_cast<int32_t>(seed - first), mean);
  };
  return random_values<PoissonCounts>(call, 1, TypeId::Int, make,
                                      [](PoissonCounts& source, Slot result) { result.set(source.next()); });
}

constexpr Function functions[] = {
    {"spark_partition_id", 0, 0, partition_id},
    {"monotonically_increasing_id", 0, 0, increasing_id},
    {"input_file_name", 0, 0, file_name},
    {"rand, random", 0, 1, random_doubles<runtime::spark::UniformDoubles>},
    {"randn", 0, 1, random_doubles<runtime::spark::NormalDoubles>},
    {"uuid", 0, 1, uuid},
    {"uniform", 2, 3, uniform},
    {"randstr", 1, 2, random_string},
    {"poisson count", 2, 2, poisson_count},
};

}  // namespace

const Family position_family{"Places and random values", functions};

}  // namespace firesteel::functions
