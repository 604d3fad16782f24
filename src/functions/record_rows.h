#pragma once

// Strings as the records of a JSON or CSV file.

#include "functions/functions.h"

namespace firesteel::functions {

struct RecordFormat {
  std::string name;  // "json" or "csv"
  plan::Options options;
};

std::vector<Field> infer_record_fields(const RecordFormat& format, const ColumnView& texts, size_t count,
                                       const Context& context);
// An array of the rows that each text gives, as structs that start with the fields. A header is a row like any other.
plan::ExprPtr parse_records(RecordFormat format, std::vector<Field> fields, const plan::ExprPtr& text,
                            const Context& context);

}  // namespace firesteel::functions
