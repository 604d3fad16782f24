#include "runtime/spark/hyper_log_log.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "common/error.h"

namespace firesteel::runtime::spark {
namespace {

constexpr int rank_bits = 6;

// What a share of empty registers weighs in the harmonic mean: x + x^2 + 2 x^4 + 4 x^8 + ...
double empty_weight(double share) {
  double sum = share;
  for (int step = 0; step < 64; ++step) sum += std::ldexp(share *= share, step);
  return sum;
}

}  // namespace

HyperLogLog::HyperLogLog(double relative_error) {
  const double bits = std::ceil(2 * std::log(1.106 / relative_error) / std::numbers::ln2);
  if (std::isnan(bits) || bits < 4 || bits > 30) {
    throw analysis_error("FAILED_FUNCTION_CALL",
                         "The relative error of approx_count_distinct must be from 0.00004 to 0.39.");
  }
  index_bits_ = static_cast<int>(bits);
}

int64_t HyperLogLog::update_for(uint64_t hash) const {
  const int rank = std::countl_zero((hash << index_bits_) | (uint64_t{1} << (index_bits_ - 1))) + 1;
  return static_cast<int64_t>(hash >> (64 - index_bits_)) << rank_bits | rank;
}

int64_t HyperLogLog::estimate(std::vector<int64_t> updates) const {
  const double registers = std::ldexp(1, index_bits_);
  double empty = registers;
  double sum = 0;
  std::ranges::sort(updates);
  for (size_t i = 0; i < updates.size(); ++i) {
    if (i + 1 < updates.size() && updates[i + 1] >> rank_bits == updates[i] >> rank_bits) continue;
    sum += std::ldexp(1, -static_cast<int>(updates[i] % (1 << rank_bits)));
    --empty;
  }
  static constexpr double small_alphas[] = {0.673, 0.697, 0.709};
  const double alpha = index_bits_ < 7 ? small_alphas[index_bits_ - 4] : 0.7213 / (1 + 1.079 / registers);
  const double raw = alpha * registers * registers / (sum + empty);
  if (empty > 0 && raw <= 2.5 * registers) return std::llround(registers * std::log(registers / empty));
  if (raw >= 5 * registers || index_bits_ >= 19) return std::llround(raw);
  return std::llround(alpha * registers * registers / (sum + registers * empty_weight(empty / registers)));
}

}  // namespace firesteel::runtime::spark
