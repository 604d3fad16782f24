// JSON files as tables.

#include <fmt/core.h>

#include "formats/format.h"
#include "formats/json/converter.h"
#include "formats/json/inference.h"

namespace firesteel::formats {
namespace {

constexpr std::string_view not_json = "It is not valid JSON.";
constexpr std::string_view not_objects = "It is neither an object nor an array of objects.";

struct JsonLayout {
  LineStyle lines;
  runtime::JsonDialect dialect;
  bool names_charset;
};

JsonLayout take_layout(Options& options) {
  const std::optional<Charset> charset = take_charset(options);
  const LineStyle lines{take_line_separator(options), charset.value_or(Charset()),
                        options.take_flag("multiLine", false)};
  if (!lines.whole_file && (lines.charset.name() == "UTF-16" || lines.charset.name() == "UTF-32"))
    throw invalid_option("encoding", "one with a byte order unless multiLine is set", lines.charset.name());
  if (!lines.whole_file && !lines.charset.is_utf8() && lines.separator.empty()) {
    throw Error(ErrorKind::IllegalArgument, "",
                fmt::format("The lineSep option must be specified for the {} encoding", lines.charset.name()));
  }
  return {lines, take_json_dialect(options), charset.has_value()};
}

// The lines of a piece that are not blank, or a whole file, parsed.
class DocumentReader {
 public:
  DocumentReader(const Piece& piece, const JsonLayout& layout)
      : layout_(layout), lines_(piece, layout.lines), document_(layout.dialect) {}

  bool next() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      text_ = *line;
      const std::string_view json = text_.substr(text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
      if (is_blank_json(json)) continue;
      if (layout_.lines.whole_file && !layout_.names_charset && json.substr(0, 8).find('\0') != std::string_view::npos)
        throw BadFile("It is not UTF-8, and Firesteel does not guess: set the option \"encoding\".");
      root_ = lines_.had_bad_bytes() && !layout_.names_charset ? nullptr : document_.parse(json);
      return true;
    }
    return false;
  }

  // Null if the text is not valid.
  const JsonNode* root() const { return root_; }
  bool adds_no_type() const { return document_.adds_no_type(); }
  std::string_view text() const { return text_; }
  uint64_t offset() const { return lines_.offset(); }

 private:
  const JsonLayout& layout_;
  LineReader lines_;
  JsonDocument document_;
  std::string_view text_;
  const JsonNode* root_ = nullptr;
};

// Spark keeps a value's spelling only where it can get at the file's own bytes.
JsonAsText text_style(const Piece& piece, const JsonLayout& layout) {
  const bool is_streamed = layout.lines.whole_file && compression_of_file(piece.path) != Compression::None;
  return layout.names_charset || is_streamed || !piece.records.empty() ? JsonAsText::Rewritten : JsonAsText::AsWritten;
}

class JsonRecords final : public Records {
 public:
  JsonRecords(const Piece& piece, const JsonLayout& layout, const TimeReader& times, const JsonTarget& target)
      : reader_(piece, layout), converter_(times, layout.dialect, text_style(piece, layout)), target_(target) {}

  // An array has a row for each object in it.
  std::optional<size_t> next() override {
    if (!reader_.next()) return std::nullopt;
    objects_.clear();
    const JsonNode* root = reader_.root();
    is_objects_ = root != nullptr;
    const auto add = [this](const JsonNode& node) {
      objects_.push_back(&node);
      is_objects_ &= node.token == JsonToken::BeginObject;
    };
    if (root != nullptr) root->token == JsonToken::BeginArray ? root->for_each_element(add) : add(*root);
    return is_objects_ ? objects_.size() : 1;
  }

  bool convert(size_t index, ColumnWriters columns, size_t row) override {
    converter_.start_record();
    if (is_objects_) return converter_.convert_fields(*objects_[index], target_, columns, row);
    for (ColumnWriter* column : columns) column->set_null(row);
    return false;
  }

