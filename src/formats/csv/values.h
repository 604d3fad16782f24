#pragma once

// CSV fields as typed values.

#include <span>

#include "formats/csv/dialect.h"
#include "formats/rows.h"
#include "formats/scalars.h"

namespace firesteel::formats {

using CsvFields = std::span<const std::string_view>;

class CsvValues {
 public:
  CsvValues(Options& options, const plan::Settings& settings, std::string null_value);

  // Writes null, and gives false, for a text that does not fit the type.
  bool convert(std::string_view text, const DataType& type, ColumnWriter& column, size_t row) const;

  // Widens the type of a column so that it holds one more field. It starts as void.
  void observe(std::string_view text, DataType& type) const;
  // The same for each field of a record. Tells whether a column has become of another kind.
  bool observe(CsvFields record, std::span<DataType> types) const;
  DataType merged(const DataType& a, const DataType& b) const;

 private:
  bool store_value(std::string_view text, const DataType& type, ColumnWriter& column, size_t row) const;
  template <class Float>
  std::optional<Float> read_floating(std::string_view text) const;
  DataType first_type_from(TypeId start, std::string_view text) const;

  std::string null_value_;
  std::string nan_;
  std::string infinity_;
  std::string negative_infinity_;
  bool infers_dates_;
  TimeReader times_;
};

// Makes rows of the fields of records.
class CsvRowConverter {
 public:
  // `positions` are those of `fields` in a record. A record is malformed unless it has `width` fields, if that is set.
  CsvRowConverter(const CsvValues& values, std::span<const Field> fields, std::vector<size_t> positions,
                  std::optional<size_t> width);

  // How many of a record's first fields matter.
  size_t fields_needed() const;
  bool convert(CsvFields record, ColumnWriters columns, size_t row);
  // Why the last call gave false for this record.
  std::string problem(CsvFields record) const;

 private:
  const CsvValues& values_;
  std::span<const Field> fields_;
  std::vector<size_t> positions_;
  std::optional<size_t> width_;
  size_t unfit_field_ = 0;
};

// Columns of types that are still void become strings.
std::vector<Field> csv_schema(std::span<const std::string> names, std::span<const DataType> types);

}  // namespace firesteel::formats
