// Operators that rename, retype or drop columns.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/scope.h"

namespace firesteel::analyzer {

using namespace plan;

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
    if (found && found->expr->as<ColumnRef>() != nullptr) dropped.insert(found->expr->as<ColumnRef>()->id);
  }
  Columns output = input->output;
  std::erase_if(output, [&](const ColumnPtr& column) {
    const auto names_it = [&](const std::string& name) { return analysis.names.match(name, column->field.name); };
    return dropped.contains(column->id) || std::ranges::any_of(drop.names, names_it);
  });
  return select_columns(input, std::move(output));
}

PlanPtr resolve(Analysis& /*analysis*/, const ast::ToSchema& /*to*/, const PlanPtr& /*input*/) {
  throw unsupported("DataFrame.to");
}

PlanPtr resolve(Analysis& /*analysis*/, const ast::TableAlias& alias, const PlanPtr& input) {
  Node node{.kind = Project{Project::Scope::Closed}, .inputs = {input}};
  for (const ColumnPtr& column : input->output)
    node.output.push_back(make_column(column->id, column->field, alias.name));
  return make_node(std::move(node));
}

}  // namespace firesteel::analyzer
