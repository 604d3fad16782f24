#pragma once

// Python functions that give rows.

#include "analyzer/analysis.h"
#include "plan/python_map.h"

namespace firesteel::analyzer {

// Its output is new columns for the fields of the function's return type.
PlanPtr map_in_python(plan::PythonMap map, const PlanPtr& input, plan::Exprs exprs);

// Null unless the function is a Python UDTF.
PlanPtr call_python_table_function(Analysis& analysis, const ast::TableFunction& call);

// Where the right side of a lateral join is a call of a UDTF, perhaps under selects and filters, makes that call once
// for each row of the left side. Else gives null. The expressions of `join` are only its conditions.
PlanPtr join_table_function(const Analysis& analysis, const plan::Node& join, const OuterQuery& outer);

}  // namespace firesteel::analyzer
