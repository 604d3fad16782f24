#include "formats/io/window.h"

#include <algorithm>
#include <cstring>

namespace firesteel::formats {

void Window::extend() {
  size_t size = bytes_.size();
  if (size >= max_size) throw BadFile("It has a record of 1 GiB or more, which is Firesteel's limit.");
  const size_t wanted = std::clamp(size * 2, block_size_, max_size);
  if (wanted > capacity_) {
    auto larger = std::make_unique_for_overwrite<char[]>(wanted);
    bytes_.copy(larger.get(), size);
    memory_ = std::move(larger);
    capacity_ = wanted;
  } else {
    std::memmove(memory_.get(), bytes_.data(), size);
  }
  while (size < wanted && !is_last_) {
    const size_t added = source_->read(memory_.get() + size, wanted - size);
    is_last_ = added == 0;
    size += added;
  }
  bytes_ = {memory_.get(), size};
}

std::string_view Window::whole() {
  while (!is_last_) extend();
  return bytes_;
}

void Window::skip_byte_order_mark() {
  while (bytes_.size() < byte_order_mark.size() && !is_last_) extend();
  if (bytes_.starts_with(byte_order_mark)) consume(byte_order_mark.size());
}

}  // namespace firesteel::formats
