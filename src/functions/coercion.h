#pragma once

// Which types Spark converts of its own accord. The rules differ with ANSI mode mostly for strings.

#include <optional>

#include "common/data_type.h"

namespace firesteel::functions {

inline bool is_datetime(const DataType& type) { return type.id() >= TypeId::Date && type.id() <= TypeId::TimestampNtz; }
inline bool is_interval(const DataType& type) {
  return type.is(TypeId::DayTimeInterval) || type.is(TypeId::YearMonthInterval);
}

// The decimal type that Spark takes for a numeric one.
DataType decimal_for(const DataType& type);
// Cuts both numbers to 38.
DataType bounded_decimal(int precision, int scale);

// How far a search for a common type may go.
enum class Widening {
  Tightest,  // numbers and times among themselves
  Decimals,  // also to a new decimal type, or from one to double
  Strings,   // also to or from strings
};

std::optional<DataType> common_type(const DataType& a, const DataType& b, bool ansi,
                                    Widening widening = Widening::Strings);
// The type that both sides of an operator get.
std::optional<DataType> operator_type(const DataType& a, const DataType& b, bool ansi);
// Whether a function that wants `to` takes `from`.
bool casts_implicitly(const DataType& from, const DataType& to, bool ansi);

}  // namespace firesteel::functions
