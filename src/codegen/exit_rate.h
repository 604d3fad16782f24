#pragma once

#include <cstdint>

namespace firesteel::codegen {

// Tells when so many rows exit that the kernel only adds to the interpreter's time.
class ExitRate {
 public:
  void note(uint64_t rows, uint64_t exits) {
    rows_ += rows;
    exits_ += exits;
  }
  bool is_too_high() const { return rows_ >= enough_to_judge && exits_ > rows_ / 10 * 9; }

 private:
  static constexpr uint64_t enough_to_judge = 8192;

  uint64_t rows_ = 0;
  uint64_t exits_ = 0;
};

}  // namespace firesteel::codegen
