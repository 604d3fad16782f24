#pragma once

#include <string_view>

#include "runtime/python/datetime/objects.h"

namespace firesteel::python {

// As glibc's strftime in the C locale, with Python's %f, %z and %Z. Exits for a directive that it does not know.
Str format_datetime(Context& context, const DateTime& time, std::string_view format);

}  // namespace firesteel::python
