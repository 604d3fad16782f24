// Structs and other nested values, from and to one record of JSON or CSV.

#include <fmt/core.h>

#include <numeric>

#include "common/data_type_json.h"
#include "common/names.h"
#include "formats/csv/printer.h"
#include "formats/csv/tokenizer.h"
#include "formats/csv/values.h"
#include "formats/format.h"
#include "formats/json/converter.h"
#include "formats/json/inference.h"
#include "formats/json/printer.h"
#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/spark/number_text.h"
#include "sql/parser.h"

namespace firesteel::functions {
namespace {

using formats::JsonNode;
using formats::ParseMode;
using runtime::JsonToken;

formats::Options options_at(const Call& call, size_t index) {
  plan::Options options;
  if (index >= call.size()) return formats::Options(options);
  const Value* given = call.type(index).is(TypeId::Map) ? literal_value(call[index]) : nullptr;
  if (given == nullptr || given->is_null())
    throw analysis_error("INVALID_OPTIONS.NON_MAP_FUNCTION",
                         "Invalid options: Must use the `map()` function for options.");
  for (const Value& entry : given->list()) {
    const auto* key = std::get_if<std::string>(&entry.list()[0].content);
    const auto* value = std::get_if<std::string>(&entry.list()[1].content);
    if (key == nullptr || value == nullptr)
      throw analysis_error("INVALID_OPTIONS.NON_STRING_TYPE",
                           "Invalid options: A type of keys and values in `map()` must be string.");
    options[ascii_lower(*key)] = *value;
  }
  return formats::Options(options);
}

void refuse_other_options(const Call& call, formats::Options& options) {
  options.pass_over({"header", "inferSchema", "multiLine"});  // for files
  options.refuse_rest(call.name());
}

DataType schema_at(const Call& call, size_t index) {
  const Value* text = call.type(index).is(TypeId::String) ? literal_value(call[index]) : nullptr;
  if (text == nullptr || text->is_null()) {
    throw analysis_error("INVALID_SCHEMA.NON_STRING_LITERAL",
                         fmt::format("The input schema \"{}\" is not a valid schema string.", call.text(index)));
  }
  const bool is_json = runtime::spark::java_trim(text->text()).starts_with('{');
  return (is_json ? data_type_from_json(text->text()) : sql::parse_schema(text->text())).as_nullable();
}

void require_nested(const Call& call, const DataType& type) {
  if (type.is_nested() || type.is(TypeId::Variant)) return;
  throw call.mismatch(
      "INVALID_JSON_SCHEMA",
      fmt::format("Input schema {} must be a struct, an array, a map or a variant.", quoted_type(type)));
}

// What from_json and from_csv do around the conversion itself.
class ParsedRecord {
 public:
  ParsedRecord(Call& call, const DataType& type, formats::Options& options)
      : policy_(options, call.context().settings), is_struct_(type.is(TypeId::Struct)) {
    call.show_as(call.name(), 1);
    formats::refuse_intervals(type.fields(), call.name());
    if (policy_.mode == ParseMode::DropMalformed) {
      throw analysis_error(
          "PARSE_MODE_UNSUPPORTED",
          fmt::format(
              "The function `{}` doesn't support the DROPMALFORMED mode. Acceptable modes are PERMISSIVE and FAILFAST.",
              call.name()));
    }
    if (is_struct_) corrupt_field_ = policy_.find_corrupt_field(type.fields());
    data_type_ = is_struct_ ? DataType::structure(policy_.data_fields(type.fields())) : type;
  }

  // Without the field for a malformed record.
  const DataType& data_type() const { return data_type_; }
  int properties() const { return policy_.mode == ParseMode::FailFast ? MayFail : 0; }

  std::vector<ColumnWriter*> data_columns(ColumnWriter& result) const {
    std::vector<ColumnWriter*> columns;
    for (size_t i = 0; is_struct_ && columns.size() < data_type_.fields().size(); ++i) {
      if (i != corrupt_field_) columns.push_back(&result.child(i));
    }
    return columns;
  }

  void finish(Slot result, std::string_view text, bool fits, const auto& problem) const {
    if (!fits && policy_.mode == ParseMode::FailFast) throw formats::malformed_record(text, problem());
    if (corrupt_field_)
      fits || text.empty() ? result.field(*corrupt_field_).set_null() : result.field(*corrupt_field_).set_text(text);
  }

