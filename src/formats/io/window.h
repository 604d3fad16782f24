#pragma once

#include <functional>
#include <vector>

#include "formats/io/bytes.h"

namespace firesteel::formats {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// The part of a file that one thread reads: the records that start in [begin, end).
struct Piece {
  std::string path;
  // Gives the file's bytes, decompressed, from an offset on.
  std::function<std::unique_ptr<ByteSource>(uint64_t offset)> open;
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
  size_t block_size = size_t{256} << 10;  // small enough to stay in the cache

  // Instead of a file. The nth counts as lying at n times the spacing.
  std::vector<std::string_view> records;
  static constexpr uint64_t record_spacing = uint64_t{1} << 32;
};

// The bytes of a source that are in memory and not yet consumed.
class Window {
 public:
  static constexpr size_t max_size = size_t{1} << 30;

  // `offset` is where the source starts in its file.
  Window(std::unique_ptr<ByteSource> source, uint64_t offset, size_t block_size)
      : source_(std::move(source)), offset_(offset), block_size_(block_size) {}

  std::string_view bytes() const { return bytes_; }
  uint64_t offset() const { return offset_; }
  // Whether nothing follows `bytes()`.
  bool is_last() const { return is_last_; }

  void consume(size_t size) {
    bytes_.remove_prefix(size);
    offset_ += size;
  }
  // Moves the bytes and adds at least as many, so that a reader may start its record again after each call.
  void extend();
  // Extends to the end of the source.
  std::string_view whole();
  void skip_byte_order_mark();

 private:
  std::unique_ptr<ByteSource> source_;
  std::unique_ptr<char[]> memory_;
  size_t capacity_ = 0;
  std::string_view bytes_ = "";
  uint64_t offset_;
  size_t block_size_;
  bool is_last_ = false;
};

}  // namespace firesteel::formats
