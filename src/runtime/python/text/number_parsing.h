#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/python/context.h"

namespace firesteel::python {

inline constexpr std::string_view integer_samples =
    R"(['7', '42', ' -7\n', '+007', '1_000', '1__0', '_1', '1_', '٤٢', '\u00a05', '\x1c5', '4.0', '0x1f', '0b_1', '010',)"
    R"( '0_0', 'zz', '- 1', '', '²', '1\x00', '9223372036854775807', '-9223372036854775808', '9223372036854775808'])";

// int(text).
int64_t parse_int(Context& context, std::string_view text);

// With the digits and spaces of other scripts in their ASCII forms. May exit.
std::string_view with_ascii_digits(Context& context, std::string_view text);

}  // namespace firesteel::python
