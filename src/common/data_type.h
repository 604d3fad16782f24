#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace firesteel {

enum class TypeId : uint8_t {
  Null,
  Boolean,
  Byte,
  Short,
  Int,
  Long,
  Float,
  Double,
  Decimal,
  String,
  Binary,
  Variant,            // bytes, as runtime/variant lays them out
  Date,               // days since 1970
  Timestamp,          // microseconds since 1970 in UTC
  TimestampNtz,       // microseconds since 1970 on a wall clock
  DayTimeInterval,    // microseconds
  YearMonthInterval,  // months
  CalendarInterval,   // 32 bits of months, 32 of days, and 64 of microseconds
  Array,
  Map,
  Struct,
};

enum class IntervalUnit : uint8_t { Year, Month, Day, Hour, Minute, Second };

struct Field;

// A Spark SQL type. Cheap to copy.
class DataType {
 public:
  static constexpr int max_decimal_precision = 38;
  static constexpr int max_nesting = 100;

  DataType() = default;
  // For types without parameters. An interval gets all its units.
  DataType(TypeId id);  // NOLINT(google-explicit-constructor)

  static DataType decimal(int precision, int scale);
  static DataType interval(IntervalUnit first, IntervalUnit last);
  static DataType array(DataType element, bool contains_null = true);
  static DataType map(DataType key, DataType value, bool value_contains_null = true);
  static DataType structure(std::vector<Field> fields);

  TypeId id() const { return id_; }
  bool is(TypeId id) const { return id_ == id; }
  bool is_integral() const { return id_ >= TypeId::Byte && id_ <= TypeId::Long; }
  bool is_floating() const { return id_ == TypeId::Float || id_ == TypeId::Double; }
  bool is_numeric() const { return id_ >= TypeId::Byte && id_ <= TypeId::Decimal; }
  bool is_nested() const { return id_ >= TypeId::Array; }
  // Whether this type, or one inside it, is `id`.
  bool contains(TypeId id) const;

  int precision() const { return first_; }
  int scale() const { return second_; }
  IntervalUnit first_unit() const { return static_cast<IntervalUnit>(first_); }
  IntervalUnit last_unit() const { return static_cast<IntervalUnit>(second_); }

  // A struct's fields; an array's one "element"; a map's one "entries", which is a struct of "key" and "value".
  std::span<const Field> fields() const;
  const Field& element() const;
  const Field& key() const;
  const Field& value() const;

  // The same type with every nested element and field nullable.
  DataType as_nullable() const;
  // Equal but for nested nullability, field names and metadata, so that values of one are values of the other.
  bool same_shape(const DataType& other) const;
  bool operator==(const DataType& other) const;

  std::string simple_string() const;  // struct<a:bigint>
  std::string sql() const;            // STRUCT<a: BIGINT>

 private:
  DataType(TypeId id, std::vector<Field> fields);

  TypeId id_ = TypeId::Null;
  uint8_t first_ = 0;
  uint8_t second_ = 0;
  uint8_t nesting_ = 0;
  std::shared_ptr<const std::vector<Field>> fields_;
};

struct Field {
  std::string name;
  DataType type;
  bool nullable = true;
  std::string metadata;  // a JSON object, or empty

  bool operator==(const Field&) const = default;
};

inline std::span<const Field> DataType::fields() const {
  return fields_ ? std::span<const Field>(*fields_) : std::span<const Field>();
}
inline const Field& DataType::element() const { return fields_->front(); }
inline const Field& DataType::key() const { return element().type.fields()[0]; }
inline const Field& DataType::value() const { return element().type.fields()[1]; }

}  // namespace firesteel
