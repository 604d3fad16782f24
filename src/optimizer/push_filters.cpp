// A condition that reaches a UDF or a cast first keeps it from rows on which it would fail, so how far conditions move
// is part of the answer.

#include <algorithm>
#include <utility>

#include "optimizer/pipeline.h"
#include "optimizer/rules.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;

// Removes the conditions that use only `columns`.
Exprs take_using(Exprs& conditions, const ColumnSet& columns) {
  return take_if(conditions, [&](const ExprPtr& condition) { return uses_only(condition, columns); });
}

ColumnSet plain_columns(std::span<const ExprPtr> exprs) {
  ColumnSet columns;
  for (const ExprPtr& expr : exprs) {
    if (const auto* column = expr->as<ColumnRef>()) columns.insert(column->id);
  }
  return columns;
}

bool runs_udf(const Node& node) {
  return any_has(node.exprs, HasUdf) || (node.inputs.size() == 1 && runs_udf(*node.input()));
}

// The columns on which a condition may pass from above the node to its one input, and what each is there.
Substitutions passable_columns(const Node& node) {
  Substitutions columns;
  const auto add_inputs = [&](const auto& is_passable) {
    for (const ColumnPtr& column : node.input()->output) {
      if (is_passable(column->id)) columns[column->id] = column->ref;
    }
  };
  if (const auto* aggregate = node.as<Aggregate>()) {
    for (size_t i = 0; i < aggregate->keys && !aggregate->grouping_sets; ++i) {
      if (!node.exprs[i]->has(HasUdf | HasSubquery)) columns[node.defined[i]->id] = node.exprs[i];
    }
  } else if (node.is<Window>()) {
    const WindowCall& call = *node.exprs[0]->as<WindowCall>();
    const ColumnSet keys = plain_columns(
        std::span(node.exprs[0]->children).last(call.partition_keys + call.order.size()).first(call.partition_keys));
    add_inputs([&](ColumnId id) { return keys.contains(id); });
  } else if (node.is<Deduplicate>()) {
    const ColumnSet keys = plain_columns(node.exprs);
    add_inputs([&](ColumnId id) { return keys.contains(id); });
  } else if (node.is<Sort>() || node.is<Repartition>() || node.is<Generate>()) {
    add_inputs([](ColumnId) { return true; });
  }
  return columns;
}

// `a = b` and `a < 3` give `b < 3`, for each b of the side.
Exprs carried_over(const Exprs& keys, const Exprs& known, const ColumnSet& side) {
  const auto is_comparison = [](const Expr& condition, std::initializer_list<std::string_view> names) {
    return condition.as<Call>() != nullptr && std::ranges::count(names, condition.as<Call>()->routine->name) > 0;
  };
  Exprs found;
  for (const ExprPtr& key : keys) {
    if (!is_comparison(*key, {"="}) || plain_columns(key->children).size() != 2) continue;
    const size_t own = uses_only(key->children[0], side) ? 0 : 1;
    const ExprPtr& other = key->children[1 - own];
    if (!uses_only(key->children[own], side) || uses_only(other, side)) continue;
    for (const ExprPtr& condition : known) {
      if (is_comparison(*condition, {"=", "<", "<=", ">", ">="}) && same_expr(*condition->children[0], *other) &&
          condition->children[1]->as<Literal>() != nullptr)
        found.push_back(with_children(condition, {key->children[own], condition->children[1]}));
    }
  }
  return found;
}

class Pusher {
 public:
  explicit Pusher(const Context& context) : context_(context) {}

  // The rows of `node` for which `conditions` hold.
  PlanPtr push(const PlanPtr& node, Exprs conditions) const {
    if (Pipeline::takes(*node)) {
      Pipeline pipeline(node, conditions);
      return pipeline.build(push(pipeline.source(), pipeline.take_source_conditions(context_)));
    }
    if (node->is<Join>() && !node->as<Join>()->outer_columns.empty()) {
      Exprs on_left = take_using(conditions, ids_of(node->inputs[0]->output));
      return filter(with_inputs(node, {push(node->inputs[0], std::move(on_left)), push(node->inputs[1], {})}),
                    std::move(conditions));
    }
    if (node->is<Join>()) return through_join(*node, std::move(conditions));
    if (node->is<SetOperation>()) return through_set_operation(node, std::move(conditions));
    if (node->is<Recursion>())
      return filter(with_inputs(node, {push(node->inputs[0], {}), push(node->inputs[1], {})}), std::move(conditions));
    if (node->inputs.empty()) return filter(node, std::move(conditions));

    const Substitutions passable =
        conditions.empty() || any_has(node->exprs, Nondeterministic) ? Substitutions() : passable_columns(*node);
    ColumnSet ids;
    for (const auto& [id, value] : passable) ids.insert(id);
    Exprs passing = passable.empty() ? Exprs() : take_using(conditions, ids);
    for (ExprPtr& condition : passing) condition = substitute(condition, passable);
    return filter(with_inputs(node, {push(node->input(), std::move(passing))}), std::move(conditions));
  }