 private:
  formats::MalformedPolicy policy_;
  bool is_struct_;
  std::optional<size_t> corrupt_field_;
  DataType data_type_;
};

class FromJson {
 public:
  FromJson(Call& call, const DataType& type, formats::Options& options)
      : record_(call, type, options),
        target_(record_.data_type()),
        times_(options, call.context().settings),
        dialect_(formats::take_json_dialect(options)) {}

  int properties() const { return Nullable | record_.properties(); }

  void operator()(const Batch& batch, ColumnWriter& result) const {
    formats::JsonDocument document(dialect_);
    formats::JsonConverter converter(times_, dialect_, formats::JsonAsText::Rewritten);
    const std::vector<ColumnWriter*> fields = record_.data_columns(result);
    for (size_t row = 0; row < batch.rows; ++row) {
      const std::string_view text = batch.columns[0].is_null(row) ? "" : batch.columns[0].text(row);
      if (formats::is_blank_json(text)) {
        result.set_null(row);
        continue;
      }
      converter.start_record();
      const JsonNode* root = document.parse(text);
      const bool fits = target_.type.is(TypeId::Struct) ? store_struct(converter, root, fields, row)
                                                        : store_collection(converter, root, {&result, row});
      record_.finish({&result, row}, text, fits,
                     [&] { return root != nullptr ? converter.problem() : "It is not valid JSON."; });
    }
  }

 private:
  bool store_struct(formats::JsonConverter& converter, const JsonNode* root, formats::ColumnWriters fields,
                    size_t row) const {
    if (root != nullptr && root->token == JsonToken::BeginObject)
      return converter.convert_fields(*root, target_, fields, row);
    for (ColumnWriter* field : fields) field->set_null(row);
    return false;
  }

  bool store_collection(formats::JsonConverter& converter, const JsonNode* root, Slot result) const {
    if (root != nullptr && target_.type.is(TypeId::Variant))
      return converter.convert(*root, target_, *result.column, result.row) == formats::Fit::Whole;
    if (root == nullptr || root->token == JsonToken::Null) {
      result.set_null();
      return false;
    }
    const formats::JsonTarget& element = target_.children[0];
    const bool is_lone_element =
        root->token == JsonToken::BeginObject && target_.type.is(TypeId::Array) && element.type.is(TypeId::Struct);
    const Slot slot = is_lone_element ? result.make_list(1) : result;
    return converter.convert(*root, is_lone_element ? element : target_, *slot.column, slot.row) == formats::Fit::Whole;
  }

  ParsedRecord record_;
  formats::JsonTarget target_;
  formats::TimeReader times_;
  runtime::JsonDialect dialect_;
};

class FromCsv {
 public:
  FromCsv(Call& call, const DataType& type, formats::Options& options)
      : record_(call, type, options),
        dialect_(options, formats::CsvDialect::Use::Reading),
        values_(options, call.context().settings, dialect_.null_value),
        positions_(record_.data_type().fields().size()) {
    std::iota(positions_.begin(), positions_.end(), 0);
  }

  int properties() const { return record_.properties(); }

  void operator()(const Batch& batch, ColumnWriter& result) const {
    formats::CsvTokenizer tokenizer(dialect_);
    formats::CsvRowConverter converter(values_, record_.data_type().fields(), positions_, positions_.size());
    const std::vector<ColumnWriter*> fields = record_.data_columns(result);
    for (size_t row = 0; row < batch.rows; ++row) {
      if (batch.columns[0].is_null(row)) {
        result.set_null(row);
        continue;
      }
      const std::string_view text = batch.columns[0].text(row);
      tokenizer.split(text, true);
      const bool fits = converter.convert(tokenizer.fields(), fields, row);
      record_.finish({&result, row}, text, fits, [&] { return converter.problem(tokenizer.fields()); });
    }
  }

