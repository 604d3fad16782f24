#pragma once

// The type that holds some JSON values.

#include "formats/json/document.h"
#include "formats/scalars.h"

namespace firesteel::formats {

// A type that can still widen.
struct JsonShape {
  enum class Kind : uint8_t { Scalar, Array, Object };

  // Values that have no common type are strings.
  void merge(JsonShape other);
  void merge(const DataType& other);
  bool is_unknown() const { return kind == Kind::Scalar && scalar.is(TypeId::Null); }
  // Whether it has, or could take, this kind. If not, it is a string from now on.
  bool become(Kind wanted);
  // Adds the field if it is new.
  size_t field(std::string_view name, size_t guess = 0);

  Kind kind = Kind::Scalar;
  DataType scalar;
  std::vector<JsonShape> children;  // an array's one element, or an object's fields
  FieldIndex fields;
};

class JsonInference {
 public:
  explicit JsonInference(Options& options);

  void observe(const JsonNode& node, JsonShape& shape, const TimeReader& times, Arena& arena) const;
  // Whether a type depends on more than the kind of a scalar.
  bool reads_values() const { return prefers_decimals_ || infers_timestamps_; }
  // With its fields in the order of their names. Nothing where Spark drops the field, as for an empty object.
  std::optional<DataType> type_of(const JsonShape& shape) const;

 private:
  DataType type_of_string(const JsonNode& node, const TimeReader& times, Arena& arena) const;
  DataType type_of_number(const JsonNode& node) const;

  bool primitives_as_strings_;
  bool prefers_decimals_;
  bool infers_timestamps_;
  bool drops_null_fields_;
};

}  // namespace firesteel::formats
