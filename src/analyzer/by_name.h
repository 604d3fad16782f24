#pragma once

// Matches the fields of structs by name, at any depth, where a cast would go by position.

#include "analyzer/analysis.h"

namespace firesteel::analyzer {

// `value` with its fields named and ordered as in `model`. Those that it lacks are null if `fills`, and else refused.
// Those that only it has follow the others if `keeps_extra`, and are else dropped.
struct FieldMatching {
  bool fills;
  bool keeps_extra;
};

Operand match_fields(const Analysis& analysis, const Operand& value, const DataType& model, FieldMatching matching);

}  // namespace firesteel::analyzer
