// The functions of the module math that are an instruction or two.

#include <cmath>
#include <numbers>

#include "runtime/number/scaled_rounding.h"
#include "runtime/python/numbers.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace hot {

using MathFloat = OneOf<Kind::Float>;

double square_root(Context& context, double x) {
  if (x < 0) [[unlikely]]
    return context.raise(Raise::ValueError, "math domain error");
  return std::sqrt(x);
}

double to_radians(double x) { return x * (std::numbers::pi / 180); }
double to_degrees(double x) { return x * (180 / std::numbers::pi); }
double without_sign(double x) { return std::fabs(x); }
bool is_nan(double x) { return std::isnan(x); }
bool is_infinite(double x) { return std::isinf(x); }
bool is_finite(double x) { return std::isfinite(x); }

int64_t already_whole(int64_t x) { return x; }
int64_t floor_of(Context& context, MathFloat x) { return truncate_to_int(context, std::floor(x.as_float())); }
int64_t ceiling_of(Context& context, MathFloat x) { return truncate_to_int(context, std::ceil(x.as_float())); }
int64_t whole_part_of(Context& context, MathFloat x) { return truncate_to_int(context, x.as_float()); }

// Rounds the exact binary value, not its shortest digits: round(2.675, 2) is 2.67.
double round_to(Context& context, MathFloat number, int64_t digits) {
  const std::optional<double> whole = runtime::round_scaled(number.as_float(), digits);
  if (!whole) [[unlikely]]
    return round_by_digits(context, number.as_float(), digits);
  return std::copysign(*whole / static_cast<double>(runtime::powers_of_ten<int64_t>[digits]), number.as_float());
}

}  // namespace hot

void declare_hot_math(Table& table) {
  using namespace hot;
  table.function<round_to>("round(number, ndigits)").samples("ndigits", digit_samples);
  for (Entry* entry : {
           &table.function<square_root>("math.sqrt(x, /)"),
           &table.function<to_radians>("math.radians(x, /)"),
           &table.function<to_degrees>("math.degrees(x, /)"),
           &table.function<without_sign>("math.fabs(x, /)"),
           &table.function<is_nan>("math.isnan(x, /)"),
           &table.function<is_infinite>("math.isinf(x, /)"),
           &table.function<is_finite>("math.isfinite(x, /)"),
           &table.function<already_whole>("math.floor(x, /)"),
           &table.function<floor_of>("math.floor(x, /)"),
           &table.function<already_whole>("math.ceil(x, /)"),
           &table.function<ceiling_of>("math.ceil(x, /)"),
           &table.function<already_whole>("math.trunc(x, /)"),
           &table.function<whole_part_of>("math.trunc(x, /)"),
       }) {
    entry->rejects_none();
  }
}

}  // namespace firesteel::python
