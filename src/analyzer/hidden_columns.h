#pragma once

// Columns that are not in a plan's output, but that Spark still lets an operator above it use.

#include "analyzer/names.h"

namespace firesteel::analyzer {

enum class Reach {
  JoinKeys,        // the keys that a USING join merged away
  DroppedColumns,  // also whatever a select dropped: for filters, sorts and repartitioning
};

// The nearest hidden column with this name.
std::optional<NamedColumn> find_hidden(const Names& names, const ast::Name& name, const plan::Node& node, Reach reach);
plan::Columns hidden_join_keys(const plan::Node& node);

// `plan` with the column in its output, or null if it is out of reach.
plan::PlanPtr expose(const plan::PlanPtr& plan, plan::ColumnId id, Reach reach);

// The Aggregate whose rows `plan` gives, if only selects and filters lie between.
const plan::Node* aggregate_below(const plan::Node& plan);
// Makes that Aggregate compute one more value, and passes it up as `column`.
plan::PlanPtr add_aggregate(const plan::PlanPtr& plan, const plan::ExprPtr& value, const plan::ColumnPtr& column);

plan::ColumnPtr column_with_id(const plan::Columns& columns, plan::ColumnId id);

}  // namespace firesteel::analyzer
