#pragma once

// Most text is short, and its length unpredictable, so a loop over its bytes spends its time on wrong guesses. A window
// looks at a fixed number of bytes at once, with no branch on the length. It may load bytes that lie past the text,
// though never in another page, and they play no part in any answer.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace firesteel::runtime {

// Fills `width` bytes with the start of `text`, and zeros.
[[gnu::cold]] void copy_padded(std::string_view text, char* to, size_t width);

// The first `width` bytes of a text. A mask has one bit for each, and none for what lies past the end.
template <size_t width>
class Window {
 public:
  using Bytes = uint8_t __attribute__((ext_vector_type(width)));

  [[gnu::always_inline]] explicit Window(std::string_view text) : size_(std::min(text.size(), width)) {
    const char* start = text.data();
    char padded[width];
    if (!may_load(start)) [[unlikely]] {
      copy_padded(text, padded, width);
      start = padded;
    }
    asm("" : "+r"(start));  // Else the optimiser could see how small the object is, and take the load for impossible.
    std::memcpy(&bytes_, start, width);
  }

  const Bytes& bytes() const { return bytes_; }

  uint64_t all() const { return size_ == 64 ? ~uint64_t{0} : (uint64_t{1} << size_) - 1; }
  // Takes the result of comparing bytes().
  uint64_t where(const auto& holds) const {
    using Bits = bool __attribute__((ext_vector_type(width)));
    const Bits bits = __builtin_convertvector(holds, Bits);
    uint64_t mask = 0;
    std::memcpy(&mask, &bits, width / 8);
    return mask & all();
  }
  uint64_t equal_to(char byte) const { return where(bytes_ == static_cast<uint8_t>(byte)); }
  uint64_t at_least(uint8_t byte) const { return where(bytes_ >= byte); }

  // With zeros past the end.
  std::array<uint64_t, 2> words() const
    requires(width == 16)
  {
    constexpr Bytes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return std::bit_cast<std::array<uint64_t, 2>>(bytes_ & std::bit_cast<Bytes>(places < static_cast<uint8_t>(size_)));
  }

 private:
  // An empty text may be null, or lie just past a page, so the start of a page is left out too.
  static bool may_load(const char* start) {
    constexpr uintptr_t smallest_page = 4096;
    return !__has_feature(address_sanitizer) &&
           (std::bit_cast<uintptr_t>(start) - 1) % smallest_page < smallest_page - width;
  }

  Bytes bytes_;
  size_t size_;
};

// What follows `offset`, which is in range.
inline std::string_view after(std::string_view text, size_t offset) {
  return {text.data() + offset, text.size() - offset};
}

// How many bytes `copy_over` may spoil past those that it copies.
inline constexpr size_t copy_slack = 32;

// Returns the end of the copy.
inline char* copy_over(char* to, std::string_view text) {
  if (text.size() <= copy_slack) [[likely]] {
    std::memcpy(to, &Window<copy_slack>(text).bytes(), copy_slack);
  } else {
    std::memcpy(to, text.data(), text.size());
  }
  return to + text.size();
}

inline bool are_all_below(std::string_view text, uint8_t limit) {
  uint64_t found = Window<64>(text).at_least(limit);
  for (size_t at = 64; at < text.size() && found == 0; at += 64) found = Window<64>(after(text, at)).at_least(limit);
  return found == 0;
}

// Calls `visit` with each offset of `byte`, for as long as that returns true.
[[gnu::always_inline]] inline void visit_offsets(std::string_view text, char byte, auto visit) {
  for (size_t at = 0; at < text.size(); at += 64) {
    for (uint64_t found = Window<64>(after(text, at)).equal_to(byte); found != 0; found &= found - 1) {
      if (!visit(at + std::countr_zero(found))) return;
    }
  }
}

}  // namespace firesteel::runtime
