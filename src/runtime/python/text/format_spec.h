#pragma once

// The language of format(), in which f-strings, str.format and % all end up.

#include <cstdint>
#include <memory>
#include <string_view>

#include "runtime/python/context.h"
#include "runtime/text/text_builder.h"

namespace firesteel::python {

// [[fill]align][sign][z][#][0][width][grouping][.precision][type]. A character that is absent is zero.
struct FormatSpec {
  static FormatSpec parse(std::string_view text);
  static std::unique_ptr<FormatSpec> prepare(Context& context, std::string_view text);

  std::string_view text;
  bool is_standard = true;  // dates have a language of their own
  char32_t fill = ' ';
  char align = 0;
  char sign = 0;
  bool unsigned_zero = false;
  bool alternate = false;
  bool zero_padded = false;
  int32_t width = 0;
  char grouping = 0;
  int32_t precision = -1;
  char type = 0;
};

// Each exits for a spec that CPython would reject.
void append_formatted(Context& context, Value value, const FormatSpec& spec, runtime::TextBuilder& out);
void append_formatted_str(Context& context, const Str& text, const FormatSpec& spec, runtime::TextBuilder& out);
void append_formatted_int(Context& context, int64_t value, const FormatSpec& spec, runtime::TextBuilder& out);
void append_formatted_float(Context& context, double value, const FormatSpec& spec, runtime::TextBuilder& out);

// Adds the sign, the separators and the padding to a number without a sign, whose leading digits are its whole part.
void append_decimal_number(bool negative, std::string_view number, const FormatSpec& spec, runtime::TextBuilder& out);

}  // namespace firesteel::python
