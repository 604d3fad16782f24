#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/owned_column.h"
#include "common/value.h"

namespace firesteel::connect {

// A small result that is made here rather than by a query.
struct Rows {
  std::vector<Field> fields;
  std::vector<Value::List> values;

  static Rows one(DataType type, Value value) { return {{{"value", std::move(type), false}}, {{std::move(value)}}}; }

  Table to_table() const {
    Table table(fields);
    for (const Value::List& row : values) {
      const size_t index = table.grow(1);
      for (size_t i = 0; i < fields.size(); ++i) write_value(fields[i].type, row[i], table.column(i), index);
    }
    return table;
  }
};

inline Value text_value(std::string_view text) { return {std::string(text)}; }
inline Value text_or_null(const std::optional<std::string>& text) { return text ? Value{*text} : Value{}; }
inline Field text_field(std::string name) { return {std::move(name), TypeId::String, false}; }

inline Rows column_of(std::string name, const std::vector<std::string>& texts) {
  Rows rows{{text_field(std::move(name))}};
  for (const std::string& text : texts) rows.values.push_back({{text}});
  return rows;
}

}  // namespace firesteel::connect
