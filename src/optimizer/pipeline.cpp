#include "optimizer/pipeline.h"

#include <algorithm>
#include <array>
#include <utility>

#include "optimizer/conditions.h"
#include "optimizer/rules.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;

// Deeper expressions take DuckDB longer to plan than one more select does.
constexpr uint32_t max_inlined_depth = 24;
// A definition this small may be computed twice, to let a condition pass a join or the like.
constexpr uint32_t max_repeated_size = 16;

ColumnId id_of(const ExprPtr& column) { return column->as<ColumnRef>()->id; }

}  // namespace

bool Pipeline::takes(const Node& node) {
  return (node.is<Project>() || node.is<Filter>()) && !any_has(node.exprs, Nondeterministic);
}

Pipeline::Pipeline(const PlanPtr& top, const Exprs& conditions) : source_(top), output_(top->output) {
  std::vector<const Node*> run;
  for (; takes(*source_); source_ = source_->input()) run.push_back(source_.get());
  for (auto node = run.rbegin(); node != run.rend(); ++node) add(**node);
  for (const ExprPtr& condition : conditions) conditions_.push_back(simplify(condition));
  count_uses();
  inline_single_uses();
}

void Pipeline::add(const Node& node) {
  for (size_t i = 0; i < node.exprs.size(); ++i) {
    const ExprPtr value = simplify(node.exprs[i]);
    if (node.is<Filter>()) {
      conditions_.push_back(value);
      continue;
    }
    const ColumnId id = node.defined[i]->id;
    if (value->as<ColumnRef>() != nullptr || value->as<Literal>() != nullptr) {
      // Keeps the declared type, whose nested names and nullability may be its own.
      aliases_[id] = make_expr(value->kind, {}, node.defined[i]->field.type, value->nullable);
    }
    if (value->as<UdfCall>() != nullptr) udfs_[id] = value;
    const bool depends_on_udf = needs_udf(value);
    positions_[id] = definitions_.size();
    definitions_.push_back({.column = node.defined[i], .value = value, .needs_udf = depends_on_udf});
  }
}

ExprPtr Pipeline::simplify(const ExprPtr& expr) const { return chain_udfs(substitute(expr, aliases_), udfs_); }

Pipeline::Definition* Pipeline::find(const ExprPtr& column) {
  const auto found = positions_.find(id_of(column));
  return found == positions_.end() ? nullptr : &definitions_[found->second];
}

bool Pipeline::needs_udf(const ExprPtr& expr) {
  bool needs = expr->has(HasUdf);
  for_each_column(expr, [&](const ExprPtr& column) {
    const Definition* definition = find(column);
    needs = needs || (definition != nullptr && definition->needs_udf);
  });
  return needs;
}

void Pipeline::count_uses() {
  const auto count = [this](const ExprPtr& column) {
    if (Definition* definition = find(column)) ++definition->uses;
  };
  for (const ColumnPtr& column : output_) {
    count(column->ref);  // Twice, as a column of the output cannot be inlined away.
    count(column->ref);
  }
  for (const ExprPtr& condition : conditions_) for_each_column(condition, count);
  for (auto definition = definitions_.rbegin(); definition != definitions_.rend(); ++definition) {
    if (definition->uses > 0) for_each_column(definition->value, count);
  }
}

// Besides saving a select, this lets a CASE guard the definition, as it does in Spark.
void Pipeline::inline_single_uses() {
  Substitutions inlined;
  for (Definition& definition : definitions_) {
    definition.pending = definition.uses > 0;
    if (!definition.pending) continue;
    definition.value = substitute(definition.value, inlined);
    if (definition.uses > 1 || definition.value->depth > max_inlined_depth || definition.value->has(HasSubquery))
      continue;
    inlined[definition.column->id] = definition.value;
    definition.pending = false;
  }
  for (ExprPtr& condition : conditions_) condition = substitute(condition, inlined);
}

// The condition in terms of the source's columns, or null where that would repeat too much.
ExprPtr Pipeline::over_source(const ExprPtr& condition) {
  bool is_possible = true;
  Substitutions repeated;
  for_each_column(condition, [&](const ExprPtr& column) {
    const Definition* definition = find(column);
    if (definition == nullptr) return;
    const ExprPtr& value = definition->value;
    is_possible = is_possible && !source_->inputs.empty() && value->size <= max_repeated_size &&
                  !value->has(HasUdf | HasSubquery);
    for_each_column(value, [&](const ExprPtr& inner) { is_possible = is_possible && find(inner) == nullptr; });
    repeated[id_of(column)] = value;
  });
  return is_possible ? substitute(condition, repeated) : nullptr;
}

