#include "analyzer/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analyzer/aggregate.h"
#include "analyzer/sized_strings.h"
#include "analyzer/window.h"
#include "common/names.h"
#include "common/overloaded.h"
#include "plan/python_map.h"
#include "plan/udf_site.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

bool is_bare_star(const ast::Exprs& exprs) {
  return exprs.size() == 1 && exprs[0]->as<ast::Star>() != nullptr && exprs[0]->as<ast::Star>()->qualifier.empty();
}

bool expands(const ast::Expr& expr) {
  return expr.as<ast::Star>() != nullptr || expr.as<ast::ColumnsMatching>() != nullptr;
}

// A cast keeps the name of the column under it, and outside SQL text so does a cast of that.
ast::ExprPtr without_casts(const ast::ExprPtr& expr) {
  if (expr->as<ast::Cast>() == nullptr) return expr;
  return expr->position.line > 0 ? expr->children[0] : without_casts(expr->children[0]);
}

Error misplaced(std::string_view what) {
  return analysis_error("UNSUPPORTED_EXPR_FOR_OPERATOR", fmt::format("{} cannot be used here.", what));
}

}  // namespace

Scope::Scope(Analysis& analysis, const PlanPtr& input, Reach reach)
    : analysis_(analysis), original_(input), input_(input), reach_(reach) {}

PlanPtr Scope::restore_output(const PlanPtr& plan) const {
  return plan->output == original_->output ? plan : select_columns(plan, original_->output);
}

Operand Scope::resolve(const ast::ExprPtr& expr) {
  return at_position(expr->position, [&] { return resolve_kind(expr); });
}

Operand Scope::resolve_kind(const ast::ExprPtr& expr) {
  const ast::Exprs& children = expr->children;
  const functions::Context& context = analysis_.context;
  return std::visit(
      Overloaded{
          [&](const ast::Literal& literal) { return analysis_.literal(literal.type, literal.value); },
          [&](const ast::Column& name) { return column(name); },
          [&](const ast::ColumnAt& at) { return operand_of(original_->output.at(at.index)); },
          [&](const ast::Call& call) { return resolve(call, children); },
          [&](const ast::PythonCall& call) { return call_python(call.function, children); },
          [&](const ast::Subquery& subquery) { return resolve(subquery, children, false); },
          [&](const ast::Over& over) { return resolve_window(*this, over, children[0]); },
          [&](const ast::Cast& cast) {
            return functions::explicit_cast(resolve(children[0]), cast.type, cast.mode, context);
          },
          [&](const ast::Alias& alias) -> Operand {
            const Operand value = resolve(children[0]);
            return {value.expr, value.text + " AS " + quoted_name_if_needed(alias.names.at(0)), alias.names[0]};
          },
          [&](const ast::Extract&) {
            const Operand base = resolve(children[0]);
            return functions::extract(base, resolve(children[1]), context);
          },
          [&](const ast::UpdateField& update) {
            const Operand base = resolve(children[0]);
            const auto value = children.size() > 1 ? std::optional(resolve(children[1])) : std::nullopt;
            return functions::update_field(base, update.field, value, context);
          },
          [&](const ast::Sorted&) -> Operand { throw misplaced("A sort order"); },
          [&](const ast::TableArgument&) -> Operand { throw misplaced("A table"); },
          [&](const ast::NamedArgument&) -> Operand { throw misplaced("A named argument"); },
          [&](const ast::Lambda&) -> Operand {
            throw analysis_error("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
                                 "A lambda function should only be used in a higher order function.");
          },
          [&](const auto&) -> Operand {
            throw analysis_error("INVALID_USAGE_OF_STAR_OR_REGEX", "Invalid usage of '*' in an expression.");
          },
      },
      expr->kind);
}

std::vector<Operand> Scope::resolve_all(const ast::Exprs& exprs) {
  std::vector<Operand> operands;
  for (const ast::ExprPtr& expr : exprs) {
    if (!expands(*expr)) {
      operands.push_back(resolve(expr));
      continue;
    }
    for (SelectItem& item : select_items({expr})) operands.push_back(std::move(item.value));
  }
  return operands;
}

