#pragma once

// Puts the rows of a query into the columns of a table.

#include "analyzer/analysis.h"

namespace firesteel::analyzer {

// Spark's rule for putting a value into a column of another type.
bool can_store(const DataType& from, const DataType& to);

struct Destination {
  std::string table;  // as errors show it
  std::vector<Field> fields;
};

// Each gives a plan with the destination's columns.
PlanPtr store_by_position(Analysis& analysis, const PlanPtr& rows, const Destination& destination);
// A column that the rows lack gets its default.
PlanPtr store_by_name(Analysis& analysis, const PlanPtr& rows, const Destination& destination);

// A column's default, or else null.
ast::ExprPtr default_of(const Field& field, const plan::Settings& settings);
void require_column_count(const PlanPtr& rows, const Destination& destination);

}  // namespace firesteel::analyzer
