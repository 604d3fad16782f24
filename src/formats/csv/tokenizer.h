#pragma once

// Splits CSV text into fields. Where the quoting is odd, it does what Spark's parser, univocity, does.

#include <optional>
#include <span>
#include <vector>

#include "common/arena.h"
#include "formats/csv/dialect.h"

namespace firesteel::formats {

class CsvTokenizer {
 public:
  explicit CsvTokenizer(const CsvDialect& dialect);

  // For text of many records, each call's starting where the last record ended.
  void read_stream(std::string_view line_separator);

  // Reads the first record of `text`, and gives its size with its line separator. Gives nothing if the record may go on
  // and more text follows. May stop after `enough_fields`.
  std::optional<size_t> split(std::string_view text, bool is_last, size_t enough_fields = SIZE_MAX);
  // None for an empty line. An empty field is the dialect's null value. These last while the text does, until the next
  // call.
  std::span<const std::string_view> fields() const { return {fields_.data(), count_}; }

 private:
  class QuotedField;

  bool split_plain(std::string_view line, size_t enough_fields);
  void split_any();
  bool read_simply_quoted();
  std::string_view read_unquoted();
  void skip_leading_padding();
  void add(std::string_view field);

  bool at_delimiter() const;
  bool at_separator() const;
  size_t line_end_size() const;
  bool at_field_end() const { return next_ == end_ || at_delimiter() || line_end_size() > 0; }

  const CsvDialect& dialect_;
  bool has_long_delimiter_;
  bool has_plain_quotes_;
  std::string separator_;              // empty where nothing in the text ends a record
  char line_feed_ = '\n';              // ends a record too, where it follows no unquoted text
  bool normalizes_in_quotes_ = false;  // a separator becomes a line feed
  bool is_stream_ = false;
  bool only_line_feeds_remain_ = false;  // in the stream

  const char* next_ = nullptr;
  const char* end_ = nullptr;
  bool is_last_ = true;
  std::vector<std::string_view> fields_;
  size_t count_ = 0;
  std::string unescaped_;
  Arena arena_;
};

}  // namespace firesteel::formats
