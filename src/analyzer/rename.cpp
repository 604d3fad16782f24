// Operators that rename, retype or drop columns.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/by_name.h"
#include "analyzer/scope.h"
#include "analyzer/storing.h"

namespace firesteel::analyzer {

namespace {

using namespace plan;

// After a self-join, classic Spark drops the column that has kept the DataFrame's own id, which is the left one.
ColumnId id_in_frame(const Analysis& analysis, const ast::Column& column, const Operand& found) {
  const PlanPtr frame = analysis.catalog.frame(*column.plan_id);
  const std::optional<NamedColumn> own = frame ? analysis.names.find(column.name, named_output(*frame)) : std::nullopt;
  return own ? own->column->id : found.expr->as<ColumnRef>()->id;
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::Rename& rename, const PlanPtr& input) {
  std::vector<SelectItem> items = keep_all(input->output);
  for (const auto& [old_name, new_name] : rename.old_to_new) {
    for (SelectItem& item : items) {
      if (analysis.names.match(item.names[0], old_name)) item = aliased(item.value, new_name);
    }
  }
  return project(input, std::move(items));
}

PlanPtr resolve(Analysis& /*analysis*/, const ast::RenameAll& rename, const PlanPtr& input) {
  if (rename.names.size() != input->output.size()) {
    throw analysis_error("ASSIGNMENT_ARITY_MISMATCH",
                         fmt::format("The number of columns doesn't match: there are {} columns, but {} new names.",
                                     input->output.size(), rename.names.size()));
  }
  std::vector<SelectItem> items;
  for (const ColumnPtr& column : input->output)
    items.push_back(aliased(operand_of(column), rename.names[items.size()]));
  return project(input, std::move(items));
}

PlanPtr resolve(Analysis& analysis, const ast::Drop& drop, const PlanPtr& input) {
  Scope scope(analysis, input);
  ColumnSet dropped;
  for (const ast::ExprPtr& expr : drop.columns) {
    // Spark passes over whatever is not a column of the input.
    const auto* name = expr->as<ast::Column>();
    const std::optional<Operand> found = name != nullptr ? scope.find(*name) : std::nullopt;
    if (!found || found->expr->as<ColumnRef>() == nullptr) continue;
    dropped.insert(name->plan_id ? id_in_frame(analysis, *name, *found) : found->expr->as<ColumnRef>()->id);
  }
  Columns output = input->output;
  std::erase_if(output, [&](const ColumnPtr& column) {
    const auto names_it = [&](const std::string& name) { return analysis.names.match(name, column->field.name); };
    return dropped.contains(column->id) || std::ranges::any_of(drop.names, names_it);
  });
  return select_columns(input, std::move(output));
}

PlanPtr resolve(Analysis& analysis, const ast::ToSchema& to, const PlanPtr& input) {
  std::vector<SelectItem> items;
  for (const Field& field : to.schema.fields()) {
    const std::optional<NamedColumn> found = analysis.names.find({field.name}, input->output);
    if (!found && !field.nullable) throw unresolved_column({field.name}, input->output);
    Operand value = found ? operand_of(found->column) : analysis.literal(field.type, {});
    if (value.expr->nullable && !field.nullable) {
      throw analysis_error(
          "NULLABLE_COLUMN_OR_FIELD",
          fmt::format("Column or field {} is nullable while it's required to be non-nullable.", quoted({field.name})));
    }
    value = match_fields(analysis, value, field.type, {.fills = true, .keeps_extra = false});
    if (!can_store(value.expr->type, field.type)) {
      throw analysis_error("INVALID_COLUMN_OR_FIELD_DATA_TYPE",
                           fmt::format(R"(Column or field {} is of type "{}" while it's required to be "{}".)",
                                       quoted({field.name}), value.expr->type.sql(), field.type.sql()));
    }
    items.push_back(aliased(functions::explicit_cast(value, field.type, CastMode::Ansi, analysis.context), field.name));
    if (!field.metadata.empty()) items.back().metadata = field.metadata;
  }
  return project(input, std::move(items));
}

PlanPtr resolve(Analysis& /*analysis*/, const ast::TableAlias& alias, const PlanPtr& input) {
  return qualified_as({alias.name}, input);
}

PlanPtr qualified_as(const ast::Name& table, const PlanPtr& input) {
  Node node{.kind = Project{Project::Scope::Closed}, .inputs = {input}};
  for (const ColumnPtr& column : input->output) node.output.push_back(make_column(column->id, column->field, table));
  return make_node(std::move(node));
}

}  // namespace firesteel::analyzer