  std::string problem() const override {
    return is_objects_ ? converter_.problem() : std::string(reader_.root() == nullptr ? not_json : not_objects);
  }
  std::string_view text() const override { return reader_.text(); }
  uint64_t offset() const override { return reader_.offset(); }

 private:
  DocumentReader reader_;
  JsonConverter converter_;
  const JsonTarget& target_;
  std::vector<const JsonNode*> objects_;
  bool is_objects_ = false;
};

class JsonInput final : public InputFormat {
 public:
  JsonInput(Options& options, const plan::Settings& settings)
      : layout_(take_layout(options)), times_(options, settings), inference_(options), policy_(options, settings) {
    take_sampling_ratio(options);
  }

  bool can_split() const override { return LineReader::can_split(layout_.lines); }

  std::vector<Field> infer_schema(std::span<const Piece> pieces, const ForEachPiece& for_each) const override {
    std::vector<Sighting> by_piece(pieces.size());
    for_each([&](size_t index) { by_piece[index] = observe(pieces[index]); });
    JsonShape rows;
    for (Sighting& seen : by_piece) {
      if (seen.failure) throw Error(*seen.failure);
      rows.merge(std::move(seen.rows));
    }
    const DataType schema = rows.is_unknown() ? DataType() : inference_.type_of(rows).value_or(DataType());
    return {schema.fields().begin(), schema.fields().end()};
  }

  std::function<RowReader(const Piece&)> reader(std::span<const Field> schema,
                                                std::span<const size_t> wanted) const override {
    std::vector<Field> fields = wanted_fields(schema, wanted, policy_);
    refuse_intervals(fields, "JSON");
    for (const Field& field : fields) {
      if (!has_only_string_keys(field.type)) throw unsupported_column("JSON", field);
    }
    return [this, fields, target = JsonTarget(DataType::structure(policy_.data_fields(fields)))](const Piece& piece) {
      return RowReader(std::make_unique<JsonRecords>(piece, layout_, times_, target), fields, policy_);
    };
  }

 private:
  struct Sighting {
    JsonShape rows;
    std::optional<Error> failure;
  };

  Sighting observe(const Piece& piece) const {
    JsonShape rows;
    rows.become(JsonShape::Kind::Object);
    Arena arena;
    for (DocumentReader reader(piece, layout_); reader.next(); arena.reset()) {
      const bool is_object = reader.root() != nullptr && reader.root()->token == JsonToken::BeginObject;
      if (is_object && reader.adds_no_type() && !inference_.reads_values()) continue;
      if (reader.root() != nullptr && observe_record(*reader.root(), rows, arena)) continue;
      if (policy_.mode == ParseMode::FailFast) {
        const std::string_view problem = reader.root() == nullptr ? not_json : not_objects;
        return {.failure = malformed_record(reader.text(), fmt::format("{} It is in {}.", problem, piece.path))};
      }
      if (policy_.mode == ParseMode::Permissive) {
        const size_t corrupt = rows.field(*policy_.corrupt_name);
        rows.children[corrupt].merge(DataType(TypeId::String));
      }
    }
    return {std::move(rows)};
  }

  bool observe_record(const JsonNode& root, JsonShape& rows, Arena& arena) const {
    if (root.token == JsonToken::BeginObject) {
      inference_.observe(root, rows, times_, arena);
      return true;
    }
    JsonShape record;
    inference_.observe(root, record, times_, arena);
    JsonShape* inner = &record;
    while (inner->kind == JsonShape::Kind::Array) inner = inner->children.data();
    if (inner->kind == JsonShape::Kind::Scalar) return inner->is_unknown();
    rows.merge(std::move(*inner));
    return true;
  }

  JsonLayout layout_;
  TimeReader times_;
  JsonInference inference_;
  MalformedPolicy policy_;
};

}  // namespace

std::unique_ptr<InputFormat> json_input(Options& options, const plan::Settings& settings) {
  return std::make_unique<JsonInput>(options, settings);
}

}  // namespace firesteel::formats
