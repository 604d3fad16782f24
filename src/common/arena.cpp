#include "common/arena.h"

#include <algorithm>

namespace firesteel {

void Arena::add_block(size_t at_least) {
  constexpr size_t smallest = size_t{4} << 10;
  constexpr size_t largest_unasked = size_t{4} << 20;
  if (at_least > max_bytes_ || bytes_held_ > max_bytes_ - at_least) throw ArenaFull();
  const size_t size = std::max(padded(at_least), std::clamp(bytes_held_, smallest, largest_unasked));
  begin_ = next_ = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
  end_ = begin_ + size;
  bytes_held_ += size;
}

void Arena::drop_old_blocks() {
  blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  bytes_held_ = static_cast<size_t>(end_ - begin_);
}

}  // namespace firesteel
