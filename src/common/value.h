#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "common/column.h"

namespace firesteel {

// One SQL value, for literals and other work that is not done per row. Its DataType travels beside it.
struct Value {
  using List = std::vector<Value>;  // an array's elements, a struct's fields, or a map's entries as {key, value}

  // int64_t: integers, dates, timestamps and intervals. Int128: unscaled decimals and calendar intervals.
  // double: both floating types.
  std::variant<std::monostate, bool, int64_t, Int128, double, std::string, List> content;

  bool is_null() const { return content.index() == 0; }
  bool boolean() const { return std::get<bool>(content); }
  int64_t integer() const { return std::get<int64_t>(content); }
  Int128 unscaled() const { return std::get<Int128>(content); }
  double floating() const { return std::get<double>(content); }
  const std::string& text() const { return std::get<std::string>(content); }
  const List& list() const { return std::get<List>(content); }

  // Identity, not SQL equality: NaN equals itself, and the two zeros differ.
  bool operator==(const Value& other) const;
};

Value read_value(const DataType& type, const ColumnView& column, size_t row);
void write_value(const DataType& type, const Value& value, ColumnWriter& column, size_t row);

}  // namespace firesteel
