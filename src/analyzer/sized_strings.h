#pragma once

// A table's CHAR(n) and VARCHAR(n) columns, which are strings with their length in the metadata.

#include "analyzer/analysis.h"
#include "plan/field_metadata.h"

namespace firesteel::analyzer {

// A string as such a column holds it. Fails where more than spaces would be lost.
plan::ExprPtr fitted(const plan::ExprPtr& text, plan::SizedString sized);
// Pads the CHAR columns of a scan, since others may have written its files.
PlanPtr with_padding(const PlanPtr& scan);
// Pads the CHAR columns and literals that `call` compares to one length.
void pad_compared(functions::FunctionCall& call, const plan::Columns& columns);

}  // namespace firesteel::analyzer
