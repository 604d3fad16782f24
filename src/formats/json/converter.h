#pragma once

// JSON values as typed values.

#include "formats/json/document.h"
#include "formats/rows.h"
#include "formats/scalars.h"

namespace firesteel::formats {

// The keys of JSON can fill no other maps.
bool has_only_string_keys(const DataType& type);

// A type, prepared for conversion.
struct JsonTarget {
  explicit JsonTarget(const DataType& type);

  DataType type;
  std::vector<JsonTarget> children;  // a struct's fields, an array's element, or a map's value
  FieldIndex fields;
};

// How much of a value fits its type. What does not is null.
enum class Fit : uint8_t { Whole, Partly, Not };

// What a string column gets for a number, an object or an array.
enum class JsonAsText : uint8_t { AsWritten, Rewritten };

class JsonConverter {
 public:
  JsonConverter(const TimeReader& times, runtime::JsonDialect dialect, JsonAsText as_text)
      : times_(times), dialect_(dialect), as_text_(as_text) {}

  // Frees what the last record needed.
  void start_record() { arena_.reset(); }
  Fit convert(const JsonNode& node, const JsonTarget& target, ColumnWriter& column, size_t row);
  // Converts an object to the fields of a struct, which are in these columns.
  bool convert_fields(const JsonNode& object, const JsonTarget& target, ColumnWriters columns, size_t row);
  // Why the last value that did not fit did not.
  std::string problem() const;

 private:
  Fit store_value(const JsonNode& node, const JsonTarget& target, ColumnWriter& column, size_t row);
  bool store_string(std::string_view text, const DataType& type, ColumnWriter& column, size_t row);
  std::string_view as_text(const JsonNode& node);
  Fit store_members(const JsonNode& object, const JsonTarget& target, const auto& column_of, size_t row);
  Fit store_array(const JsonNode& array, const JsonTarget& element, ColumnWriter& column, size_t row);
  Fit store_map(const JsonNode& object, const JsonTarget& value, ColumnWriter& column, size_t row);

  const TimeReader& times_;
  runtime::JsonDialect dialect_;
  JsonAsText as_text_;
  Arena arena_;
  std::vector<const JsonNode*> members_;  // for each struct that is being converted, the value of each field
  const Field* unfit_field_ = nullptr;
};

}  // namespace firesteel::formats
