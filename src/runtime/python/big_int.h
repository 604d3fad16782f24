#pragma once

// Positive ints of more than 64 bits, just far enough for `int(hexdigest, 16) % buckets`. All else with them exits.

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/python/context.h"

namespace firesteel::python {

struct BigInt {
  static constexpr Kind kind = Kind::BigInt;

  // The least significant first; the last is not zero. With none it stands for a member of an IntEnum.
  std::span<const uint64_t> words;
};

using AnyInt = OneOf<Kind::Int, Kind::BigInt>;

// `digits` are valid in `base`, apart from underscores.
AnyInt big_int_from_digits(Context& context, std::string_view digits, int64_t base);

}  // namespace firesteel::python