Exprs Pipeline::take_source_conditions(const Context& context) {
  const auto on_udf = [this](const ExprPtr& condition) { return needs_udf(condition); };
  const Exprs on_udfs = take_if(conditions_, on_udf);
  for (const ExprPtr& condition : on_udfs) {
    Exprs implied = implied_not_nulls(condition, context);
    std::erase_if(implied, on_udf);
    append(conditions_, implied);
  }
  append(conditions_, on_udfs);
  const bool udfs_can_go =
      std::ranges::all_of(conditions_, [this](const ExprPtr& condition) { return over_source(condition) != nullptr; });
  Exprs taken;
  Exprs left;
  for (const ExprPtr& condition : conditions_) {
    const ExprPtr moved = over_source(condition);
    // What can fail must not overtake a condition that may be its guard.
    const bool goes = moved && (moved->has(HasUdf) ? udfs_can_go : left.empty() || !moved->has(CanFail));
    (goes ? taken : left).push_back(goes ? moved : condition);
  }
  conditions_ = std::move(left);
  return taken;
}

// Builds the pending definitions that `exprs` depend on, in as few selects as their own dependencies allow.
PlanPtr Pipeline::define_inputs_of(const Exprs& exprs, PlanPtr plan) {
  std::vector<Definition*> needed;
  const auto need = [&](const ExprPtr& column) {
    Definition* definition = find(column);
    if (definition != nullptr && std::exchange(definition->pending, false)) needed.push_back(definition);
  };
  for (const ExprPtr& expr : exprs) for_each_column(expr, need);
  for (size_t next = 0; next < needed.size();) for_each_column(needed[next++]->value, need);
  std::ranges::sort(needed);

  std::unordered_map<ColumnId, size_t> layer_of;
  std::vector<std::pair<Exprs, Columns>> layers;
  for (const Definition* definition : needed) {
    size_t layer = 0;
    for_each_column(definition->value, [&](const ExprPtr& column) {
      if (const auto found = layer_of.find(id_of(column)); found != layer_of.end())
        layer = std::max(layer, found->second + 1);
    });
    layer_of[definition->column->id] = layer;
    if (layer == layers.size()) layers.emplace_back();
    layers[layer].first.push_back(definition->value);
    layers[layer].second.push_back(definition->column);
  }
  for (auto& [values, columns] : layers) plan = add_columns(Project{}, plan, std::move(values), std::move(columns));
  return plan;
}

PlanPtr Pipeline::build(PlanPtr source) {
  PlanPtr plan = std::move(source);
  const Exprs on_udfs = take_if(conditions_, [this](const ExprPtr& condition) { return needs_udf(condition); });
  for (const ExprPtr& condition : conditions_) plan = filter(define_inputs_of({condition}, plan), {condition});
  if (!on_udfs.empty()) plan = same_columns(Filter{}, define_inputs_of(on_udfs, plan), on_udfs);
  Exprs output;
  for (const ColumnPtr& column : output_) output.push_back(column->ref);
  return select_columns(define_inputs_of(output, plan), output_);
}

Exprs implied_not_nulls(const ExprPtr& condition, const Context& context) {
  static constexpr std::array<std::string_view, 12> null_if_any_is = {"=", "<", "<=", ">", ">=", "not",
                                                                      "+", "-", "*",  "/", "%",  "cast"};
  if (condition->as<ColumnRef>() != nullptr && condition->nullable) {
    return {function("isnotnull", {condition}, context)};
  }
  Exprs implied;
  const auto* call = condition->as<Call>();
  if (call == nullptr || std::ranges::count(null_if_any_is, call->routine->name) == 0) return implied;
  for (const ExprPtr& operand : condition->children) append(implied, implied_not_nulls(operand, context));
  return implied;
}

Exprs take_if(Exprs& exprs, const std::function<bool(const ExprPtr&)>& wanted) {
  Exprs taken;
  for (ExprPtr& expr : std::exchange(exprs, {})) (wanted(expr) ? taken : exprs).push_back(std::move(expr));
  return taken;
}

void append(Exprs& exprs, const Exprs& more) { exprs.insert(exprs.end(), more.begin(), more.end()); }

PlanPtr filter(const PlanPtr& input, Exprs conditions) {
  Exprs on_udfs = take_if(conditions, [](const ExprPtr& condition) { return condition->has(HasUdf); });
  const PlanPtr plan = conditions.empty() ? input : same_columns(Filter{}, input, std::move(conditions));
  return on_udfs.empty() ? plan : same_columns(Filter{}, plan, std::move(on_udfs));
}

}  // namespace firesteel::optimizer
