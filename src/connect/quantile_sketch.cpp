#include "connect/quantile_sketch.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace firesteel::connect {
namespace {

constexpr size_t buffer_size = 50'000;
constexpr size_t samples_before_compression = 10'000;

}  // namespace

void QuantileSketch::add(double value) {
  buffer_.push_back(value);
  // With no error to spend, when the buffer is absorbed changes nothing, and doing it often takes quadratic time.
  if (buffer_.size() < buffer_size || relative_error_ == 0) return;
  absorb_buffer();
  if (samples_.size() >= samples_before_compression) compress();
}

void QuantileSketch::absorb_buffer() {
  std::ranges::sort(buffer_);
  std::vector<Sample> merged;
  merged.reserve(samples_.size() + buffer_.size());
  auto old = samples_.begin();
  for (const double& value : buffer_) {
    while (old != samples_.end() && old->value <= value) merged.push_back(*old++);
    ++count_;
    const bool is_extreme = merged.empty() || (old == samples_.end() && &value == &buffer_.back());
    merged.push_back({value, 1, is_extreme ? 0 : static_cast<int64_t>(error_budget())});
  }
  merged.insert(merged.end(), old, samples_.end());
  samples_ = std::move(merged);
  buffer_.clear();
}

// From the largest down, a sample takes in its neighbours while the budget allows. The smallest is always kept.
void QuantileSketch::compress() {
  absorb_buffer();
  if (samples_.size() < 3) return;
  auto kept = samples_.end() - 1;
  for (auto sample = kept - 1; sample != samples_.begin(); --sample) {
    if (static_cast<double>(sample->gap + kept->gap + kept->uncertainty) < error_budget()) {
      kept->gap += sample->gap;
    } else {
      *--kept = *sample;
    }
  }
  samples_.erase(samples_.begin() + 1, kept);
}

void QuantileSketch::merge(QuantileSketch other) {
  compress();
  other.compress();
  if (other.count_ == 0) return;
  if (count_ == 0) {
    *this = std::move(other);
    return;
  }
  // A sample that lies among those of the other side becomes as uncertain as any of them may be.
  std::vector<Sample> merged;
  auto ours = samples_.begin();
  auto theirs = other.samples_.begin();
  while (ours != samples_.end() && theirs != other.samples_.end()) {
    if (ours->value < theirs->value) {
      merged.push_back(*ours++);
      if (theirs != other.samples_.begin()) merged.back().uncertainty += static_cast<int64_t>(other.error_budget());
    } else {
      merged.push_back(*theirs++);
      if (ours != samples_.begin()) merged.back().uncertainty += static_cast<int64_t>(error_budget());
    }
  }
  merged.insert(merged.end(), ours, samples_.end());
  merged.insert(merged.end(), theirs, other.samples_.end());
  samples_ = std::move(merged);
  count_ += other.count_;
  compress();
}

std::vector<double> QuantileSketch::quantiles(const std::vector<double>& probabilities) {
  absorb_buffer();
  if (samples_.empty()) return {};
  int64_t tolerance = 0;
  for (const Sample& sample : samples_) tolerance = std::max(tolerance, (sample.gap + sample.uncertainty) / 2);

  const auto quantile = [&](double probability) {
    if (probability <= relative_error_) return samples_.front().value;
    if (probability >= 1 - relative_error_) return samples_.back().value;
    const auto rank = static_cast<int64_t>(std::ceil(probability * static_cast<double>(count_)));
    int64_t lowest = 0;
    for (const Sample& sample : samples_) {
      lowest += sample.gap;
      if (lowest + sample.uncertainty - tolerance <= rank && rank <= lowest + tolerance) return sample.value;
    }
    return samples_.back().value;
  };
  std::vector<double> values(probabilities.size());
  std::ranges::transform(probabilities, values.begin(), quantile);
  return values;
}

}  // namespace firesteel::connect