 private:
  PlanPtr through_set_operation(const PlanPtr& node, Exprs conditions) const {
    const Exprs passing = node->as<SetOperation>()->op == SetOperator::Union ? std::exchange(conditions, {}) : Exprs();
    std::vector<PlanPtr> inputs;
    for (const PlanPtr& input : node->inputs) {
      Substitutions by_position;
      for (size_t i = 0; i < node->defined.size(); ++i) by_position[node->defined[i]->id] = input->output[i]->ref;
      Exprs own = passing;
      for (ExprPtr& condition : own) condition = substitute(condition, by_position);
      inputs.push_back(push(input, std::move(own)));
    }
    return filter(with_inputs(node, std::move(inputs)), std::move(conditions));
  }

  PlanPtr through_join(Node join, Exprs above) const {
    const JoinType type = join.as<Join>()->type;
    const bool is_inner = type == JoinType::Inner || type == JoinType::Cross;
    // A subquery is a join of its own, which DuckDB places better.
    const auto has_subquery = [](const ExprPtr& condition) { return condition->has(HasSubquery); };
    Exprs filters = take_if(above, has_subquery);
    if (is_inner) {
      append(filters, take_if(join.exprs, has_subquery));
      append(join.exprs, std::exchange(above, {}));
    }
    // DuckDB does this itself, but not through an outer join whose conditions have been moved below it.
    if (type == JoinType::Left) append(join.exprs, carried_over(join.exprs, above, ids_of(join.inputs[1]->output)));
    for (size_t side = 0; side < 2; ++side) {
      const ColumnSet columns = ids_of(join.inputs[side]->output);
      const bool keeps_unmatched = may_be_unmatched(type, 1 - side) || (type == JoinType::Anti && side == 0);
      Exprs own;
      if (!keeps_unmatched) {
        own = take_using(join.exprs, columns);
        if (runs_udf(*join.inputs[side])) append(own, keys_are_not_null(join.exprs, columns));
      }
      const bool is_in_output = side == 0 || (type != JoinType::Semi && type != JoinType::Anti);
      if (is_in_output && !may_be_unmatched(type, side)) append(own, take_using(above, columns));
      join.inputs[side] = push(join.inputs[side], std::move(own));
    }
    if (is_inner) above = take_filters(join);
    append(above, filters);
    const Columns output = join.output;
    if (is_inner && !above.empty()) {
      join.output = join.inputs[0]->output;
      join.output.insert(join.output.end(), join.inputs[1]->output.begin(), join.inputs[1]->output.end());
    }
    return select_columns(filter(make_node(std::move(join)), std::move(above)), output);
  }

  // Removes the conditions of an inner join that must see only the rows that the others have paired.
  static Exprs take_filters(Node& join) {
    const ColumnSet left = ids_of(join.inputs[0]->output);
    const ColumnSet right = ids_of(join.inputs[1]->output);
    const auto is_key = [&](const Expr& condition) {
      const auto* call = condition.as<Call>();
      return call != nullptr && (call->routine->name == "=" || call->routine->name == "<=>") &&
             std::ranges::all_of(condition.children, [&](const ExprPtr& operand) {
               return uses_only(operand, left) || uses_only(operand, right);
             });
    };
    return take_if(join.exprs,
                   [&](const ExprPtr& condition) { return condition->has(HasUdf | CanFail) && !is_key(*condition); });
  }

  Exprs keys_are_not_null(const Exprs& conditions, const ColumnSet& side) const {
    Exprs implied;
    for (const ExprPtr& condition : conditions) append(implied, implied_not_nulls(condition, context_));
    return take_using(implied, side);
  }

  const Context& context_;
};

}  // namespace

PlanPtr push_filters(const PlanPtr& plan, const Context& context) { return Pusher(context).push(plan, {}); }

}  // namespace firesteel::optimizer
