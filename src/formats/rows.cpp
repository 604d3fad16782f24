#include "formats/rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "runtime/text/utf8.h"

namespace firesteel::formats {
namespace {

// Spark takes an unknown mode for PERMISSIVE. Scripts rely on that when they pass a save mode as an option.
ParseMode parse_mode(const std::string& name) {
  const std::string word = ascii_lower(name);
  if (word == "dropmalformed") return ParseMode::DropMalformed;
  return word == "failfast" ? ParseMode::FailFast : ParseMode::Permissive;
}

}  // namespace

MalformedPolicy::MalformedPolicy(Options& options, const plan::Settings& settings)
    : mode(parse_mode(options.take("mode").value_or(""))),
      corrupt_name(
          options.take("columnNameOfCorruptRecord").value_or(settings.text("spark.sql.columnNameOfCorruptRecord"))) {}

std::optional<size_t> MalformedPolicy::find_corrupt_field(std::span<const Field> fields) const {
  const auto found = std::ranges::find_if(fields, [&](const Field& field) { return field.name == corrupt_name; });
  if (found == fields.end()) return std::nullopt;
  if (found->type.is(TypeId::String)) return found - fields.begin();
  throw analysis_error(
      "INVALID_CORRUPT_RECORD_TYPE",
      fmt::format("The column {} for corrupt records must have the nullable STRING type, but got \"{}\".",
                  quoted_name(found->name), found->type.sql()));
}

std::vector<Field> MalformedPolicy::data_fields(std::span<const Field> fields) const {
  std::vector<Field> kept(fields.begin(), fields.end());
  if (const std::optional<size_t> corrupt = find_corrupt_field(fields)) kept.erase(kept.begin() + *corrupt);
  return kept;
}

Error malformed_record(std::string_view text, std::string_view problem) {
  constexpr size_t shown_characters = 500;
  const std::string_view shown = text.substr(0, runtime::prefix_size(text, shown_characters));
  return {ErrorKind::Execution, "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
          fmt::format("Malformed records are detected in record parsing: {}{}. {} Parse Mode: FAILFAST. To process "
                      "malformed records as null result, try setting the option 'mode' as 'PERMISSIVE'.",
                      shown, shown.size() < text.size() ? "..." : "", problem)};
}

RowReader::RowReader(std::unique_ptr<Records> records, std::span<const Field> fields, const MalformedPolicy& policy)
    : records_(std::move(records)),
      mode_(policy.mode),
      corrupt_field_(policy.find_corrupt_field(fields)),
      data_fields_(policy.data_fields(fields)) {}

size_t RowReader::read(ColumnWriters columns, std::span<int64_t> positions) {
  std::vector<ColumnWriter*> data_columns(columns.begin(), columns.end());
  if (corrupt_field_) data_columns.erase(data_columns.begin() + *corrupt_field_);
  size_t row = 0;
  for (; row < positions.size() && (next_row_ < rows_in_record_ || next_record()); ++row, ++next_row_) {
    const bool fits = records_->convert(next_row_, data_columns, row) && !is_known_malformed_;
    if (!fits && mode_ == ParseMode::FailFast) throw malformed_record(records_->text(), records_->problem());
    if (corrupt_field_) {
      ColumnWriter& corrupt = *columns[*corrupt_field_];
      fits ? corrupt.set_null(row) : corrupt.set_text(row, records_->text());
    }
    positions[row] = static_cast<int64_t>(records_->offset() + next_row_);
  }
  return row;
}

// A row cannot be taken back once it is written, and one bad row marks all the rows of its record.
bool RowReader::next_record() {
  while (const std::optional<size_t> rows = records_->next()) {
    rows_in_record_ = *rows;
    next_row_ = 0;
    const bool drops = mode_ == ParseMode::DropMalformed;
    is_known_malformed_ = (drops || (corrupt_field_ && *rows > 1)) && !record_fits();
    if (*rows > 0 && !(drops && is_known_malformed_)) return true;
  }
  rows_in_record_ = 0;
  return false;
}

bool RowReader::record_fits() {
  constexpr size_t trials_per_table = 1024;
  for (size_t index = 0; index < rows_in_record_; ++index) {
    if (trial_count_++ % trials_per_table == 0) {
      trials_.emplace(data_fields_).grow(1);
      trial_columns_.clear();
      for (size_t i = 0; i < data_fields_.size(); ++i) trial_columns_.push_back(&trials_->column(i));
    }
    if (!records_->convert(index, trial_columns_, 0)) return false;
  }
  return true;
}

}  // namespace firesteel::formats
