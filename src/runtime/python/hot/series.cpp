// numpy's arithmetic, which raises nothing, for the model of a pandas Series.

#include <cmath>

#include "runtime/python/table.h"

namespace firesteel::python {
namespace hot {

double ieee_divide(double a, double b) { return a / b; }
double ieee_sqrt(double x) { return x < 0 ? std::nan("") : std::sqrt(x); }
double ieee_rint(double x) { return std::nearbyint(x); }
double ieee_floor(double x) { return std::floor(x); }
double ieee_ceil(double x) { return std::ceil(x); }
double to_float32(double x) { return static_cast<float>(x); }
bool is_negative_zero(double x) { return x == 0 && std::signbit(x); }

}  // namespace hot

void declare_hot_series(Table& table) {
  using namespace hot;
  table.function<ieee_divide>("native.divide(a, b)");
  table.function<ieee_sqrt>("native.sqrt(x)");
  table.function<ieee_rint>("native.rint(x)");
  table.function<ieee_floor>("native.floor(x)");
  table.function<ieee_ceil>("native.ceil(x)");
  table.function<to_float32>("native.to_float32(x)");
  table.function<is_negative_zero>("native.is_negative_zero(x)");
}

}  // namespace firesteel::python
