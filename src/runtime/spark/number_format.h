#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/column.h"

namespace firesteel::runtime::spark {

// The formats of to_char and to_number: [MI|S] [$] digits and commas [. digits] [PR|MI|S]
class NumberFormat {
 public:
  // Throws Spark's error for a bad format.
  explicit NumberFormat(std::string_view format);

  int precision() const { return whole_digits_ + scale_; }
  int scale() const { return scale_; }

  // A number that has too many digits on either side of the point becomes # signs.
  std::string print(Int128 unscaled, int scale) const;
  // Unscaled, at `scale()`.
  std::optional<Int128> read(std::string_view text) const;

 private:
  enum class Sign { None, Always, IfNegative, Brackets };
  // The digits between two commas.
  struct Group {
    size_t size;
    bool has_zeros;  // so that all its digits are there
  };

  static Sign take_sign(std::string_view& format);
  std::string whole_part(std::string_view digits) const;
  bool fits_groups(const std::vector<size_t>& sizes) const;

  Sign before_ = Sign::None;
  Sign after_ = Sign::None;
  bool has_dollar_ = false;
  bool has_point_ = false;
  std::vector<Group> groups_;
  int whole_digits_ = 0;
  int scale_ = 0;
};

}  // namespace firesteel::runtime::spark
