#include "plan/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "common/error.h"

namespace firesteel::plan {
namespace {

constexpr uint32_t max_plan_depth = 20'000;

void add_conjuncts(const ExprPtr& condition, Exprs& conjuncts) {
  const auto* call = condition->as<Call>();
  if (call == nullptr || call->routine->name != "and") return conjuncts.push_back(condition);
  for (const ExprPtr& operand : condition->children) add_conjuncts(operand, conjuncts);
}

}  // namespace

ColumnPtr make_column(ColumnId id, Field field, std::vector<std::string> qualifier) {
  ExprPtr ref = column_ref(id, field.type, field.nullable);
  return std::make_shared<const Column>(Column{id, std::move(field), std::move(qualifier), std::move(ref)});
}

ColumnPtr column_for(const ExprPtr& expr, std::string name) {
  return make_column(new_column_id(), {std::move(name), expr->type, expr->nullable});
}

ColumnPtr as_nullable(const ColumnPtr& column) {
  if (column->field.nullable) return column;
  Field field = column->field;
  field.nullable = true;
  return make_column(column->id, std::move(field), column->qualifier);
}

bool may_be_unmatched(JoinType type, size_t side) {
  return type == JoinType::Full || type == (side == 0 ? JoinType::Right : JoinType::Left);
}

PlanPtr make_node(Node node) {
  uint64_t size = 1;
  node.depth = 1;
  for (const PlanPtr& input : node.inputs) {
    node.depth = std::max(node.depth, input->depth + 1);
    size += input->size;
  }
  if (node.depth > max_plan_depth) {
    throw analysis_error("FIRESTEEL_LIMIT", fmt::format("A plan may be at most {} operators deep.", max_plan_depth));
  }
  node.size = static_cast<uint32_t>(std::min<uint64_t>(size, std::numeric_limits<uint32_t>::max()));
  return std::make_shared<const Node>(std::move(node));
}

PlanPtr same_columns(Node::Kind kind, const PlanPtr& input, Exprs exprs) {
  return add_columns(std::move(kind), input, std::move(exprs), {});
}

PlanPtr add_columns(Node::Kind kind, const PlanPtr& input, Exprs exprs, Columns defined) {
  Columns output = input->output;
  output.insert(output.end(), defined.begin(), defined.end());
  return make_node({std::move(kind), {input}, std::move(exprs), std::move(defined), std::move(output)});
}

PlanPtr with_inputs(const PlanPtr& node, std::vector<PlanPtr> inputs) {
  if (inputs == node->inputs) return node;
  Node copy = *node;
  copy.inputs = std::move(inputs);
  return make_node(std::move(copy));
}

PlanPtr select_columns(const PlanPtr& input, Columns output) {
  return make_node({.kind = Project{}, .inputs = {input}, .output = std::move(output)});
}

std::vector<Field> fields_of(const Columns& columns) {
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const ColumnPtr& column : columns) fields.push_back(column->field);
  return fields;
}

ColumnSet ids_of(const Columns& columns) {
  ColumnSet ids(columns.size());
  for (const ColumnPtr& column : columns) ids.insert(column->id);
  return ids;
}

void add_columns_used(const ExprPtr& expr, ColumnSet& used) {
  for_each_column(expr, [&](const ExprPtr& column) { used.insert(column->as<ColumnRef>()->id); });
}

bool uses_only(const ExprPtr& expr, const ColumnSet& columns) {
  bool only = true;
  for_each_column(expr, [&](const ExprPtr& column) { only = only && columns.contains(column->as<ColumnRef>()->id); });
  return only;
}

bool any_has(const Exprs& exprs, int any_trait) {
  return std::ranges::any_of(exprs, [any_trait](const ExprPtr& expr) { return expr->has(any_trait); });
}

size_t index_of(const Exprs& exprs, const Expr& expr) {
  return std::ranges::find_if(exprs, [&](const ExprPtr& other) { return same_expr(*other, expr); }) - exprs.begin();
}

ExprPtr substitute(const ExprPtr& expr, const Substitutions& values) {
  if (values.empty()) return expr;
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (!part->has(HasColumn)) return part;
    const auto* column = part->as<ColumnRef>();
    if (column == nullptr) return nullptr;
    const auto found = values.find(column->id);
    return found == values.end() ? part : found->second;
  });
}

Exprs conjuncts_of(const ExprPtr& condition) {
  Exprs conjuncts;
  add_conjuncts(condition, conjuncts);
  return conjuncts;
}

}  // namespace firesteel::plan
