#pragma once

#include <utility>

#include "engine/insight/expression_text.h"

namespace firesteel::engine {

using Properties = std::vector<std::pair<std::string, std::string>>;

// Location, PushedFilters and the rest, for a FileScan right under these conditions.
Properties scan_properties(const plan::Node& scan, const plan::Exprs& conditions, ExpressionText& text);

}  // namespace firesteel::engine
