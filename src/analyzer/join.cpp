#include <fmt/core.h>

#include <algorithm>

#include "analyzer/python_functions.h"
#include "analyzer/scope.h"
#include "common/names.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

bool keeps_only_left(JoinType type) { return type == JoinType::Semi || type == JoinType::Anti; }

// Gives new ids to the columns that `right` shares with `left`.
PlanPtr renumber(const PlanPtr& left, const PlanPtr& right) {
  const ColumnSet taken = ids_of(left->output);
  std::unordered_map<ColumnId, ColumnId> new_ids;
  Node node{.kind = Project{.renumbers = true}, .inputs = {right}, .output = right->output};
  for (ColumnPtr& column : node.output) {
    if (!taken.contains(column->id)) continue;
    const auto [entry, is_new] = new_ids.try_emplace(column->id, new_column_id());
    const ExprPtr old_value = column->ref;
    column = make_column(entry->second, column->field, column->qualifier);
    if (!is_new) continue;
    node.exprs.push_back(old_value);
    node.defined.push_back(column);
  }
  return new_ids.empty() ? right : make_node(std::move(node));
}

PlanPtr join_node(JoinType type, const PlanPtr& left, const PlanPtr& right, Exprs conditions) {
  Node node{.kind = Join{type}, .inputs = {left, right}, .exprs = std::move(conditions)};
  for (size_t side = 0; side < (keeps_only_left(type) ? 1 : 2); ++side) {
    for (const ColumnPtr& column : node.inputs[side]->output) {
      node.output.push_back(may_be_unmatched(type, side) ? as_nullable(column) : column);
    }
  }
  return make_node(std::move(node));
}

ColumnPtr using_column(const Analysis& analysis, const std::string& name, const Node& side, std::string_view which) {
  const std::optional<NamedColumn> found = analysis.names.find({name}, side.output);
  if (found) return found->column;
  throw analysis_error(
      "UNRESOLVED_USING_COLUMN_FOR_JOIN",
      fmt::format("USING column {} cannot be resolved on the {} side of the join.", quoted_name(name), which));
}

std::vector<std::string> common_names(const Analysis& analysis, const Node& left, const Node& right) {
  std::vector<std::string> names;
  for (const ColumnPtr& column : left.output) {
    if (analysis.names.find({column->field.name}, right.output)) names.push_back(column->field.name);
  }
  return names;
}

PlanPtr join_using(const Analysis& analysis, JoinType type, const std::vector<std::string>& names, const PlanPtr& left,
                   const PlanPtr& right) {
  std::vector<std::pair<ColumnId, ColumnId>> keys;
  ColumnSet key_ids;
  Exprs conditions;
  for (const std::string& name : names) {
    const ColumnPtr a = using_column(analysis, name, *left, "left");
    const ColumnPtr b = using_column(analysis, name, *right, "right");
    keys.emplace_back(a->id, b->id);
    key_ids.insert({a->id, b->id});
    conditions.push_back(analysis.call("==", {operand_of(a), operand_of(b)}).expr);
  }
  const PlanPtr joined = join_node(type, left, right, std::move(conditions));
  std::vector<SelectItem> items;
  for (const auto& [left_id, right_id] : keys) {
    const ColumnPtr a = column_with_id(joined->output, left_id);
    const ColumnPtr b = column_with_id(joined->output, right_id);
    if (type == JoinType::Full) {
      items.push_back(aliased(analysis.call("coalesce", {operand_of(a), operand_of(b)}), a->field.name));
    } else {
      items.push_back(keep(type == JoinType::Right ? b : a));
    }
  }
  for (const ColumnPtr& column : joined->output) {
    if (!key_ids.contains(column->id)) items.push_back(keep(column));
  }
  Node merged = *project(joined, std::move(items));
  merged.kind = Project{Project::Scope::HidesJoinKeys};
  return make_node(std::move(merged));
}

bool is_table_function(const ast::Relation& relation) {
  const bool renames =
      std::holds_alternative<ast::TableAlias>(relation.kind) || std::holds_alternative<ast::RenameAll>(relation.kind);
  return renames ? is_table_function(*relation.inputs[0]) : std::holds_alternative<ast::TableFunction>(relation.kind);
}

// In df.join(df, df.key == df.key), Spark takes one `key` from each side.
ast::ExprPtr split_self_comparisons(const Analysis& analysis, const ast::ExprPtr& expr, const Node& left,
                                    const Node& right) {
  const auto* call = expr->as<ast::Call>();
  if (call == nullptr) return expr;
  ast::Exprs children = expr->children;
  for (ast::ExprPtr& child : children) child = split_self_comparisons(analysis, child, left, right);
  if ((call->name == "==" || call->name == "<=>") && children.size() == 2) {
    const auto* a = children[0]->as<ast::Column>();
    const auto* b = children[1]->as<ast::Column>();
    if (a != nullptr && b != nullptr && a->plan_id && a->plan_id == b->plan_id && a->name == b->name &&
        a->name.size() == 1) {
      children = {ast::make(ast::ColumnAt{analysis.names.position_of(a->name[0], left.output)}),
                  ast::make(ast::ColumnAt{left.output.size() + analysis.names.position_of(a->name[0], right.output)})};
    }
  }
  return ast::make(*call, std::move(children));
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::Join& join, const PlanPtr& left, const PlanPtr& right) {
  const PlanPtr distinct_right = renumber(left, right);
  if (join.natural || !join.using_columns.empty()) {
    const auto names = join.natural ? common_names(analysis, *left, *right) : join.using_columns;
    return join_using(analysis, join.type, names, left, distinct_right);
  }
  if (!join.condition) return join_node(join.type, left, distinct_right, {});

  const PlanPtr pairs = join_node(JoinType::Cross, left, distinct_right, {});
  Scope scope(analysis, pairs);
  const Operand condition = scope.resolve(split_self_comparisons(analysis, join.condition, *left, *right));
  reject(condition, HasAggregate | HasWindow | HasGenerator, "ON");
  if (condition.expr->has(Nondeterministic)) {
    throw analysis_error(
        "INVALID_NON_DETERMINISTIC_EXPRESSIONS",
        fmt::format("The operator expects a deterministic expression, but the actual expression is \"{}\".",
                    condition.text));
  }
  Node node = *join_node(join.type, left, distinct_right,
                         conjuncts_of(as_condition(analysis, condition, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")));
  node.inputs = scope.input()->inputs;  // with any hidden keys that the condition uses
  return make_node(std::move(node));
}

PlanPtr resolve_lateral(Analysis& analysis, const ast::Join& join, const PlanPtr& left, const ast::RelationPtr& right) {
  Scope scope(analysis, left);
  OuterQuery outer{scope};
  Analysis inner = analysis;
  inner.outer = &outer;
  const PlanPtr rows = inner.relation(right);
  if (scope.input() != left) throw unsupported("a merged key of a USING join in a lateral join");
  Node node = *resolve(analysis, join, left, rows);
  // Without a condition, Spark drops the rows for which a table function gives none, even in a left join.
  node.kind = Join{!join.condition && is_table_function(*right) ? JoinType::Inner : join.type, outer.ids};
  if (PlanPtr called = join_table_function(analysis, node, outer)) return called;
  node.exprs.insert(node.exprs.begin(), outer.values.begin(), outer.values.end());
  return make_node(std::move(node));
}

}  // namespace firesteel::analyzer
