#pragma once

// From the records of a file to rows, with Spark's three ways to treat those that do not fit the schema.

#include <memory>
#include <optional>
#include <span>

#include "common/owned_column.h"
#include "formats/options.h"
#include "plan/settings.h"

namespace firesteel::formats {

using ColumnWriters = std::span<ColumnWriter* const>;

class Records {
 public:
  virtual ~Records() = default;

  // Moves to the next record, and gives its number of rows.
  virtual std::optional<size_t> next() = 0;
  // Writes one of those rows, with null for what does not fit. False if it is malformed.
  virtual bool convert(size_t index, ColumnWriters columns, size_t row) = 0;
  // Why it was.
  virtual std::string problem() const = 0;
  virtual std::string_view text() const = 0;
  virtual uint64_t offset() const = 0;
};

enum class ParseMode : uint8_t { Permissive, DropMalformed, FailFast };

struct MalformedPolicy {
  MalformedPolicy(Options& options, const plan::Settings& settings);
  MalformedPolicy() = default;

  // The position of the field that takes the text of a malformed record. Throws unless that is a string.
  std::optional<size_t> find_corrupt_field(std::span<const Field> fields) const;
  // The others, which the records hold.
  std::vector<Field> data_fields(std::span<const Field> fields) const;

  ParseMode mode = ParseMode::Permissive;
  std::optional<std::string> corrupt_name;
};

// Spark's error for FAILFAST.
Error malformed_record(std::string_view text, std::string_view problem);

class RowReader {
 public:
  // The records must convert to `policy.data_fields(fields)`.
  RowReader(std::unique_ptr<Records> records, std::span<const Field> fields, const MalformedPolicy& policy);

  // Writes up to `positions.size()` rows, and none only at the end. Positions grow with the offset in the file.
  size_t read(ColumnWriters columns, std::span<int64_t> positions);

 private:
  bool next_record();
  bool record_fits();

  std::unique_ptr<Records> records_;
  ParseMode mode_;
  std::optional<size_t> corrupt_field_;
  std::vector<Field> data_fields_;

  size_t rows_in_record_ = 0;
  size_t next_row_ = 0;
  bool is_known_malformed_ = false;
  std::optional<Table> trials_;  // takes the rows that are converted only to see whether they fit
  std::vector<ColumnWriter*> trial_columns_;
  size_t trial_count_ = 0;
};

}  // namespace firesteel::formats