std::vector<SelectItem> Scope::select_items(const ast::Exprs& exprs) {
  std::vector<SelectItem> items;
  for (const ast::ExprPtr& expr : exprs) {
    if (expands(*expr)) {
      const auto* star = expr->as<ast::Star>();
      const std::vector<SelectItem> expanded =
          star != nullptr ? expand(*star) : expand(*expr->as<ast::ColumnsMatching>());
      items.insert(items.end(), expanded.begin(), expanded.end());
    } else if (const auto* alias = expr->as<ast::Alias>()) {
      items.push_back({resolve(expr->children[0]), alias->names, true, alias->metadata});
      aliases_.push_back(items.back());
    } else {
      Operand value = resolve(expr);
      const ast::ExprPtr inner = without_casts(expr);
      const bool is_named = inner->as<ast::Column>() != nullptr || inner->as<ast::ColumnAt>() != nullptr ||
                            inner->as<ast::Alias>() != nullptr;
      std::string name = is_named ? *(inner == expr ? value : resolve(inner)).name : value.text;
      items.push_back({std::move(value), {std::move(name)}});
    }
  }
  return items;
}

Value Scope::constant(const Operand& operand, std::string_view what) const {
  if (const auto* literal = operand.expr->as<Literal>()) return literal->value;
  if (operand.expr->has(~(CanFail | HasQueryStart))) {
    throw analysis_error("NON_FOLDABLE_ARGUMENT",
                         fmt::format("{} must be a constant, not \"{}\".", what, operand.text));
  }
  const PlanPtr one_row = analyzer::resolve(analysis_, ast::OneRow{});
  const Table result = analysis_.catalog.collect(project(one_row, {{operand, {"value"}}}));
  return read_value(operand.expr->type, result.views()[0], 0);
}

std::vector<functions::Argument> Scope::arguments(const ast::Exprs& children) {
  std::vector<functions::Argument> result;
  for (const ast::ExprPtr& child : children) {
    if (const auto* lambda = child->as<ast::Lambda>()) {
      result.push_back(lambda_argument(*lambda, child->children[0]));
    } else if (const auto* named = child->as<ast::NamedArgument>()) {
      result.push_back({resolve(child->children[0])});
      result.back().keyword = named->name;
    } else {
      for (Operand& operand : resolve_all({child})) result.push_back({std::move(operand)});
    }
  }
  for (const functions::Argument& argument : result) {
    if (argument.expr && argument.expr->has(HasGenerator)) throw nested_generator(argument.text);
  }
  return result;
}

functions::Argument Scope::lambda_argument(const ast::Lambda& lambda, const ast::ExprPtr& body) {
  functions::Argument argument;
  argument.lambda_parameters = lambda.parameters.size();
  argument.lambda = [this, &lambda, body](const std::vector<Field>& types) -> Operand {
    Lambda resolved;
    for (size_t i = 0; i < lambda.parameters.size(); ++i) {
      resolved.parameters.push_back(new_column_id());
      const Field field{lambda.parameters[i], types.at(i).type, types[i].nullable};
      lambda_parameters_.push_back(make_column(resolved.parameters.back(), field));
    }
    const Operand value = resolve(body);
    lambda_parameters_.resize(lambda_parameters_.size() - lambda.parameters.size());
    if (value.expr->has(HasUdf | HasSubquery)) throw unsupported("a Python UDF or a subquery inside a lambda function");
    std::string text = "lambdafunction(" + value.text;
    for (size_t i = 0; i < lambda.parameters.size(); ++i) text += ", namedlambdavariable()";
    return {make_expr(std::move(resolved), {value.expr}, value.expr->type, value.expr->nullable), text + ")"};
  };
  return argument;
}

