#include "formats/csv/tokenizer.h"

#include <bit>
#include <utility>

#include "formats/io/byte_masks.h"
#include "runtime/text/utf8.h"

namespace firesteel::formats {
namespace {

const char* find_any(const char* start, const char* end, char a, char b, char c) {
  return find_byte({start, end}, start, is_any(a, b, c));
}

bool has_odd_escapes(const CsvDialect& dialect) {
  return dialect.escape == '\0' || (dialect.escape_of_escape != '\0' && dialect.escape_of_escape != dialect.escape);
}

// The delimiters, quotes and escapes of a line, one after another.
class Marks {
 public:
  Marks(std::string_view line, const CsvDialect& dialect)
      : line_(line), test_(is_any(dialect.delimiter[0], dialect.quote, dialect.escape)), mask_(mask_from(0)) {}

  // The end of the line if there are no more.
  [[gnu::always_inline]] const char* next() {
    while (mask_ == 0) {
      offset_ += 64;
      if (offset_ >= line_.size()) return line_.end();
      mask_ = mask_from(offset_);
    }
    const char* mark = line_.data() + offset_ + std::countr_zero(mask_);
    mask_ &= mask_ - 1;
    return mark;
  }

 private:
  [[gnu::always_inline]] uint64_t mask_from(size_t offset) const {
    return wide_mask_at(line_, line_.data() + offset, test_);
  }

  std::string_view line_;
  decltype(is_any(' ', ' ', ' ')) test_;
  size_t offset_ = 0;
  uint64_t mask_;
};

}  // namespace

// A quoted field that has escapes, or is not closed as it should be.
class CsvTokenizer::QuotedField {
 public:
  explicit QuotedField(CsvTokenizer& owner)
      : owner_(owner),
        dialect_(owner.dialect_),
        quote_(dialect_.quote),
        escape_(dialect_.escape),
        next_(owner.next_),
        text_(owner.unescaped_) {}

  std::string_view read() {
    text_.clear();
    if (++next_ == owner_.end_) text_ += quote_;
    while (next_ != owner_.end_) {
      if (previous_ == quote_ && loose_runs_ == 0) {
        if (owner_.at_field_end()) break;
        if (is_padding(*next_)) return after_padding();
        if (!is_special(*next_)) return as_unquoted("");
      }
      step();
    }
    return text_;
  }

 private:
  bool is_special(char c) const { return c == quote_ || c == escape_; }

  char take() {
    const size_t line_end = owner_.normalizes_in_quotes_ ? owner_.line_end_size() : 0;
    if (line_end == 0) return *next_++;
    next_ += line_end;
    return '\n';
  }

  void step() {
    if (loose_runs_ > 0 && owner_.at_field_end()) {
      --loose_runs_;
      next_ += owner_.at_delimiter() ? dialect_.delimiter.size() : owner_.line_end_size();
      previous_ = dialect_.delimiter[0];
    } else if (is_special(*next_)) {
      read_special();
    } else if (loose_runs_ > 0) {
      if (previous_ == quote_) text_ += quote_;
      text_ += previous_ = take();
    } else {
      read_ordinary();
    }
  }

  // An escape counts only before a quote or another escape.
  void read_ordinary() {
    if (previous_ == escape_ && escape_ != '\0') text_ += escape_;
    while (next_ != owner_.end_) {
      previous_ = take();
      if (is_special(previous_) || previous_ == dialect_.escape_of_escape) return;
      text_ += previous_;
    }
  }

  void read_special() {
    const char current = *next_;
    const char before = std::exchange(previous_, current);
    const bool escapes_escape = current == escape_ && before == dialect_.escape_of_escape && before != '\0';
    if (escapes_escape || (current == quote_ && before == escape_)) {
      text_ += current;
      previous_ = '\0';
    } else if (before == escape_) {
      text_ += before;
    } else if (before == quote_) {
      text_ += quote_;
      if (current != quote_) {
        ++loose_runs_;
        return;
      }
    }
    ++next_;
  }

