#pragma once

// Numbers and booleans as Spark's casts read and write them.

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/decimal/decimal_text.h"
#include "runtime/number/float_text.h"

namespace firesteel::runtime::spark {

// Without the spaces and ASCII control characters at either end.
std::string_view trim_controls(std::string_view text);
// As Java's String.trim, which leaves DEL alone.
std::string_view java_trim(std::string_view text);

// Outside ANSI mode Spark takes "1.9" for 1, which `drop_fraction` allows.
std::optional<int64_t> read_integer(std::string_view text, bool drop_fraction = false);
std::optional<double> read_double(std::string_view text);
std::optional<float> read_float(std::string_view text);
std::optional<ParsedDecimal> read_decimal(std::string_view text);
std::optional<bool> read_boolean(std::string_view text);

// As Java's Double.toString and Float.toString: "38.0", "1.0E7".
void append_double(TextBuilder& out, double value);
void append_float(TextBuilder& out, float value);

// The decimal that a finite `value` prints as.
ParsedDecimal printed_decimal(double value);

}  // namespace firesteel::runtime::spark
