// The module random. A seeded generator gives CPython's numbers; the shared one is seeded by the system.

#include <algorithm>
#include <array>
#include <bit>
#include <random>

#include "runtime/number/integer_text.h"
#include "runtime/python/containers.h"
#include "runtime/python/table.h"

namespace firesteel::python {

using namespace runtime;

namespace {

// The Mersenne Twister's own way to start from a key of several words, as a seed sequence.
struct KeySchedule {
  using result_type = uint32_t;  // NOLINT(readability-identifier-naming)

  std::span<const uint32_t> key;

  void generate(uint32_t* state, const uint32_t* end) const {
    const auto size = static_cast<uint32_t>(end - state);
    const auto spread = [&](uint32_t i, uint32_t factor) { return (state[i - 1] ^ (state[i - 1] >> 30)) * factor; };
    state[0] = 19650218;
    for (uint32_t i = 1; i < size; ++i) state[i] = spread(i, 1812433253) + i;
    for (uint32_t step = 0; step < 2 * size - 1; ++step) {
      const uint32_t i = 1 + step % (size - 1);
      const auto word = static_cast<uint32_t>(step % key.size());
      state[i] =
          step < size ? (state[i] ^ spread(i, 1664525)) + key[word] + word : (state[i] ^ spread(i, 1566083941)) - i;
      if (i == size - 1) state[0] = state[i];
    }
    state[0] = 0x80000000;
  }
};

struct Generator {
  static constexpr Kind kind = Kind::Random;

  std::mt19937 engine;

  // From 1 to 64.
  uint64_t bits(int count) {
    if (count <= 32) return engine() >> (32 - count);
    const uint64_t low = engine();
    return low | bits(count - 32) << 32;
  }

  uint64_t below(uint64_t limit) {
    while (true) {
      if (const uint64_t value = bits(std::bit_width(limit)); value < limit) return value;
    }
  }
};

Generator* seeded(Context& context, int64_t seed) {
  const uint32_t key[] = {static_cast<uint32_t>(magnitude(seed)), static_cast<uint32_t>(magnitude(seed) >> 32)};
  KeySchedule schedule{{key, key[1] == 0 ? 1U : 2U}};
  return context.make<Generator>(std::mt19937(schedule));
}

Generator& shared_generator() {
  thread_local Generator generator = [] {
    std::random_device device;
    std::array<uint32_t, 16> key{};
    std::ranges::generate(key, std::ref(device));
    KeySchedule schedule{key};
    return Generator{std::mt19937(schedule)};
  }();
  return generator;
}

double fraction(Context& /*context*/, Generator& generator) {
  const uint64_t high = generator.bits(27);
  return static_cast<double>(high << 26 | generator.bits(26)) * 0x1p-53;
}

double uniform(Context& context, Generator& generator, double low, double high) {
  if (std::fabs(low) > 0x1p52 || std::fabs(high) > 0x1p52) return context.exit();  // Ints are subtracted exactly.
  return low + (high - low) * fraction(context, generator);
}

int64_t in_range(Context& context, Generator& generator, int64_t start, int64_t stop) {
  if (start >= stop) return context.exit();
  return static_cast<int64_t>(start + generator.below(static_cast<uint64_t>(stop) - start));
}

int64_t below(Context& context, Generator& generator, int64_t stop) { return in_range(context, generator, 0, stop); }

int64_t between(Context& context, Generator& generator, int64_t low, int64_t high) {
  return high == INT64_MAX ? context.exit() : in_range(context, generator, low, high + 1);
}

Value choice(Context& context, Generator& generator, OneOf<Kind::List, Kind::Tuple, Kind::Str> sequence) {
  const std::span<const Value> items = elements_of(context, Value(sequence));
  return items.empty() ? context.exit() : items[generator.below(items.size())];
}

template <auto function, class... Parameters>
std::invoke_result_t<decltype(function), Context&, Generator&, Parameters...> shared(Context& context,
                                                                                     Parameters... arguments) {
  return function(context, shared_generator(), arguments...);
}

}  // namespace

void declare_random(Table& table) {
  table.kind(Kind::Random) = {.name = "random.Random", .error_name = "Random", .samples = "[random.Random(7)]"};
  table.function<seeded>("random.Random(x)");
  table.method<fraction>("random.Random.random()").mutates();
  table.method<uniform>("random.Random.uniform(a, b)").mutates();
  table.method<below>("random.Random.randrange(start)").mutates();
  table.method<in_range>("random.Random.randrange(start, stop)").mutates();
  table.method<between>("random.Random.randint(a, b)").mutates();
  table.method<choice>("random.Random.choice(seq)").mutates();
  table.function<shared<fraction>>("random.random()").effect();
  table.function<shared<uniform, double, double>>("random.uniform(a, b)").effect();
  table.function<shared<below, int64_t>>("random.randrange(start)").effect();
  table.function<shared<in_range, int64_t, int64_t>>("random.randrange(start, stop)").effect();
  table.function<shared<between, int64_t, int64_t>>("random.randint(a, b)").effect();
  table.function<shared<choice, OneOf<Kind::List, Kind::Tuple, Kind::Str>>>("random.choice(seq)").effect();
}

}  // namespace firesteel::python
