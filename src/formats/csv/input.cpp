// CSV files as tables.

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "formats/csv/records.h"
#include "formats/csv/values.h"
#include "formats/format.h"
#include "runtime/text/case_mapping.h"

namespace firesteel::formats {
namespace {

class CsvRecords final : public Records {
 public:
  CsvRecords(const Piece& piece, const CsvLayout& layout, bool has_header, CsvRowConverter converter)
      : reader_(piece, layout), converter_(std::move(converter)), fields_needed_(converter_.fields_needed()) {
    if (has_header && piece.begin == 0) reader_.next();
  }

  std::optional<size_t> next() override { return reader_.next(fields_needed_) ? std::optional(1) : std::nullopt; }
  bool convert(size_t /*index*/, ColumnWriters columns, size_t row) override {
    return converter_.convert(reader_.fields(), columns, row);
  }
  std::string problem() const override { return converter_.problem(reader_.fields()); }
  std::string_view text() const override { return reader_.text(); }
  uint64_t offset() const override { return reader_.offset(); }

 private:
  CsvRecordReader reader_;
  CsvRowConverter converter_;
  size_t fields_needed_;
};

// Spark's parser has a limit, which scripts raise. Ours has none.
void take_field_size_limit(Options& options) {
  constexpr int64_t plenty_of_characters = 100'000;
  const int64_t characters = options.take_integer("maxCharsPerColumn", -1);
  if (characters != -1 && characters < plenty_of_characters)
    throw unsupported(fmt::format("the option maxCharsPerColumn below {}", plenty_of_characters));
}

class CsvInput final : public InputFormat {
 public:
  CsvInput(Options& options, const plan::Settings& settings)
      : layout_{CsvDialect(options, CsvDialect::Use::Reading), take_charset(options).value_or(Charset()),
                options.take_flag("multiLine", false)},
        values_(options, settings, layout_.dialect.null_value),
        policy_(options, settings),
        has_header_(options.take_flag("header", false)),
        infers_types_(options.take_flag("inferSchema", false)),
        prunes_(options.take_flag("columnPruning",
                                  !layout_.spans_lines && settings.flag("spark.sql.csv.parser.columnPruning.enabled"))),
        max_columns_(options.take_integer("maxColumns", 20480)),
        is_case_sensitive_(settings.case_sensitive()) {
    options.take_default("enforceSchema", "true");
    options.take_default("unescapedQuoteHandling", "STOP_AT_DELIMITER");
    infers_types_ ? take_sampling_ratio(options) : options.pass_over({"samplingRatio"});
    take_field_size_limit(options);
  }

  bool can_split() const override { return !layout_.spans_lines && LineReader::can_split(layout_.line_style()); }

  std::vector<Field> infer_schema(std::span<const Piece> pieces, const ForEachPiece& for_each) const override {
    const FirstRecord first = find_first_record(pieces);
    std::vector<DataType> types(first.names.size());
    if (infers_types_) {
      std::vector<std::vector<DataType>> by_piece(pieces.size());
      for_each([&](size_t index) { by_piece[index] = infer_types(pieces[index], first); });
      for (const std::vector<DataType>& seen : by_piece) {
        for (size_t i = 0; i < types.size(); ++i) types[i] = values_.merged(types[i], seen[i]);
      }
    }
    return csv_schema(first.names, types);
  }

  std::function<RowReader(const Piece&)> reader(std::span<const Field> schema,
                                                std::span<const size_t> wanted) const override {
    for (const Field& field : schema) {
      require_csv_type(field);
    }
    std::vector<Field> fields = wanted_fields(schema, wanted, policy_);
    refuse_intervals(fields, "CSV");
    const std::optional<size_t> corrupt = policy_.find_corrupt_field(schema);
    std::vector<size_t> positions;
    for (const size_t index : wanted) {
      if (index != corrupt) positions.push_back(corrupt && index > *corrupt ? index - 1 : index);
    }
    // Spark notices a record of the wrong length only if it reads all the columns.
    std::optional<size_t> width = schema.size() - (corrupt ? 1 : 0);
    if (prunes_ && positions.size() < width) width.reset();
    return [=, this, data_fields = policy_.data_fields(fields)](const Piece& piece) {
      CsvRowConverter converter(values_, data_fields, positions, width);
      return RowReader(std::make_unique<CsvRecords>(piece, layout_, has_header_, std::move(converter)), fields,
                       policy_);
    };
  }

 private:
  struct FirstRecord {
    std::string text;
    std::vector<std::string> names;
  };

  FirstRecord find_first_record(std::span<const Piece> pieces) const {
    FirstRecord first;
    for (size_t i = 0; i < pieces.size() && first.names.empty(); ++i) {
      while_reading(pieces[i].path, [&] {
        CsvRecordReader reader(pieces[i], layout_);
        if (reader.next()) first = {std::string(reader.text()), column_names(reader.fields())};
      });
    }
    return first;
  }

  // A blank name becomes _c and its position, and each of several equal names gets its position added.
  std::vector<std::string> column_names(CsvFields header) const {
    if (std::ssize(header) > max_columns_)
      throw BadFile(
          fmt::format("It has {} columns, and the option maxColumns allows {}.", header.size(), max_columns_));
    Arena arena;
    const auto key = [&](std::string_view name) { return is_case_sensitive_ ? name : runtime::to_lower(name, arena); };
    std::unordered_map<std::string_view, size_t> counts;
    for (const std::string_view name : header) ++counts[key(name)];
    std::vector<std::string> names;
    for (const std::string_view name : header) {
      const bool is_blank = !has_header_ || name.empty() || name == layout_.dialect.null_value;
      const bool is_numbered = is_blank || counts[key(name)] > 1;
      names.push_back(std::string(is_blank ? "_c" : name) + (is_numbered ? std::to_string(names.size()) : ""));
    }
    return names;
  }

  // Where records are lines, Spark tells a header by its text and not by its place.
  std::vector<DataType> infer_types(const Piece& piece, const FirstRecord& first) const {
    std::vector<DataType> types(first.names.size());
    CsvRecordReader reader(piece, layout_);
    if (has_header_ && layout_.spans_lines) reader.next();
    // A string stays one, so the last fields need not be found once they are all strings.
    for (size_t open = types.size(); open > 0 && reader.next(open);) {
      if (has_header_ && !layout_.spans_lines && reader.text() == first.text) continue;
      if (!values_.observe(reader.fields(), std::span(types).first(open))) continue;
      while (open > 0 && types[open - 1].is(TypeId::String)) --open;
    }
    return types;
  }

  CsvLayout layout_;
  CsvValues values_;
  MalformedPolicy policy_;
  bool has_header_;
  bool infers_types_;
  bool prunes_;
  int64_t max_columns_;
  bool is_case_sensitive_;
};

}  // namespace

std::unique_ptr<InputFormat> csv_input(Options& options, const plan::Settings& settings) {
  return std::make_unique<CsvInput>(options, settings);
}

}  // namespace firesteel::formats