  // Padding after the closing quote is dropped, unless more text follows it.
  std::string_view after_padding() {
    const char* start = next_;
    while (!owner_.at_field_end() && is_padding(*next_)) ++next_;
    if (owner_.at_field_end()) return text_;
    const char* second = next_ + runtime::sequence_size(*next_);
    const bool ends_in_open_quote = *next_ != quote_ && second < owner_.end_ && *second == quote_;
    const std::string_view value = as_unquoted({start, next_});
    return ends_in_open_quote && next_ == owner_.end_ ? text_ += quote_ : value;
  }

  // Text after the closing quote makes the quotes part of the value, which then ends at the next delimiter.
  std::string_view as_unquoted(std::string_view padding) {
    text_.insert(text_.begin(), quote_);
    text_.append(1, quote_).append(padding).append(owner_.read_unquoted());
    return dialect_.trims_trailing ? without_trailing_padding(text_) : text_;
  }

  CsvTokenizer& owner_;
  const CsvDialect& dialect_;
  char quote_;
  char escape_;
  const char*& next_;
  std::string& text_;
  char previous_ = '\0';
  // An escape straight after a quote starts a run that swallows the next delimiter, and after which the quotes go on.
  size_t loose_runs_ = 0;
};

CsvTokenizer::CsvTokenizer(const CsvDialect& dialect)
    : dialect_(dialect),
      has_long_delimiter_(runtime::count_code_points(dialect.delimiter) > 1),
      has_plain_quotes_(dialect.quote != '\0' && !has_odd_escapes(dialect) && dialect.delimiter[0] != dialect.quote &&
                        dialect.delimiter[0] != dialect.escape),
      separator_(dialect.line_separator) {
  if (separator_.size() == 1) line_feed_ = separator_[0];
}

void CsvTokenizer::read_stream(std::string_view line_separator) {
  is_stream_ = true;
  separator_ = line_separator;
  normalizes_in_quotes_ = dialect_.line_separator.empty() && separator_ != "\n";
}

std::optional<size_t> CsvTokenizer::split(std::string_view text, bool is_last, size_t enough_fields) {
  const char* start = text.data();
  end_ = start + text.size();
  is_last_ = is_last;
  next_ = separator_.empty() ? end_ : find_any(start, end_, line_feed_, line_feed_, separator_[0]);
  if ((next_ != end_ && !at_separator()) || !split_plain({start, next_}, enough_fields)) {
    next_ = start;
    split_any();
  }
  // A delimiter or separator that the end of the text cut in two would have been misread.
  if (!is_last && static_cast<size_t>(end_ - next_) <= separator_.size() + dialect_.delimiter.size())
    return std::nullopt;
  return next_ + line_end_size() - start;
}

// For a line whose quoted fields have no escapes, and end as they should.
bool CsvTokenizer::split_plain(std::string_view line, size_t enough_fields) {
  count_ = 0;
  if (dialect_.delimiter.size() > 1 || dialect_.trims_leading || dialect_.trims_trailing) return false;
  if (line.empty()) return true;
  const char delimiter = dialect_.delimiter[0];
  const char quote = dialect_.quote;
  const char* end = line.end();
  // Only a whole line shows where a record ends.
  if (!separator_.empty()) enough_fields = SIZE_MAX;
  Marks marks(line, dialect_);
  size_t count = 0;
  size_t room = fields_.size();
  for (const char* start = line.data(); count < enough_fields;) {
    if (count == room) [[unlikely]]
      fields_.resize(room = 2 * count + 16);
    const char* stop = marks.next();
    if (stop == start && stop != end && *stop == quote) {
      if (!has_plain_quotes_) return false;
      const char* closing = marks.next();
      while (closing != end && *closing == delimiter) closing = marks.next();
      if (closing == end || *closing != quote) return false;
      stop = marks.next();
      if (stop != closing + 1 || (stop != end && *stop != delimiter)) return false;
      fields_[count++] = closing == start + 1 ? dialect_.empty_value : std::string_view(start + 1, closing);
    } else {
      while (stop != end && *stop != delimiter) stop = marks.next();
      fields_[count++] = stop == start ? dialect_.null_value : std::string_view(start, stop);
    }
    if (stop == end) break;
    start = stop + 1;
  }
  count_ = count;
  return true;
}

void CsvTokenizer::split_any() {
  count_ = 0;
  arena_.reset();
  if (next_ == end_) return;
  skip_leading_padding();
  if (line_end_size() > 0) return;
  while (true) {
    if (at_field_end()) {
      add(dialect_.null_value);
    } else if (*next_ != dialect_.quote || dialect_.quote == '\0') {
      std::string_view value = read_unquoted();
      // An unquoted quote at the very end counts twice.
      if (has_long_delimiter_ && next_ == end_ && value.ends_with(dialect_.quote))
        value = unescaped_.assign(value) += dialect_.quote;
      if (dialect_.trims_trailing) value = without_trailing_padding(value);
      const bool counts_as_quoted = next_ == end_ || has_long_delimiter_;
      add(!value.empty() ? value : counts_as_quoted ? dialect_.empty_value : dialect_.null_value);
    } else if (!read_simply_quoted()) {
      const std::string_view value = QuotedField(*this).read();
      add(value.empty() ? dialect_.empty_value : arena_.copy(value));
    }
    if (next_ == end_ || !at_delimiter()) return;
    next_ += dialect_.delimiter.size();
    skip_leading_padding();
  }
}

bool CsvTokenizer::read_simply_quoted() {
  const char* start = next_;
  const char* stop = find_any(start + 1, end_, dialect_.quote, dialect_.escape,
                              normalizes_in_quotes_ ? separator_[0] : dialect_.quote);
  if (stop != end_ && *stop == dialect_.quote && (!has_odd_escapes(dialect_) || stop + 1 != end_)) {
    next_ = stop + 1;
    if (at_field_end()) {
      add(stop == start + 1 ? dialect_.empty_value : std::string_view(start + 1, stop));
      return true;
    }
  }
  next_ = start;
  return false;
}

// Where lines end in something else, a line feed ends unquoted text only if nothing after it does.
std::string_view CsvTokenizer::read_unquoted() {
  const char* start = next_;
  const char delimiter = dialect_.delimiter[0];
  const char separator = separator_.empty() ? delimiter : separator_[0];
  for (; !only_line_feeds_remain_; ++next_) {
    next_ = find_any(next_, end_, delimiter, separator, separator);
    if (next_ == end_) break;
    if (at_delimiter() || at_separator()) return {start, next_};
  }
  if (!separator_.empty() && is_last_) {
    only_line_feeds_remain_ = is_stream_;
    next_ = find_any(start, end_, line_feed_, line_feed_, line_feed_);
  }
  return {start, next_};
}

void CsvTokenizer::skip_leading_padding() {
  if (!dialect_.trims_leading) return;
  while (!at_field_end() && is_padding(*next_) && *next_ != dialect_.quote) ++next_;
}

void CsvTokenizer::add(std::string_view field) {
  if (count_ == fields_.size()) fields_.resize(2 * count_ + 1);
  fields_[count_++] = field;
}

bool CsvTokenizer::at_delimiter() const {
  const std::string& delimiter = dialect_.delimiter;
  return *next_ == delimiter[0] && (delimiter.size() == 1 || std::string_view(next_, end_).starts_with(delimiter));
}

bool CsvTokenizer::at_separator() const {
  return !separator_.empty() && *next_ == separator_[0] && std::string_view(next_, end_).starts_with(separator_);
}

size_t CsvTokenizer::line_end_size() const {
  if (separator_.empty() || next_ == end_) return 0;
  if (at_separator()) return separator_.size();
  return *next_ == line_feed_ ? 1 : 0;
}

}  // namespace firesteel::formats
