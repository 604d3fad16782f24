#pragma once

// Values of any type as text.

#include <string>

#include "functions/dynamic_rows.h"
#include "runtime/text/text_builder.h"
#include "runtime/time/time_zone.h"

namespace firesteel::functions {

struct TextStyle {
  runtime::TimeZone zone;
  bool pretty = false;         // as show() has it: NULL, and bytes in hexadecimal
  bool plain_decimals = true;  // never with an exponent
};

// As a cast to string does.
void append_value(runtime::TextBuilder& out, const DataType& type, Ref value, const TextStyle& style);

// As it stands in the name of a column: 1.5, abc, DATE '2024-01-02'.
std::string literal_text(const DataType& type, const Value& value, const runtime::TimeZone& zone);
// As it stands in an error message: 1.5D, 'abc'.
std::string message_text(const DataType& type, const Value& value, const runtime::TimeZone& zone = {});
// "BIGINT", with the quotes.
std::string quoted_type(const DataType& type);

// Refuses bytes that Spark would carry along as a broken string.
std::string_view checked_utf8(std::string_view bytes);

}  // namespace firesteel::functions
