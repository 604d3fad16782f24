// Sets of integers as buckets of 32,768 bits.

#include <fmt/core.h>

#include <bit>

#include "functions/library/aggregates.h"
#include "functions/registry.h"

namespace firesteel::functions {
namespace {

constexpr int64_t bitmap_bytes = 4096;
constexpr int64_t bitmap_bits = 8 * bitmap_bytes;

int64_t bucket_number(int64_t value) { return value > 0 ? 1 + (value - 1) / bitmap_bits : value / bitmap_bits; }
int64_t bit_position(int64_t value) { return value > 0 ? (value - 1) % bitmap_bits : -(value % bitmap_bits); }

ExprPtr bitmap_argument(const Call& call) {
  if (!call.type(0).is(TypeId::Binary)) throw call.wrong_type(0, R"("BINARY")");
  return call[0];
}

ExprPtr bitmap_count(Call& call) {
  return call.rows({bitmap_argument(call)}, TypeId::Long, [](Bytes bitmap) {
    int64_t count = 0;
    for (const char byte : bitmap) count += std::popcount(static_cast<uint8_t>(byte));
    return count;
  });
}

ExprPtr fold_into_bitmap(Call& call, const ExprPtr& value, char start, void (*add)(std::string& bitmap, Ref value)) {
  return call.dynamic(
      {gather_distinct(call, value)}, TypeId::Binary,
      [start, add](const Row& row) {
        std::string bitmap(bitmap_bytes, start);
        for (const Ref element : row[0].elements()) add(bitmap, element);
        row.result.set_text(bitmap);
      },
      MayFail);
}

ExprPtr construct(Call& call) {
  return fold_into_bitmap(call, call.as(0, TypeId::Long), 0, [](std::string& bitmap, Ref value) {
    const int64_t position = value.as<int64_t>();
    if (position < 0 || position >= bitmap_bits) {
      throw Error(ErrorKind::ArrayIndexOutOfBounds, "INVALID_BITMAP_POSITION",
                  fmt::format("The 0-indexed bitmap position {} is out of bounds. The bitmap has {} bits ({} bytes).",
                              position, bitmap_bits, bitmap_bytes));
    }
    bitmap[position / 8] |= 1 << (position % 8);
  });
}

ExprPtr bitmap_or(Call& call) {
  return fold_into_bitmap(call, bitmap_argument(call), 0, [](std::string& bitmap, Ref other) {
    for (size_t i = 0; i < std::min(bitmap.size(), other.text().size()); ++i) bitmap[i] |= other.text()[i];
  });
}

ExprPtr bitmap_and(Call& call) {
  return fold_into_bitmap(call, bitmap_argument(call), '\xFF', [](std::string& bitmap, Ref other) {
    for (size_t i = 0; i < bitmap.size(); ++i) bitmap[i] &= i < other.text().size() ? other.text()[i] : 0;
  });
}

constexpr Function functions[] = {
    row_function<bucket_number>("bitmap_bucket_number"),
    row_function<bit_position>("bitmap_bit_position"),
    {"bitmap_count", 1, 1, bitmap_count},
    {"bitmap_construct_agg", 1, 1, construct, Aggregate},
    {"bitmap_or_agg", 1, 1, bitmap_or, Aggregate},
    {"bitmap_and_agg", 1, 1, bitmap_and, Aggregate},
};

}  // namespace

const Family bitmap_family{"Bitmaps", functions};

}  // namespace firesteel::functions
