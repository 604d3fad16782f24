#pragma once

// Spark's contract around a UDF: what a column's cell is in Python, and what becomes of the result.

#include <atomic>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "common/column.h"
#include "runtime/python/containers.h"
#include "runtime/python/protocols.h"

namespace firesteel::python {

// A DataType with what converting its values needs. Rows point into it, so it stays in place.
struct ColumnType {
  ColumnType(DataType type, bool nullable, Contract contract);
  ColumnType(const ColumnType&) = delete;
  ColumnType& operator=(const ColumnType&) = delete;

  DataType type;
  bool nullable;
  Contract contract;
  Storage storage;
  Kind kind;                                          // of a cell that is not null
  std::vector<std::unique_ptr<ColumnType>> children;  // a map's are its key and its value
  std::vector<std::string_view> field_names;
  TupleShape row_shape;
  bool is_read = true;  // else the UDF never looks at this field, and is given None
  mutable std::atomic<bool> has_lost_a_result = false;
};

bool can_convert(const DataType& type);

Value read_cell(Context& context, const ColumnType& type, const ColumnView& column, size_t row);

// Checks and converts a result, so that storing it cannot fail. What it gives is None; an int, a float or a str as the
// cell holds it; or a tuple or list of such. For a decimal of 128 bits, it is a tuple of the two halves.
Value convert_result(Context& context, const ColumnType& type, Value result);
// The reason for an exit that takes its whole batch along: whether Arrow accepts a result depends on the others.
extern const char* const exit_with_batch;
void store_converted(const ColumnType& type, Value converted, ColumnWriter& column, size_t row);

// What Java's toString() makes of `value` in pickle mode. Exits where that is an object's address.
void append_java_text(Context& context, Value value, runtime::TextBuilder& out);
// Puts a dict's entries in the order of the java.util.HashMap that they pass through in pickle mode.
enum class JavaOrder : uint8_t { Sent, Received };
const Dict* in_java_order(Context& context, const Dict& dict, JavaOrder order);

}  // namespace firesteel::python
