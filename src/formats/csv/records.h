#pragma once

#include "formats/csv/tokenizer.h"
#include "formats/io/lines.h"

namespace firesteel::formats {

struct CsvLayout {
  CsvDialect dialect;
  Charset charset;
  bool spans_lines;  // a quoted field may hold a line separator

  LineStyle line_style() const { return {dialect.line_separator, charset}; }
};

// Finds the records of a piece, passing over blank lines and comments.
class CsvRecordReader {
 public:
  CsvRecordReader(const Piece& piece, const CsvLayout& layout);

  // May leave out the fields after the first `enough_fields`.
  bool next(size_t enough_fields = SIZE_MAX);
  std::span<const std::string_view> fields() const { return tokenizer_.fields(); }
  std::string_view text() const { return text_; }
  uint64_t offset() const { return offset_; }

 private:
  bool next_line(size_t enough_fields);
  bool next_in_stream();
  std::string_view first_line_separator();
  void skip_line();
  bool is_comment(std::string_view text) const;

  const CsvDialect& dialect_;
  CsvTokenizer tokenizer_;
  std::optional<LineReader> lines_;
  std::optional<Window> stream_;  // instead, where records span lines
  std::string separator_;         // of the stream
  std::string_view text_;
  uint64_t offset_ = 0;
};

}  // namespace firesteel::formats
