#include "formats/io/lines.h"

#include <algorithm>
#include <utility>

#include "runtime/text/utf8.h"

namespace firesteel::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

std::string separator_bytes(const LineStyle& style) {
  if (style.separator.empty() || style.charset.is_utf8()) return style.separator;
  return std::string(Transcoder::encoder(style.charset).convert(style.separator, true));
}

// A reader starts one separator early, and drops all up to the first separator that it sees.
Window window_before(const Piece& piece, const std::string& separator) {
  const uint64_t start = piece.begin - std::min<uint64_t>(piece.begin, std::max<size_t>(separator.size(), 1));
  return {piece.records.empty() ? piece.open(start) : nullptr, start, piece.block_size};
}

}  // namespace

LineReader::LineReader(const Piece& piece, const LineStyle& style)
    : charset_(style.charset),
      separator_(separator_bytes(style)),
      whole_file_(style.whole_file),
      end_(piece.end),
      window_(window_before(piece, separator_)) {
  if (!piece.records.empty()) {
    records_ = piece.records;
    offset_ = -Piece::record_spacing;
  } else if (piece.begin > 0) {
    next_bytes();
  } else if (!whole_file_) {
    window_.skip_byte_order_mark();
    end_ = std::max(end_, window_.offset() + 1);
  }
}

bool LineReader::can_split(const LineStyle& style) {
  const std::string separator = separator_bytes(style);
  // Where "||" ends lines, "|||" may be cut in two ways.
  for (size_t size = 1; size < separator.size(); ++size) {
    if (separator.ends_with(separator.substr(0, size))) return false;
  }
  return !style.whole_file;
}

std::optional<std::string_view> LineReader::next() {
  if (records_) {
    if (records_->empty()) return std::nullopt;
    offset_ += Piece::record_spacing;
    return std::exchange(*records_, records_->subspan(1)).front();
  }
  const std::optional<std::string_view> line = next_bytes();
  had_bad_bytes_ = false;
  if (!line || block_is_ready_) return line;
  if (charset_.is_utf8()) {
    had_bad_bytes_ = !runtime::is_valid_utf8(*line);
    if (!had_bad_bytes_) return line;
  }
  if (!decoder_) decoder_ = Transcoder::decoder(charset_);
  return decoder_->convert(*line, true);
}

[[gnu::always_inline]] inline std::optional<std::string_view> LineReader::next_bytes() {
  offset_ = window_.offset();
  if (offset_ >= end_ || (block_.empty() && !find_block())) return std::nullopt;
  if (whole_file_) return take(block_.size(), 0);
  if (!separator_.empty()) return take(block_.find(separator_), separator_.size());
  if (!block_has_returns_) return take(block_.find('\n'), 1);
  if (line_feed_ == nullptr || line_feed_ < block_.data())
    line_feed_ = block_.data() + std::min(block_.find('\n'), block_.size());
  const std::string_view line = block_.substr(0, line_feed_ - block_.data());
  const size_t size = std::min(line.find('\r'), line.size());
  return take(size, size + 1 == line.size() ? 2 : 1);
}

std::string_view LineReader::take(size_t size, size_t separator_size) {
  const std::string_view line = block_.substr(0, size);
  const size_t consumed = std::min(line.size() + separator_size, block_.size());
  block_.remove_prefix(consumed);
  window_.consume(consumed);
  return line;
}

bool LineReader::find_block() {
  while (block_.empty()) {
    if (window_.is_last() && window_.bytes().empty()) return false;
    if (!window_.is_last()) window_.extend();
    block_ = window_.bytes().substr(0, window_.is_last() ? npos : end_of_complete_lines());
  }
  uint8_t bits = 0;
  uint8_t returns = 0;
  for (const char byte : block_) {  // in one pass, which is vectorised
    bits |= byte;
    returns |= byte == '\r' ? UINT8_MAX : 0;
  }
  block_is_ready_ = bits < 0x80 ? charset_.extends_ascii() : charset_.is_utf8() && runtime::is_valid_utf8(block_);
  block_has_returns_ = returns != 0;
  line_feed_ = nullptr;
  return true;
}

size_t LineReader::end_of_complete_lines() const {
  std::string_view bytes = window_.bytes();
  if (whole_file_) return 0;
  if (separator_.empty()) {
    if (bytes.ends_with('\r')) bytes.remove_suffix(1);  // A line feed may follow.
    const size_t last = bytes.find_last_of("\r\n");
    return last == npos ? 0 : last + 1;
  }
  size_t end = 0;
  for (size_t found = 0; (found = bytes.find(separator_, end)) != npos;) end = found + separator_.size();
  return end;
}

}  // namespace firesteel::formats
