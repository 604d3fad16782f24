#pragma once

#include <optional>
#include <span>

#include "formats/io/charset.h"
#include "formats/io/window.h"

namespace firesteel::formats {

struct LineStyle {
  std::string separator;  // empty for any of \n, \r\n and \r
  Charset charset;
  bool whole_file = false;  // as one line
};

// Splits a piece into lines as Hadoop does: by bytes, which are decoded afterwards.
class LineReader {
 public:
  LineReader(const Piece& piece, const LineStyle& style);

  // Valid UTF-8, which lasts until the next call.
  std::optional<std::string_view> next();
  // Of the last line.
  uint64_t offset() const { return offset_; }
  bool had_bad_bytes() const { return had_bad_bytes_; }

  // Whether a line's start can be told without reading the file from its start.
  static bool can_split(const LineStyle& style);

 private:
  std::optional<std::string_view> next_bytes();
  bool find_block();
  size_t end_of_complete_lines() const;
  std::string_view take(size_t size, size_t separator_size);

  std::optional<std::span<const std::string_view>> records_;  // those that are left, where there is no file
  Charset charset_;
  std::string separator_;
  bool whole_file_;
  uint64_t end_;
  Window window_;
  std::optional<Transcoder> decoder_;

  std::string_view block_;       // complete lines, at the start of the window
  bool block_is_ready_ = false;  // needs no decoding
  bool block_has_returns_ = false;
  const char* line_feed_ = nullptr;  // the next one, or the block's end
  uint64_t offset_ = 0;
  bool had_bad_bytes_ = false;
};

}  // namespace firesteel::formats