Operand Scope::resolve(const ast::Call& call, const ast::Exprs& children) {
  const std::string name = ascii_lower(call.name);
  const PythonFunctionPtr function = analysis_.catalog.function(name);
  if (function && !has_shape(*function, FunctionShape::Table)) {
    if (call.distinct || call.filter || call.ignore_nulls || !call.within_group.empty()) {
      throw analysis_error("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                           fmt::format("The function {} is not an aggregate.", quoted_name(call.name)));
    }
    return call_python(function, children);
  }
  if (name == "not" && children.size() == 1 && children[0]->as<ast::Subquery>() != nullptr) {
    return analysis_.call(name, {resolve(*children[0]->as<ast::Subquery>(), children[0]->children, true)});
  }
  if (name == "grouping" || name == "grouping_id") return grouping_placeholder(name, resolve_all(children));

  const bool was_in_aggregate = std::exchange(in_aggregate_, in_aggregate_ || functions::is_aggregate(name));
  functions::FunctionCall resolved{.name = call.name, .distinct = call.distinct, .ignore_nulls = call.ignore_nulls};
  const bool counts_rows = name == "count" && !call.distinct && is_bare_star(children);
  resolved.arguments = arguments(counts_rows ? ast::Exprs{ast::literal(TypeId::Int, {int64_t{1}})} : children);
  for (const ast::ExprPtr& key : call.within_group) {
    resolved.within_group.emplace_back(resolve(sort_value(key)), sort_direction(key));
  }
  pad_compared(resolved, input_->output);
  Operand result = functions::bind(resolved, analysis_.context);
  if (call.filter) {
    if (!functions::is_aggregate(name)) throw misplaced("A FILTER clause");
    const Operand condition = resolve(call.filter);
    const ExprPtr keep = as_condition(analysis_, condition, "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN");
    result = {filter_aggregates(analysis_, result.expr, keep),
              fmt::format("{} FILTER (WHERE {})", result.text, condition.text)};
  }
  in_aggregate_ = was_in_aggregate;
  return result;
}

Operand Scope::call_python(const PythonFunctionPtr& function, const ast::Exprs& children) {
  const bool aggregates = has_shape(*function, FunctionShape::Aggregate);
  if (!aggregates && !has_shape(*function, FunctionShape::Scalar))
    throw misplaced(fmt::format("The UDF {}, which takes whole groups or partitions,", function->name));
  const bool was_in_aggregate = std::exchange(in_aggregate_, in_aggregate_ || aggregates);
  std::vector<std::string> keywords;
  Exprs values;
  std::vector<std::string> texts;
  for (const functions::Argument& argument : arguments(children)) {
    if (argument.lambda) throw misplaced("A lambda function");
    keywords.push_back(argument.keyword);
    values.push_back(argument.expr);
    texts.push_back(argument.keyword.empty() ? argument.text : argument.keyword + " => " + argument.text);
  }
  in_aggregate_ = was_in_aggregate;
  Expr::Kind call = UdfCall{.chain = {std::make_shared<UdfSite>(function)}, .keywords = keywords};
  if (aggregates) call = AggregateCall{.function = function->name + "()", .python = function, .keywords = keywords};
  return {make_expr(std::move(call), std::move(values), function->return_type, true),
          fmt::format("{}({})", function->name, fmt::join(texts, ", "))};
}

void reject(const Operand& operand, int traits, std::string_view clause) {
  const int found = operand.expr->traits & traits;
  if ((found & HasGenerator) != 0) {
    throw analysis_error(
        "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT",
        fmt::format("The generator is not supported: outside the SELECT clause, found: \"{}\".", operand.text));
  }
  if (found == 0) return;
  const bool is_window = (found & HasWindow) != 0;
  const char* condition = "UNSUPPORTED_EXPR_FOR_OPERATOR";
  if (clause == "WHERE") condition = "INVALID_WHERE_CONDITION";
  if (clause == "GROUP BY" && !is_window) condition = "GROUP_BY_AGGREGATE";
  if (is_window && (clause == "WHERE" || clause == "HAVING")) condition = "WINDOW_FUNCTION_NOT_ALLOWED_IN_CLAUSE";
  throw analysis_error(condition, fmt::format("It is not allowed to use {} functions inside {} clause: \"{}\".",
                                              is_window ? "window" : "aggregate", clause, operand.text));
}

ExprPtr as_condition(const Analysis& analysis, const Operand& condition, std::string_view error_condition) {
  const DataType& type = condition.expr->type;
  if (type.is(TypeId::Boolean)) return condition.expr;
  if (type.is(TypeId::Null)) return functions::implicit_cast(condition.expr, TypeId::Boolean, analysis.context);
  throw analysis_error(std::string(error_condition),
                       fmt::format(R"(The condition "{}" of type "{}" is not a boolean.)", condition.text, type.sql()));
}

ExprPtr filter_aggregates(const Analysis& analysis, const ExprPtr& expr, const ExprPtr& condition) {
  return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    const auto* aggregate = part->as<AggregateCall>();
    if (aggregate == nullptr) return nullptr;
    if (aggregate->python) {  // Only a pivot comes here with one.
      throw analysis_error("UNSUPPORTED_FEATURE.PANDAS_UDAF_IN_PIVOT",
                           "The feature is not supported: Pandas user defined aggregate function in the PIVOT clause.");
    }
    AggregateCall filtered = *aggregate;
    Exprs children = part->children;
    ExprPtr keep = condition;
    if (std::exchange(filtered.has_filter, true)) {
      keep = functions::conjunction(condition, children.back());
      children.pop_back();
    }
    // DuckDB computes the arguments for every row.
    for (ExprPtr& child : children) {
      if (child->has(CanFail)) child = analysis.call("when", {{condition}, {child}}).expr;
    }
    children.push_back(keep);
    return make_expr(std::move(filtered), std::move(children), part->type, part->nullable);
  });
}

}  // namespace firesteel::analyzer
