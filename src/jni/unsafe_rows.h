#pragma once

// Spark's UnsafeRow format, in which decimals and nested values pass to and from the JVM: each as a row of one field.

#include <string>
#include <string_view>

#include "common/column.h"

namespace firesteel::jni {

// Thrown for a string that is not UTF-8, which Spark allows and kernels do not.
struct MalformedText {};

void read_unsafe_row(const DataType& type, std::string_view bytes, ColumnWriter& column, size_t row);

// Appends the very bytes that Spark would write, since it groups and joins by comparing them.
void write_unsafe_row(const DataType& type, const ColumnView& column, size_t row, std::string& out);

}  // namespace firesteel::jni
