// What the models of numpy's reductions need.

#include <array>
#include <cmath>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

constexpr size_t max_count = 8192;  // numpy converts ints in buffers of this size, and adds each by itself

// Exits for values whose treatment depends on the array's dtype or on the processor, or of which numpy warns.
List* plain_floats(Context& context, Sequence sequence) {
  const std::span<const Value> items = items_of(sequence);
  if (items.empty() || items.size() > max_count) return context.exit();
  List* floats = List::make(context, items.size());
  floats->size = items.size();
  Value* next = floats->items;
  for (const Value& item : items) {
    if (!item.is(Kind::Int | Kind::Float)) return context.exit();
    const double x = item.to_float();
    if (!(std::fabs(x) < (item.is(Kind::Int) ? 0x1p39 : 1e150)) || (x == 0 && std::signbit(x))) return context.exit();
    *next++ = Value::floating(x);
  }
  return floats;
}

// numpy's order: halves down to blocks, and within a block eight running sums.
double sum_in_pairs(std::span<const Value> items) {
  constexpr size_t lanes = 8;
  constexpr size_t block = 128;
  if (items.size() > block) {
    const size_t half = items.size() / 2 / lanes * lanes;
    return sum_in_pairs(items.first(half)) + sum_in_pairs(items.subspan(half));
  }
  std::array<double, lanes> sums{};
  const size_t whole = items.size() / lanes * lanes;
  for (size_t first = 0; first < whole; first += lanes) {
    for (size_t lane = 0; lane < lanes; ++lane) sums[lane] += items[first + lane].to_float();
  }
  double total = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
  for (const Value item : items.subspan(whole)) total += item.to_float();
  return total;
}

double pairwise_sum(const List& numbers) { return sum_in_pairs(numbers.view()); }

}  // namespace

void declare_reductions(Table& table) {
  table.function<plain_floats>("native.plain_floats(sequence, /)");
  table.function<pairwise_sum>("native.pairwise_sum(numbers, /)");
}

}  // namespace firesteel::python
