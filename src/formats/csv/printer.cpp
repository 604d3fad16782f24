#include "formats/csv/printer.h"

#include <algorithm>

#include "formats/format.h"
#include "formats/io/byte_masks.h"
#include "runtime/text/ascii.h"
#include "runtime/text/binary_text.h"

namespace firesteel::formats {

using runtime::TextBuilder;

CsvPrinter::CsvPrinter(std::span<const Field> fields, Options& options, const plan::Settings& settings)
    : fields_(fields.begin(), fields.end()),
      dialect_(options, CsvDialect::Use::Writing),
      scalars_(options, settings),
      quotes_all_(options.take_flag("quoteAll", false)),
      quoted_sequences_{dialect_.delimiter, "\n", "\r"} {
  if (dialect_.comment.empty()) dialect_.comment = "#";
  if (dialect_.line_separator.empty()) dialect_.line_separator = "\n";
  const std::string& separator = dialect_.line_separator;
  for (size_t at = 0; at < separator.size(); at += quoted_sequences_.back().size())
    quoted_sequences_.push_back(separator.substr(at, runtime::sequence_size(separator[at])));
  if (options.take_flag("escapeQuotes", true)) quoted_sequences_.emplace_back(1, dialect_.quote);
  for (const std::string& sequence : quoted_sequences_) starts_sequence_[static_cast<uint8_t>(sequence[0])] = true;
  constexpr std::string_view in_numbers = "0123456789+-.EINafinty";
  numbers_are_plain_ = std::ranges::all_of(in_numbers, [this](const char& c) { return is_plain({&c, 1}); });
}

void CsvPrinter::append_header(TextBuilder& out) const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (i > 0) out.append(dialect_.delimiter);
    append_value(out, fields_[i].name, i == 0);
  }
}

void CsvPrinter::append_row(TextBuilder& out, std::span<const ColumnView> columns, size_t row) const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (i > 0) out.append(dialect_.delimiter);
    const DataType& type = fields_[i].type;
    if (columns[i].is_null(row)) {
      append_field(out, dialect_.null_value, i == 0, true);
    } else if (type.is(TypeId::String)) {
      const std::string_view text = columns[i].text(row);
      is_plain(text) ? out.append(text) : append_value(out, text, i == 0);
    } else {
      const size_t start = out.size();
      type.is(TypeId::Binary) ? runtime::append_spaced_hex(out, columns[i].text(row))
                              : scalars_.append(out, type, columns[i], row);
      if ((type.is_numeric() && numbers_are_plain_) || is_plain(out.view().substr(start))) continue;
      const std::string text(out.view().substr(start));
      out.truncate(start);
      append_value(out, text, i == 0);
    }
  }
}

// Whether it is surely written as it is.
inline bool CsvPrinter::is_plain(std::string_view text) const {
  if (quotes_all_ || text.empty() || is_padding(text.front()) || is_padding(text.back())) return false;
  return text.front() != dialect_.quote && text.front() != dialect_.comment[0] && !may_need_quotes(text);
}

inline bool CsvPrinter::may_need_quotes(std::string_view text) const {
  if (text.size() >= block_size && dialect_.line_separator == "\n")
    return find_byte(text, text.begin(), is_any(dialect_.delimiter[0], dialect_.quote, '\n', '\r')) != text.end();
  bool found = false;
  for (const char c : text) found |= starts_sequence_[static_cast<uint8_t>(c)];
  return found;
}

void CsvPrinter::append_value(TextBuilder& out, std::string_view text, bool is_first) const {
  const bool is_empty =
      dialect_.trims_leading || dialect_.trims_trailing ? std::ranges::all_of(text, is_padding) : text.empty();
  append_field(out, is_empty ? dialect_.empty_value : text, is_first, is_empty);
}

// A marker is the text for null or for the empty string, which may come with its own quotes.
void CsvPrinter::append_field(TextBuilder& out, std::string_view text, bool is_first, bool is_marker) const {
  const char quote = dialect_.quote;
  if (is_marker && text.size() >= 2 && text.front() == quote && text.back() == quote) return out.append(text);
  const bool looks_like_comment = is_first && text.starts_with(dialect_.comment);
  while (dialect_.trims_leading && !text.empty() && is_padding(text.front())) text.remove_prefix(1);
  const bool is_quoted = quotes_all_ || looks_like_comment || text.starts_with(quote) || needs_quotes(text);
  if (dialect_.trims_trailing) text = without_trailing_padding(text);
  if (!is_quoted) return out.append(text);
  out.append(quote);
  const size_t unchanged = find_byte(text, text.begin(), is_any(quote, dialect_.escape, '\n')) - text.begin();
  out.append(text.substr(0, unchanged));
  for (const char c : text.substr(unchanged)) {
    if (c == quote) {
      out.append(dialect_.escape);
    } else if (c == dialect_.escape && dialect_.escape_of_escape != '\0') {
      out.append(dialect_.escape_of_escape);
    }
    c == '\n' && dialect_.line_separator.size() > 1 ? out.append(dialect_.line_separator) : out.append(c);
  }
  out.append(quote);
}

bool CsvPrinter::needs_quotes(std::string_view text) const {
  const auto is_in_text = [text](const std::string& sequence) { return text.find(sequence) != std::string_view::npos; };
  return may_need_quotes(text) && std::ranges::any_of(quoted_sequences_, is_in_text);
}

OutputFormat csv_output(std::span<const Field> fields, Options& options, const plan::Settings& settings) {
  for (const Field& field : fields) {
    require_csv_type(field);
  }
  const CsvPrinter printer(fields, options, settings);
  const std::string extension = options.take("extension").value_or("csv");
  if (extension.empty() || !std::ranges::all_of(extension, runtime::is_ascii_alnum))
    throw invalid_option("extension", "made of letters and digits", extension);
  OutputFormat format{.extension = "." + extension,
                      .compression = compression_named(options.take("compression", "codec").value_or("none")),
                      .charset = take_charset(options).value_or(Charset())};
  if (options.take_flag("header", false)) {
    Arena arena;
    TextBuilder header(arena);
    printer.append_header(header);
    format.header = std::string(header.view()) + printer.line_separator();
  }
  // Spark writes no empty line, so a row of a single null leaves no trace.
  format.print = [printer](TextBuilder& out, std::span<const ColumnView> columns, size_t row) {
    const size_t start = out.size();
    printer.append_row(out, columns, row);
    if (out.size() > start) out.append(printer.line_separator());
  };
  return format;
}

}  // namespace firesteel::formats
