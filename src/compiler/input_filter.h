#pragma once

// From a filter on a UDF's result to one on its arguments. A row is dropped only where the UDF provably returns, with
// no effect, a result that fails the filter.

#include <optional>
#include <span>
#include <vector>

#include "common/value.h"

namespace firesteel::compiler {

class Program;

// A SQL condition on the result.
struct ResultTest {
  enum class Op { Unknown, Never, IsNull, Less, Equal, Greater, Not, And, Or } op = Op::Unknown;
  // What the result is compared with: a value of its type, or else the double or bigint that it is cast to.
  Value constant;
  std::vector<ResultTest> operands;
};

// Both ends are included, in SQL's order, where NaN is greatest. An absent end is no limit.
struct ValueRange {
  std::optional<Value> low;
  std::optional<Value> high;
};

struct KeptValues {
  bool null = false;
  std::vector<ValueRange> ranges;  // ascending; none if only a null may be kept
};

// Each argument's value, which may be null, or nothing where it may be any.
using KnownArguments = std::span<const std::optional<Value>>;

// Whether a row with these arguments may pass the test, raise, or have an effect.
bool must_keep(const Program& program, const ResultTest& test, KnownArguments arguments);

// The values of one argument outside which must_keep is false. Nothing where no few ranges are found.
std::optional<KeptValues> values_to_keep(const Program& program, const ResultTest& test, KnownArguments arguments,
                                         size_t argument);

}  // namespace firesteel::compiler
