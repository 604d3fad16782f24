// Files of plain lines.

#include <fmt/core.h>

#include "formats/format.h"

namespace firesteel::formats {
namespace {

void require_one_string(std::span<const Field> fields) {
  for (const Field& field : fields) {
    if (!field.type.is(TypeId::String)) throw unsupported_column("Text", field);
  }
  if (fields.size() <= 1) return;
  throw analysis_error(
      "", fmt::format("Text data source supports only a single column, and you have {} columns.", fields.size()));
}

// Spark does not decode text files: it uses the option only to spell the separator.
std::string take_separator(Options& options) {
  std::string separator = take_line_separator(options);
  separator.empty() ? options.pass_over({"encoding"}) : options.take_default("encoding", "UTF-8");
  return separator;
}

class TextRecords final : public Records {
 public:
  TextRecords(const Piece& piece, const LineStyle& style) : lines_(piece, style) {}

  std::optional<size_t> next() override {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) return std::nullopt;
    line_ = *line;
    return 1;
  }
  bool convert(size_t /*index*/, ColumnWriters columns, size_t row) override {
    if (!columns.empty()) columns[0]->set_text(row, line_);
    return true;
  }
  std::string problem() const override { return ""; }
  std::string_view text() const override { return line_; }
  uint64_t offset() const override { return lines_.offset(); }

 private:
  LineReader lines_;
  std::string_view line_;
};

class TextInput final : public InputFormat {
 public:
  explicit TextInput(Options& options)
      : style_{.separator = take_separator(options), .whole_file = options.take_flag("wholetext", false)} {}

  bool can_split() const override { return LineReader::can_split(style_); }

  std::vector<Field> infer_schema(std::span<const Piece> /*pieces*/, const ForEachPiece& /*for_each*/) const override {
    return {{"value", TypeId::String}};
  }

  std::function<RowReader(const Piece&)> reader(std::span<const Field> schema,
                                                std::span<const size_t> wanted) const override {
    std::vector<Field> fields = wanted_fields(schema, wanted, {});
    require_one_string(fields);
    return [this, fields = std::move(fields)](const Piece& piece) {
      return RowReader(std::make_unique<TextRecords>(piece, style_), fields, {});
    };
  }

 private:
  LineStyle style_;
};

}  // namespace

std::unique_ptr<InputFormat> text_input(Options& options, const plan::Settings& /*settings*/) {
  return std::make_unique<TextInput>(options);
}

OutputFormat text_output(std::span<const Field> fields, Options& options, const plan::Settings& /*settings*/) {
  require_one_string(fields);
  const std::string separator = take_separator(options);
  return {.extension = ".txt",
          .compression = take_compression(options),
          .print = [separator = separator.empty() ? "\n" : separator](runtime::TextBuilder& out,
                                                                      std::span<const ColumnView> columns, size_t row) {
            if (!columns[0].is_null(row)) out.append(columns[0].text(row));
            out.append(separator);
          }};
}

}  // namespace firesteel::formats
