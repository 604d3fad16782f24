#include "plan/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/error.h"
#include "common/overloaded.h"
#include "common/owned_column.h"
#include "plan/udf_site.h"

namespace firesteel::plan {
namespace {

constexpr uint32_t max_expression_size = 2'000'000;
constexpr uint32_t max_expression_depth = 5'000;

int own_traits(const Expr::Kind& kind) {
  return std::visit(
      Overloaded{
          [](const ColumnRef&) -> int { return HasColumn; },
          [](const Call& call) -> int {
            return (call.routine->can_fail ? CanFail : 0) | (call.routine->deterministic ? 0 : Nondeterministic);
          },
          [](const AggregateCall&) -> int { return HasAggregate; },
          [](const WindowCall&) -> int { return HasWindow; },
          [](const Generator&) -> int { return HasGenerator; },
          [](const RowProperty&) -> int { return HasRowProperty | Nondeterministic; },
          [](const UdfCall& udf) -> int {
            const auto is_deterministic = [](const auto& site) { return site->function()->deterministic; };
            return HasUdf | (std::ranges::all_of(udf.chain, is_deterministic) ? 0 : Nondeterministic);
          },
          [](const QueryStart&) -> int { return HasQueryStart; },
          [](const Subquery&) -> int { return HasSubquery; },
          [](const auto&) -> int { return 0; },
      },
      kind);
}

size_t own_hash(const Expr::Kind& kind) {
  if (const auto* column = std::get_if<ColumnRef>(&kind)) return static_cast<size_t>(column->id);
  if (const auto* call = std::get_if<Call>(&kind)) return std::hash<std::string>()(call->routine->name);
  const auto* literal = std::get_if<Literal>(&kind);
  if (literal == nullptr) return kind.index();
  if (const auto* text = std::get_if<std::string>(&literal->value.content)) return std::hash<std::string>()(*text);
  const auto* integer = std::get_if<int64_t>(&literal->value.content);
  return integer != nullptr ? static_cast<size_t>(*integer) : 0;
}

std::optional<Value> fold(const Routine& routine, const Exprs& arguments, const DataType& type) {
  const auto is_literal = [](const ExprPtr& argument) { return argument->as<Literal>() != nullptr; };
  if (!routine.native || !routine.deterministic || !std::ranges::all_of(arguments, is_literal)) return std::nullopt;
  std::vector<Field> fields;
  for (const ExprPtr& argument : arguments) fields.push_back({.type = argument->type});
  Table row(std::move(fields));
  row.grow(1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    write_value(arguments[i]->type, arguments[i]->as<Literal>()->value, row.column(i), 0);
  }
  OwnedColumn result(type, 1);
  try {
    routine.native({row.views(), 1}, result);
  } catch (const Error&) {
    return std::nullopt;
  }
  return read_value(type, result.view(), 0);
}

ExprPtr make_call(std::shared_ptr<const Routine> routine, Exprs arguments, DataType type, bool nullable) {
  if (std::optional<Value> value = fold(*routine, arguments, type)) {
    const bool is_null = value->is_null();
    return make_expr(Literal{std::move(*value)}, {}, std::move(type), nullable || is_null);
  }
  return make_expr(Call{std::move(routine)}, std::move(arguments), std::move(type), nullable);
}

}  // namespace

ColumnId new_column_id() {
  static std::atomic<uint64_t> next = 0;
  return ColumnId{next++};
}

bool Call::operator==(const Call& other) const {
  return routine == other.routine || (routine->deterministic && routine->name == other.routine->name &&
                                      routine->variant == other.routine->variant && routine->sql == other.routine->sql);
}

EvalType eval_type_of(const UdfCall& call) { return call.chain.front()->function()->eval_type; }

bool UdfCall::operator==(const UdfCall& other) const {
  const auto same_function = [](const auto& a, const auto& b) {
    const PythonFunction& f = *a->function();
    const PythonFunction& g = *b->function();
    return a == b || (f.deterministic && g.deterministic && f.eval_type == g.eval_type && f.command == g.command);
  };
  return keywords == other.keywords && unused_fields == other.unused_fields &&
         std::ranges::equal(chain, other.chain, same_function);
}

ExprPtr make_expr(Expr::Kind kind, Exprs children, DataType type, bool nullable) {
  int traits = own_traits(kind);
  size_t hash = own_hash(kind);
  uint64_t size = 1;
  uint32_t depth = 0;
  for (const ExprPtr& child : children) {
    traits |= child->traits;
    hash = hash * 1000003 + child->hash;
    size += child->size;
    depth = std::max(depth, child->depth);
  }
  if (size > max_expression_size || depth >= max_expression_depth) {
    throw analysis_error("FIRESTEEL_LIMIT", fmt::format("An expression may have at most {} parts, nested {} deep.",
                                                        max_expression_size, max_expression_depth));
  }
  return std::make_shared<const Expr>(Expr{std::move(kind), std::move(children), std::move(type), nullable,
                                           static_cast<uint16_t>(traits), static_cast<uint32_t>(size), depth + 1,
                                           hash});
}

ExprPtr literal(DataType type, Value value) {
  const bool nullable = value.is_null();
  return make_expr(Literal{std::move(value)}, {}, std::move(type), nullable);
}

ExprPtr column_ref(ColumnId id, DataType type, bool nullable) {
  return make_expr(ColumnRef{id}, {}, std::move(type), nullable);
}

ExprPtr call(Routine routine, Exprs arguments, DataType type, bool nullable) {
  return make_call(std::make_shared<const Routine>(std::move(routine)), std::move(arguments), std::move(type),
                   nullable);
}

ExprPtr with_children(const ExprPtr& expr, Exprs children) {
  if (children == expr->children) return expr;
  if (const auto* call = expr->as<Call>()) {
    return make_call(call->routine, std::move(children), expr->type, expr->nullable);
  }
  return make_expr(expr->kind, std::move(children), expr->type, expr->nullable);
}

bool same_expr(const Expr& a, const Expr& b) {
  return &a == &b || (a.hash == b.hash && a.type.same_shape(b.type) && a.kind == b.kind &&
                      std::ranges::equal(a.children, b.children,
                                         [](const ExprPtr& x, const ExprPtr& y) { return same_expr(*x, *y); }));
}

ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  if (ExprPtr replaced = replace(expr)) return replaced;
  Exprs children;
  children.reserve(expr->children.size());
  for (const ExprPtr& child : expr->children) children.push_back(rewrite(child, replace));
  return with_children(expr, std::move(children));
}

void for_each_column(const ExprPtr& expr, const std::function<void(const ExprPtr&)>& visit) {
  if (!expr->has(HasColumn)) return;
  if (expr->as<ColumnRef>() != nullptr) return visit(expr);
  if (const auto* lambda = expr->as<Lambda>()) {
    return for_each_column(expr->children[0], [&](const ExprPtr& column) {
      if (std::ranges::count(lambda->parameters, column->as<ColumnRef>()->id) == 0) visit(column);
    });
  }
  for (const ExprPtr& child : expr->children) for_each_column(child, visit);
}

}  // namespace firesteel::plan
