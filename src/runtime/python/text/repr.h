#pragma once

#include <string_view>

#include "runtime/python/context.h"
#include "runtime/text/text_builder.h"

namespace firesteel::python {

// What repr(), str() and ascii() give.
void append_repr(Context& context, Value value, runtime::TextBuilder& out);
void append_str(Context& context, Value value, runtime::TextBuilder& out);
Str ascii_of(Context& context, Value value);

void append_float_repr(runtime::TextBuilder& out, double value);

}  // namespace firesteel::python