 private:
  ParsedRecord record_;
  formats::CsvDialect dialect_;
  formats::CsvValues values_;
  std::vector<size_t> positions_;
};

template <class Parser>
ExprPtr parsing_call(Call& call, const DataType& type) {
  formats::Options options = options_at(call, 2);
  const Parser parser(call, type, options);
  refuse_other_options(call, options);
  return call.native({call.as(0, TypeId::String)}, type, parser, parser.properties());
}

ExprPtr from_json(Call& call) {
  const DataType type = schema_at(call, 1);
  require_nested(call, type);
  if (!formats::has_only_string_keys(type)) {
    throw call.mismatch(
        "INVALID_JSON_MAP_KEY_TYPE",
        fmt::format("Input schema {} can only contain STRING as a key type for a MAP.", quoted_type(type)));
  }
  ExprPtr parsed = parsing_call<FromJson>(call, type);
  if (type.is(TypeId::Map)) call.set_text("entries");
  return parsed;
}

void require_flat_struct(const Call& call, const DataType& type) {
  if (!type.is(TypeId::Struct)) throw call.wrong_type(0, "STRUCT");
  for (const Field& field : type.fields()) {
    if (field.type.is_nested() || field.type.is(TypeId::Variant))
      throw unsupported(fmt::format("{} with a field of {}", call.name(), quoted_type(field.type)));
  }
}

ExprPtr from_csv(Call& call) {
  const DataType type = schema_at(call, 1);
  require_flat_struct(call, type);
  return parsing_call<FromCsv>(call, type);
}

ExprPtr printing_call(Call& call, formats::Options& options, const auto& print) {
  refuse_other_options(call, options);
  call.show_as(call.name(), 1);
  const auto print_row = [print](const Row& row) {
    runtime::TextBuilder out(row.arena, 256);
    print(out, row[0]);
    row.result.set_text(out.view());
  };
  return call.dynamic({call[0]}, TypeId::String, print_row, Nullable);
}

ExprPtr to_json(Call& call) {
  require_nested(call, call.type(0));
  formats::Options options = options_at(call, 1);
  const formats::JsonPrinter printer(call.type(0), options, call.context().settings);
  return printing_call(call, options, [printer](runtime::TextBuilder& out, Ref value) {
    printer.append(out, *value.column, value.row);
  });
}

ExprPtr to_csv(Call& call) {
  require_flat_struct(call, call.type(0));
  formats::Options options = options_at(call, 1);
  const formats::CsvPrinter printer(call.type(0).fields(), options, call.context().settings);
  return printing_call(call, options, [printer](runtime::TextBuilder& out, Ref value) {
    printer.append_row(out, value.column->children, value.column->cell_of(value.row));
  });
}

std::string sample_of(Call& call) {
  call.show_as(call.name(), 1);
  const Value sample = call.constant(0, TypeId::String);
  if (sample.is_null()) throw call.mismatch("UNEXPECTED_NULL", "The input must not be null.");
  return sample.text();
}

ExprPtr schema_of_json(Call& call) {
  const std::string sample = sample_of(call);
  formats::Options options = options_at(call, 1);
  const formats::JsonInference inference(options);
  const formats::TimeReader times(options, call.context().settings);
  formats::JsonDocument document(formats::take_json_dialect(options));
  refuse_other_options(call, options);
  if (formats::is_blank_json(sample)) return text_literal("STRING");
  const JsonNode* root = document.parse(sample);
  if (root == nullptr)
    throw Error(ErrorKind::Execution, "", fmt::format("schema_of_json was given invalid JSON: {}", sample));
  formats::JsonShape shape;
  Arena arena;
  inference.observe(*root, shape, times, arena);
  const DataType no_fields = DataType::structure({});
  const DataType empty = root->token == JsonToken::BeginArray ? DataType::array(no_fields) : no_fields;
  return text_literal(inference.type_of(shape)
                          .value_or(root->extent > 1 || root->token == JsonToken::BeginObject ? empty : TypeId::String)
                          .sql());
}

ExprPtr schema_of_csv(Call& call) {
  const std::string sample = sample_of(call);
  formats::Options options = options_at(call, 1);
  const formats::CsvDialect dialect(options, formats::CsvDialect::Use::Reading);
  const formats::CsvValues values(options, call.context().settings, dialect.null_value);
  refuse_other_options(call, options);
  formats::CsvTokenizer tokenizer(dialect);
  tokenizer.split(sample, true);
  std::vector<std::string> names;
  std::vector<DataType> types;
  for (const std::string_view field : tokenizer.fields()) {
    names.push_back(fmt::format("_c{}", names.size()));
    values.observe(field, types.emplace_back());
  }
  return text_literal(DataType::structure(formats::csv_schema(names, types)).sql());
}

constexpr Function functions[] = {
    {"from_csv", 2, 3, from_csv},
    {"from_json", 2, 3, from_json},
    {"schema_of_csv", 1, 2, schema_of_csv},
    {"schema_of_json", 1, 2, schema_of_json},
    {"to_csv", 1, 2, to_csv},
    {"to_json", 1, 2, to_json},
};

}  // namespace

const Family record_family{"JSON and CSV records", functions};

}  // namespace firesteel::functions
