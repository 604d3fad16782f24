#include "runtime/spark/number_format.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/error.h"
#include "common/names.h"
#include "runtime/decimal/decimal_text.h"
#include "runtime/text/ascii.h"

namespace firesteel::runtime::spark {
namespace {

bool take(std::string_view& text, std::string_view expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(expected.size());
  return true;
}

std::string_view take_placeholders(std::string_view& format) {
  const std::string_view digits = format.substr(0, format.find_first_not_of("09"));
  format.remove_prefix(digits.size());
  return digits;
}

// Appends the digits to `digits`, passing over white space, and gives the size of each run between commas.
std::vector<size_t> take_groups(std::string_view& text, std::string& digits) {
  std::vector<size_t> sizes = {0};
  for (; !text.empty() && (is_ascii_digit(text[0]) || is_ascii_space(text[0]) || text[0] == ',');
       text.remove_prefix(1)) {
    if (text[0] == ',') sizes.push_back(0);
    if (!is_ascii_digit(text[0])) continue;
    digits += text[0];
    ++sizes.back();
  }
  return sizes;
}

}  // namespace

NumberFormat::Sign NumberFormat::take_sign(std::string_view& format) {
  return take(format, "S") ? Sign::Always : take(format, "MI") ? Sign::IfNegative : Sign::None;
}

NumberFormat::NumberFormat(std::string_view format) {
  const std::string capitals = ascii_upper(format);
  std::string_view rest = capitals;
  before_ = take_sign(rest);
  has_dollar_ = take(rest, "$");
  for (bool more = rest.starts_with('0') || rest.starts_with('9'); more; more = take(rest, ",") || take(rest, "G")) {
    const std::string_view digits = take_placeholders(rest);
    groups_.push_back({digits.size(), digits.starts_with('0')});
    whole_digits_ += static_cast<int>(digits.size());
  }
  has_point_ = take(rest, ".") || take(rest, "D");
  scale_ = static_cast<int>(take_placeholders(rest).size());
  after_ = take(rest, "PR") ? Sign::Brackets : take_sign(rest);
  if (!rest.empty() || precision() == 0 || (before_ == after_ && before_ != Sign::None) ||
      std::ranges::count(groups_, 0U, &Group::size) > 0) {
    throw analysis_error(
        "INVALID_FORMAT.UNEXPECTED_TOKEN",
        fmt::format("The format is invalid: '{}'. It must match [MI|S] [$] [0|9|G|,]* [.|D] [0|9]* [PR|MI|S].",
                    capitals));
  }
  if (precision() > max_digits<Int128>) throw unsupported("a number format with more than 38 digits");
}

std::string NumberFormat::whole_part(std::string_view digits) const {
  std::string padded = std::string(whole_digits_ - digits.size(), ' ').append(digits);
  std::string text;
  for (const auto& [size, has_zeros] : groups_) {
    if (!text.empty()) text += is_ascii_digit(text.back()) ? ',' : ' ';
    for (const char digit : padded.substr(0, size)) text += digit == ' ' && has_zeros ? '0' : digit;
    padded.erase(0, size);
  }
  return text;
}

std::string NumberFormat::print(Int128 unscaled, int scale) const {
  const bool negative = unscaled < 0;
  const std::string digits = fmt::format("{:0>{}}", negative ? -unscaled : unscaled, scale + 1);
  std::string whole = digits.substr(0, digits.size() - scale);
  std::string fraction = digits.substr(whole.size());
  whole.erase(0, whole.find_first_not_of('0'));
  fraction.erase(fraction.find_last_not_of('0') + 1);
  if (std::ssize(whole) > whole_digits_ || std::ssize(fraction) > scale_) {
    whole.assign(whole_digits_, '#');
    fraction.assign(scale_, '#');
  }
  fraction.resize(scale_, '0');

  std::string text = (has_dollar_ ? "$" : "") + whole_part(whole);
  // A leading sign moves up to the digits, unless a dollar is in the way.
  std::string opening = after_ == Sign::Brackets && negative ? "<" : "";
  if (before_ != Sign::None) opening += negative ? '-' : before_ == Sign::Always ? '+' : ' ';
  text.insert(std::min(text.find_first_not_of(' '), text.size()), opening);
  if (has_point_ && text.ends_with(' ')) text.back() = '0';
  if (has_point_) text += fraction.empty() ? " " : "." + fraction;
  if (after_ == Sign::Always || (after_ != Sign::None && negative)) {
    text.insert(text.find_last_not_of(' ') + 1, 1, after_ == Sign::Brackets ? '>' : negative ? '-' : '+');
  } else if (after_ != Sign::None) {
    text.append(after_ == Sign::Brackets ? 2 : 1, ' ');
  }
  return text;
}

// The text may leave out groups on the left.
bool NumberFormat::fits_groups(const std::vector<size_t>& sizes) const {
  if (sizes.size() > groups_.size()) return false;
  const size_t missing = groups_.size() - sizes.size();
  for (size_t i = 0; i < groups_.size(); ++i) {
    const size_t size = i < missing ? 0 : sizes[i - missing];
    if (groups_[i].has_zeros ? size != groups_[i].size : size > groups_[i].size) return false;
  }
  return true;
}

std::optional<Int128> NumberFormat::read(std::string_view text) const {
  bool negative = false;
  const auto read_sign = [&](Sign sign) {
    if (sign == Sign::Always && take(text, "+")) return;
    negative ^= (sign == Sign::Always || sign == Sign::IfNegative) && take(text, "-");
  };
  const bool in_brackets = after_ == Sign::Brackets && take(text, "<");
  read_sign(before_);
  std::string digits;
  if ((has_dollar_ && !take(text, "$") && !text.empty()) ||
      (!groups_.empty() && !fits_groups(take_groups(text, digits))))
    return std::nullopt;
  const size_t whole_size = digits.size();
  if (has_point_ && take(text, ".") && scale_ > 0 &&
      (take_groups(text, digits).size() > 1 || digits.size() > whole_size + scale_))
    return std::nullopt;
  read_sign(after_);
  digits.resize(whole_size + scale_, '0');
  const std::optional<ParsedDecimal> number = parse_decimal(digits);
  if ((in_brackets && !take(text, ">")) || !text.empty() || !number) return std::nullopt;
  return negative != in_brackets ? -number->digits : number->digits;
}

}  // namespace firesteel::runtime::spark
