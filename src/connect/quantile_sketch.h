#pragma once

#include <cstdint>
#include <vector>

namespace firesteel::connect {

// Greenwald and Khanna's summary of a stream of numbers, with the buffer sizes and the rounding that Spark uses, since
// they decide which of the values within the error comes out.
class QuantileSketch {
 public:
  explicit QuantileSketch(double relative_error) : relative_error_(relative_error) {}

  void add(double value);
  void merge(QuantileSketch other);
  // Empty if no value was added.
  std::vector<double> quantiles(const std::vector<double>& probabilities);

 private:
  struct Sample {
    double value;
    int64_t gap;          // its lowest possible rank, less that of the sample before
    int64_t uncertainty;  // its highest possible rank, less its lowest
  };

  double error_budget() const { return 2 * relative_error_ * static_cast<double>(count_); }
  void absorb_buffer();
  void compress();

  double relative_error_;
  std::vector<double> buffer_;
  std::vector<Sample> samples_;
  int64_t count_ = 0;  // without the buffer
};

}  // namespace firesteel::connect
