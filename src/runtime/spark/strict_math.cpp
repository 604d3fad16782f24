#include "runtime/spark/strict_math.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <numbers>

namespace firesteel::runtime::spark {
namespace {

// Each constant is split so that its first part times an exponent is exact.
constexpr double ln2_high = 6.93147180369123816490e-01;
constexpr double ln2_low = 1.90821492927058770002e-10;
constexpr double log10_2_high = 3.01029995663611771306e-01;
constexpr double log10_2_low = 3.69423907715893078616e-13;

// Cases are told apart by the upper half of a number's bits.
uint32_t upper_bits(double x) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(std::abs(x)) >> 32); }

// c0 x + c1 x^2 + ...
double series(double x, std::initializer_list<double> coefficients) {
  double sum = 0;
  for (auto c = std::rbegin(coefficients); c != std::rend(coefficients); ++c) sum = x * (*c + sum);
  return sum;
}

// log(1 + f) + k log(2), for the 20 leading bits of the original fraction.
double reduced_log(double f, double k, uint32_t fraction) {
  if (((fraction + 2) & 0xFFFFF) < 3)
    return k * ln2_high - ((f * f * (0.5 - f * 0.33333333333333333) - k * ln2_low) - f);
  const double s = f / (2 + f);
  const double z = s * s;
  const double w = z * z;
  const double odd = z * (6.666666666666735130e-01 +
                          series(w, {2.857142874366239149e-01, 1.818357216161805012e-01, 1.479819860511658591e-01}));
  const double rest = odd + series(w, {3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01});
  if (fraction < 0x6147A || fraction > 0x6B851) return k * ln2_high - ((s * (f - rest) - k * ln2_low) - f);
  const double half_square = 0.5 * f * f;
  return k * ln2_high - ((half_square - (s * (half_square + rest) + k * ln2_low)) - f);
}

}  // namespace

double strict_exp(double x) {
  if (!(std::abs(x) < 746)) return std::exp(x);
  if (upper_bits(x) < 0x3E300000) return 1 + x;
  const double steps = upper_bits(x) <= 0x3FD62E42  ? 0
                       : upper_bits(x) < 0x3FF0A2B2 ? std::copysign(1, x)
                                                    : std::trunc(std::numbers::log2e * x + std::copysign(0.5, x));
  const double high = x - steps * ln2_high;
  const double low = steps * ln2_low;
  const double r = high - low;
  const double c =
      r - series(r * r, {1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
                         -1.65339022054652515390e-06, 4.13813679705723846039e-08});
  return std::ldexp(1 - ((low - r * c / (2 - c)) - high), static_cast<int>(steps));
}

double strict_cosh(double x) {
  if (upper_bits(x) < 0x3FD62E43 || !(std::abs(x) < 709)) return std::cosh(x);
  const double growth = strict_exp(std::abs(x));
  return 0.5 * growth + 0.5 / growth;
}

double strict_log(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log(x);
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  const uint32_t fraction = upper_bits(mantissa) & 0xFFFFF;
  const bool is_above_root_two = fraction >= 0x6A09C;
  return is_above_root_two ? reduced_log(mantissa - 1, exponent, fraction)
                           : reduced_log(2 * mantissa - 1, exponent - 1, fraction);
}

double strict_log10(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log10(x);
  const int exponent = std::ilogb(x) + (x < 1 ? 1 : 0);
  return (exponent * log10_2_low + std::numbers::log10e * strict_log(std::ldexp(x, -exponent))) +
         exponent * log10_2_high;
}

}  // namespace firesteel::runtime::spark
