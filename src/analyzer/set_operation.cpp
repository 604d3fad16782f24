#include <fmt/format.h>

#include <algorithm>

#include "analyzer/aggregate.h"
#include "analyzer/analysis.h"
#include "analyzer/by_name.h"
#include "analyzer/projection.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

std::string_view operator_name(SetOperator op) {
  return op == SetOperator::Union ? "UNION" : op == SetOperator::Intersect ? "INTERSECT" : "EXCEPT";
}

// The columns of `plan` in the order of `wanted`, null where it lacks one, followed by the rest of its own.
PlanPtr align_by_name(const Analysis& analysis, const PlanPtr& plan, const Columns& wanted, bool allow_missing) {
  analysis.names.require_distinct(names_of(fields_of(plan->output)));
  std::vector<SelectItem> items;
  for (const ColumnPtr& column : wanted) {
    const Field& field = column->field;
    if (const std::optional<NamedColumn> found = analysis.names.find({field.name}, plan->output)) {
      const Operand matched = match_fields(analysis, operand_of(found->column), field.type, {allow_missing, true});
      items.push_back(matched.expr == found->column->ref ? keep(found->column)
                                                         : aliased(matched, found->column->field.name));
    } else if (allow_missing) {
      items.push_back(aliased(analysis.literal(field.type, {}), field.name));
    } else {
      throw analysis_error("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES",
                           fmt::format("Cannot resolve column name \"{}\" among ({}).", field.name,
                                       fmt::join(names_of(fields_of(plan->output)), ", ")));
    }
  }
  for (const ColumnPtr& column : plan->output) {
    if (!analysis.names.find({column->field.name}, wanted)) items.push_back(keep(column));
  }
  return project(plan, std::move(items));
}

std::vector<DataType> common_types(const Analysis& analysis, SetOperator op, const Columns& left,
                                   const Columns& right) {
  if (left.size() != right.size()) {
    throw analysis_error(
        "NUM_COLUMNS_MISMATCH",
        fmt::format("{} can only be performed on inputs with the same number of columns, but the first "
                    "input has {} columns and the second input has {} columns.",
                    operator_name(op), left.size(), right.size()));
  }
  std::vector<DataType> types;
  for (size_t i = 0; i < left.size(); ++i) {
    const DataType& a = left[i]->field.type;
    const DataType& b = right[i]->field.type;
    const std::optional<DataType> type = functions::wider_type(a, b, analysis.context);
    if (!type) {
      throw analysis_error(
          "INCOMPATIBLE_COLUMN_TYPE",
          fmt::format(R"({} can only be performed on tables with compatible column types. Column {} of the )"
                      R"(second table is "{}" type which is not compatible with "{}" at the same column of )"
                      R"(the first table.)",
                      operator_name(op), i + 1, b.sql(), a.sql()));
    }
    types.push_back(*type);
  }
  return types;
}

PlanPtr with_types(const Analysis& analysis, const PlanPtr& plan, const std::vector<DataType>& types) {
  if (std::ranges::equal(plan->output, types, {}, [](const ColumnPtr& column) { return column->field.type; }))
    return plan;
  std::vector<SelectItem> items;
  for (const ColumnPtr& column : plan->output)
    items.push_back(converted(column, types[items.size()], analysis.context));
  return project(plan, std::move(items));
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::SetOperation& set, const PlanPtr& left, const PlanPtr& right) {
  std::vector<PlanPtr> inputs = {left, right};
  if (set.by_name) {
    analysis.names.require_distinct(names_of(fields_of(left->output)));
    inputs[1] = align_by_name(analysis, right, left->output, set.allow_missing_columns);
    if (set.allow_missing_columns) inputs[0] = align_by_name(analysis, left, inputs[1]->output, true);
  }
  const std::vector<DataType> types = common_types(analysis, set.op, inputs[0]->output, inputs[1]->output);
  for (PlanPtr& input : inputs) input = with_types(analysis, input, types);

  const bool is_union = set.op == SetOperator::Union;
  Node node{.kind = SetOperation{set.op, set.all || is_union}, .inputs = inputs};
  ColumnSet used;
  for (size_t i = 0; i < types.size(); ++i) {
    const Column& first = *inputs[0]->output[i];
    Field field = first.field;
    const bool second_nullable = inputs[1]->output[i]->field.nullable;
    if (is_union) field.nullable = field.nullable || second_nullable;
    if (set.op == SetOperator::Intersect) field.nullable = field.nullable && second_nullable;
    if (!is_union || !set.all) require_comparable_rows(field);
    // The columns are still those of the first input, so that df["a"] finds them.
    const ColumnId id = used.insert(first.id).second ? first.id : new_column_id();
    node.defined.push_back(make_column(id, std::move(field), first.qualifier));
  }
  node.output = node.defined;
  const PlanPtr result = make_node(std::move(node));
  return is_union && !set.all ? resolve(analysis, ast::Deduplicate{}, result) : result;
}

}  // namespace firesteel::analyzer
