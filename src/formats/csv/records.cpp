#include "formats/csv/records.h"

#include <algorithm>

namespace firesteel::formats {

CsvRecordReader::CsvRecordReader(const Piece& piece, const CsvLayout& layout)
    : dialect_(layout.dialect), tokenizer_(dialect_), separator_(dialect_.line_separator) {
  if (layout.spans_lines) {
    stream_.emplace(decoded(piece.open(0), layout.charset), 0, piece.block_size);
    stream_->skip_byte_order_mark();
    if (separator_.empty()) separator_ = first_line_separator();
    tokenizer_.read_stream(separator_);
  } else {
    lines_.emplace(piece, layout.line_style());
  }
}

bool CsvRecordReader::next(size_t enough_fields) { return lines_ ? next_line(enough_fields) : next_in_stream(); }

bool CsvRecordReader::is_comment(std::string_view text) const {
  return !dialect_.comment.empty() && text.starts_with(dialect_.comment);
}

bool CsvRecordReader::next_line(size_t enough_fields) {
  while (const std::optional<std::string_view> line = lines_->next()) {
    if (std::ranges::all_of(*line, is_padding) || is_comment(*line)) continue;
    text_ = *line;
    offset_ = lines_->offset();
    // Under a separator of two characters, a line may start with line feeds.
    tokenizer_.split(separator_.size() < 2 ? text_ : text_.substr(text_.find_first_not_of('\n')), true, enough_fields);
    return true;
  }
  return false;
}

bool CsvRecordReader::next_in_stream() {
  while (true) {
    const std::string_view bytes = stream_->bytes();
    if (bytes.empty() && stream_->is_last()) return false;
    if (is_comment(bytes)) {
      skip_line();
    } else if (const std::optional<size_t> size = tokenizer_.split(bytes, stream_->is_last())) {
      text_ = bytes.substr(0, *size);
      if (text_.ends_with('\n')) text_.remove_suffix(text_.ends_with("\r\n") ? 2 : 1);
      offset_ = stream_->offset();
      stream_->consume(*size);
      if (!fields().empty()) return true;
    } else {
      stream_->extend();
    }
  }
}

void CsvRecordReader::skip_line() {
  size_t end = 0;
  while ((end = stream_->bytes().find(separator_)) == std::string_view::npos && !stream_->is_last()) stream_->extend();
  stream_->consume(end == std::string_view::npos ? stream_->bytes().size() : end + separator_.size());
}

// The first line's ending is the file's, even if it lies in quotes.
std::string_view CsvRecordReader::first_line_separator() {
  while (true) {
    const std::string_view bytes = stream_->bytes();
    const std::string_view ending = bytes.substr(std::min(bytes.find_first_of("\r\n"), bytes.size()), 2);
    if (ending.size() == 2 || stream_->is_last()) {
      if (ending == "\r\n") return "\r\n";
      return ending.starts_with('\r') ? "\r" : "\n";
    }
    stream_->extend();
  }
}

}  // namespace firesteel::formats
