// The queries of WITH RECURSIVE.

#include <fmt/core.h>

#include "analyzer/analysis.h"
#include "analyzer/projection.h"
#include "plan/walk.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

// The query with its union, which may lie under a list of names and a WITH of its own, replaced by one side.
ast::RelationPtr side_of(const ast::RelationPtr& query, size_t side, bool& keeps_repeats) {
  if (const auto* set = std::get_if<ast::SetOperation>(&query->kind)) {
    keeps_repeats = set->all;
    return set->op == SetOperator::Union ? query->inputs[side] : nullptr;
  }
  const bool renames = std::holds_alternative<ast::RenameAll>(query->kind);
  if (!renames && !std::holds_alternative<ast::With>(query->kind)) return nullptr;
  const ast::RelationPtr inner = side_of(query->inputs[0], side, keeps_repeats);
  return !inner || (renames && side == 1) ? inner : ast::relation(query->kind, {inner});
}

// Where `level` is null, the name must not be used.
PlanPtr resolve_with_level(Analysis& analysis, const std::string& name, const PlanPtr& level,
                           const ast::RelationPtr& query) {
  analysis.named_queries.emplace_back(name, level);
  PlanPtr plan = analysis.relation(query);
  analysis.named_queries.pop_back();
  return plan;
}

PlanPtr level_like(const Node& anchor) {
  CacheScan scan;
  Columns columns;
  for (const ColumnPtr& column : anchor.output) {
    columns.push_back(make_column(new_column_id(), {column->field.name, column->field.type.as_nullable()}));
    scan.columns.push_back(columns.back()->id);
  }
  return make_node({.kind = std::move(scan), .output = std::move(columns)});
}

bool reads(const PlanPtr& plan, const PlanPtr& level) {
  bool found = false;
  rewrite_plan(plan, [&](const PlanPtr& node) { return (found = found || node == level) ? node : nullptr; });
  return found;
}

// A step sees only the level before, so it must not ask what is missing from all the rows.
void check_places(const PlanPtr& step, const PlanPtr& level) {
  rewrite_plan(step, [&](const PlanPtr& node) -> PlanPtr {
    for (size_t side = 0; side < node->inputs.size(); ++side) {
      const auto* join = node->as<Join>();
      const bool is_tested =
          join != nullptr && side == 1 && (join->type == JoinType::Semi || join->type == JoinType::Anti);
      const bool is_barred =
          node->is<Aggregate>() || is_tested || (join != nullptr && may_be_unmatched(join->type, side));
      if (!is_barred || !reads(node->inputs[side], level)) continue;
      throw analysis_error("INVALID_RECURSIVE_REFERENCE.PLACE",
                           "Invalid recursive reference found inside WITH RECURSIVE clause. It cannot be under an "
                           "aggregate, on the side of an outer join that may be unmatched, or on the right of a semi "
                           "or anti join.");
    }
    return nullptr;
  });
}

PlanPtr recursion_of(const Analysis& analysis, const PlanPtr& anchor, const PlanPtr& step, const PlanPtr& level) {
  if (step->output.size() != anchor->output.size()) {
    throw analysis_error("NUM_COLUMNS_MISMATCH",
                         fmt::format("UNION can only be performed on inputs with the same number of columns, but the "
                                     "first input has {} columns and the second input has {} columns.",
                                     anchor->output.size(), step->output.size()));
  }
  Node node{.kind = Recursion{level->as<CacheScan>()->columns}};
  std::vector<SelectItem> items;
  for (const ColumnPtr& first : anchor->output) {
    const ColumnPtr& later = step->output[items.size()];
    const std::optional<DataType> type = functions::wider_type(first->field.type, later->field.type, analysis.context);
    if (!type || !type->same_shape(first->field.type)) {
      throw analysis_error("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
                           fmt::format(R"(Failed to merge incompatible data types "{}" and "{}". Cast the column in )"
                                       "the first part of the recursive query.",
                                       first->field.type.sql(), later->field.type.sql()));
    }
    items.push_back(converted(later, *type, analysis.context));
    node.exprs.push_back(first->ref);
    node.defined.push_back(
        make_column(new_column_id(), {first->field.name, *type, first->field.nullable || later->field.nullable}));
  }
  node.inputs = {anchor, project(step, std::move(items))};
  for (const ColumnPtr& column : node.inputs[1]->output) node.exprs.push_back(column->ref);
  node.output = node.defined;
  return make_node(std::move(node));
}

}  // namespace

PlanPtr resolve_recursive(Analysis& analysis, const std::string& name, const ast::RelationPtr& query) {
  bool keeps_repeats = false;
  const ast::RelationPtr first = side_of(query, 0, keeps_repeats);
  if (!first) return resolve_with_level(analysis, name, nullptr, query);
  Analysis alone = analysis;
  std::optional<OuterQuery> outer;
  if (analysis.outer != nullptr) alone.outer = &outer.emplace(OuterQuery{analysis.outer->scope});
  const PlanPtr anchor = resolve_with_level(alone, name, nullptr, first);
  const PlanPtr level = level_like(*anchor);
  const PlanPtr step = resolve_with_level(alone, name, level, side_of(query, 1, keeps_repeats));
  if (!reads(step, level)) return resolve_with_level(analysis, name, nullptr, query);
  if (!keeps_repeats) {
    throw analysis_error(
        "UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE",
        "The UNION operator is not yet supported within recursive common table expressions. Use UNION ALL.");
  }
  // Its levels are computed before the query around it.
  if (outer && !outer->ids.empty()) throw unsupported("a recursive query that uses a column of the query around it");
  check_places(step, level);
  return recursion_of(analysis, anchor, step, level);
}

}  // namespace firesteel::analyzer
