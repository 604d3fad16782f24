#include <algorithm>

#include "analyzer/aggregate.h"
#include "analyzer/scope.h"

namespace firesteel::analyzer {
namespace {

PlanPtr compute(const Analysis& analysis, const PlanPtr& input, std::vector<SelectItem> items) {
  const auto aggregates = [](const SelectItem& item) { return item.value.expr->has(plan::HasAggregate); };
  if (std::ranges::any_of(items, aggregates)) return aggregate(analysis, input, {}, std::move(items));
  return project(input, std::move(items));
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::Select& select, const PlanPtr& input) {
  Scope scope(analysis, input);
  std::vector<SelectItem> items = scope.select_items(select.columns);
  return compute(analysis, scope.input(), std::move(items));
}

PlanPtr resolve(Analysis& analysis, const ast::WithColumns& with, const PlanPtr& input) {
  Scope scope(analysis, input);
  const std::vector<SelectItem> new_items = scope.select_items(with.aliases);
  std::vector<std::string> names;
  for (const SelectItem& item : new_items) names.push_back(item.names.at(0));
  analysis.names.require_distinct(names);

  std::vector<SelectItem> items = keep_all(input->output);
  for (const SelectItem& item : new_items) {
    bool replaces = false;
    for (size_t i = 0; i < input->output.size(); ++i) {
      if (!analysis.names.match(input->output[i]->field.name, item.names[0])) continue;
      items[i] = item;
      replaces = true;
    }
    if (!replaces) items.push_back(item);
  }
  return compute(analysis, scope.input(), std::move(items));
}

PlanPtr resolve(Analysis& analysis, const ast::LateralView& view, const PlanPtr& input) {
  Scope scope(analysis, input);
  const Operand call = scope.resolve(view.generator);
  const auto* found = call.expr->as<plan::Generator>();
  if (found == nullptr) {
    throw analysis_error("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "\"" + call.text + "\" is expected to be a generator.");
  }
  for (const plan::ExprPtr& child : call.expr->children) {
    reject({child, call.text}, plan::HasAggregate | plan::HasWindow | plan::HasGenerator, "LATERAL VIEW");
  }
  plan::Generator generator = *found;
  generator.outer = generator.outer || view.outer;
  const PlanPtr rows = generate(scope.input(), plan::make_expr(generator, call.expr->children, call.expr->type, true),
                                view.names, view.alias);
  plan::Columns output = input->output;
  output.insert(output.end(), rows->defined.begin(), rows->defined.end());
  return plan::select_columns(rows, std::move(output));
}

}  // namespace firesteel::analyzer
