#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "common/arena.h"
#include "runtime/text/utf8.h"

namespace firesteel::runtime {

// As memcpy, but with no call for up to 16 bytes.
inline void copy_bytes(char* to, const char* from, size_t size) {
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

// Builds text or bytes in an arena. Others may allocate from the arena meanwhile.
class TextBuilder {
 public:
  // `capacity` is a guess at the final size.
  explicit TextBuilder(Arena& arena, size_t capacity = 32)
      : arena_(&arena), data_(arena.allocate(capacity | 1)), capacity_(capacity | 1) {}

  void append(char byte) { *extend(1) = byte; }
  void append(std::string_view text) { copy_bytes(extend(text.size()), text.data(), text.size()); }
  void append_repeated(char byte, size_t count) { std::memset(extend(count), byte, count); }
  void append_code_point(char32_t c) { commit(encode_utf8(c, reserve(4))); }

  // Room for `count` more bytes. Write there, then `commit` those that were used.
  char* reserve(size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      grow(count);
    return data_ + size_;
  }
  void commit(size_t count) { size_ += count; }
  // Adds `count` bytes for the caller to fill.
  char* extend(size_t count) {
    char* start = reserve(count);
    commit(count);
    return start;
  }
  void truncate(size_t size) { size_ = size; }

  size_t size() const { return size_; }
  // Lives as long as the arena's contents.
  std::string_view view() const { return {data_, size_}; }
  Arena& arena() const { return *arena_; }

 private:
  void grow(size_t count) {
    capacity_ = size_ + (count > capacity_ ? count : capacity_);
    data_ = relocate(*arena_, view(), capacity_);
  }
  // Takes no `this`, so that a builder can live in registers.
  static char* relocate(Arena& arena, std::string_view text, size_t capacity);

  Arena* arena_;
  char* data_;
  size_t size_ = 0;
  size_t capacity_;
};

}  // namespace firesteel::runtime
