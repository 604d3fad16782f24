#pragma once

#include <cstdint>
#include <vector>

namespace firesteel::runtime::spark {

// The sketch behind approx_count_distinct.
class HyperLogLog {
 public:
  explicit HyperLogLog(double relative_error);

  // Which register a value with this hash raises, and to what, as one number.
  int64_t update_for(uint64_t hash) const;
  // Spark's estimate, but for counts from 2.5 to 5 times the number of registers. There Spark corrects it by tables of
  // measurements, and we by a formula of about the same accuracy.
  int64_t estimate(std::vector<int64_t> updates) const;

 private:
  int index_bits_;
};

}  // namespace firesteel::runtime::spark
