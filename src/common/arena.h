#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>
#include <vector>

namespace firesteel {

// Thrown by an arena that would pass its limit.
struct ArenaFull : std::bad_alloc {};

// Memory for temporaries: handed out by moving a pointer, and given back all at once. Runs no destructors.
class Arena {
 public:
  static constexpr size_t alignment = 8;

  Arena() = default;
  explicit Arena(size_t max_bytes) : max_bytes_(max_bytes) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  char* allocate(size_t size) {
    if (size > static_cast<size_t>(end_ - next_)) [[unlikely]]
      add_block(size);
    char* start = next_;
    next_ += padded(size);  // Cannot pass `end_`, as blocks have padded sizes.
    return start;
  }

  std::string_view copy(std::string_view text) {
    if (text.empty()) return "";
    char* bytes = allocate(text.size());
    std::memcpy(bytes, text.data(), text.size());
    return {bytes, text.size()};
  }

  // Frees everything, but keeps the newest block for reuse.
  void reset() {
    if (blocks_.size() > 1) [[unlikely]]
      drop_old_blocks();
    next_ = begin_;
  }

  size_t bytes_held() const { return bytes_held_; }

 private:
  static constexpr size_t padded(size_t size) { return (size + alignment - 1) & ~(alignment - 1); }
  void add_block(size_t at_least);
  void drop_old_blocks();

  char* next_ = nullptr;
  char* end_ = nullptr;
  char* begin_ = nullptr;
  size_t bytes_held_ = 0;
  size_t max_bytes_ = PTRDIFF_MAX;
  std::vector<std::unique_ptr<char[]>> blocks_;
};

}  // namespace firesteel
