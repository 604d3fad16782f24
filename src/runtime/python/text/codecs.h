#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/python/context.h"

namespace firesteel::python {

// What a codec does with what it cannot convert.
enum class OnError : uint8_t { Raise, Ignore, Replace };

Str decode_utf8(Context& context, std::string_view bytes, OnError on_error);

}  // namespace firesteel::python
