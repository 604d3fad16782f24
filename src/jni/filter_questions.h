#pragma once

// The questions of compiler/input_filter.h and their answers as bytes. The JVM's side is InputFilter.scala.
// A question is a test, and then the arguments of one or more rows.

#include <string>
#include <string_view>

#include "compiler/compiler.h"

namespace firesteel::jni {

// A byte for each row, which is 1 if the row must be kept.
std::string rows_to_keep(const compiler::Program& program, std::string_view question);

// Whether nulls are kept, and then the ends of each range. Empty where nothing can be said.
std::string ranges_to_keep(const compiler::Program& program, std::string_view question, size_t argument);

}  // namespace firesteel::jni
