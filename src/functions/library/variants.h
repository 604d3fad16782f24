#pragma once

// What the functions on variants share.

#include <variant>

#include "functions/registry.h"
#include "functions/variant_casts.h"

namespace firesteel::functions {

extern const Family variant_family, variant_edit_family;

// Of "$.a['b'][0]": a key or an index each.
using VariantStep = std::variant<std::string, size_t>;
using VariantPath = std::vector<VariantStep>;

std::optional<VariantPath> parse_variant_path(std::string_view text);

}  // namespace firesteel::functions
