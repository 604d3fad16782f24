#pragma once

#include "runtime/json/reader.h"
#include "runtime/text/text_builder.h"
#include "runtime/time/time_zone.h"
#include "runtime/variant/variant.h"

namespace firesteel::runtime {

// Of the first value of the text, unless that is not valid.
std::optional<VariantTree> variant_from_json(std::string_view text, JsonDialect dialect = {});
void append_variant_json(TextBuilder& out, const Variant& variant, const TimeZone& zone);

}  // namespace firesteel::runtime
