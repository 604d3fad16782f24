#include "analyzer/window.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/aggregate.h"
#include "analyzer/scope.h"
#include "common/names.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;
using Bound = FrameBound::Kind;

// All of OVER (...) but the frame.
struct Specification {
  Exprs keys;  // of the partition, then of the order
  size_t partition_keys = 0;
  std::vector<SortDirection> order;
  std::vector<std::string> texts;
};

struct NamedFrame {
  Frame frame;
  std::string text;
};

Error frame_mismatch(std::string_view detail, std::string_view message) {
  return analysis_error(fmt::format("DATATYPE_MISMATCH.{}", detail), message);
}

Specification resolve_specification(Scope& scope, const ast::Over& over) {
  Specification spec;
  std::vector<std::string> texts;
  for (const Operand& key : scope.resolve_all(over.partition_by)) {
    spec.keys.push_back(grouping_key(key));
    texts.push_back(key.text);
  }
  spec.partition_keys = spec.keys.size();
  if (!texts.empty()) spec.texts.push_back(fmt::format("PARTITION BY {}", fmt::join(texts, ", ")));
  texts.clear();
  for (const ast::ExprPtr& sorted : over.order_by) {
    const Operand key = scope.resolve(sort_value(sorted));
    const SortDirection direction = sort_direction(sorted);
    spec.keys.push_back(functions::sort_key(key));
    spec.order.push_back(direction);
    texts.push_back(fmt::format("{} {} NULLS {}", key.text, direction.ascending ? "ASC" : "DESC",
                                direction.nulls_first ? "FIRST" : "LAST"));
  }
  if (!texts.empty()) spec.texts.push_back(fmt::format("ORDER BY {}", fmt::join(texts, ", ")));
  return spec;
}

// Days for a date, and else microseconds.
Operand interval_offset(Scope& scope, const Operand& offset, const DataType& key) {
  constexpr int64_t day = int64_t{86'400} * 1'000'000;
  const Analysis& analysis = scope.analysis();
  const Value length = scope.constant(offset, "The bound of a window frame");
  if (length.is_null()) return offset;
  if (key.is(TypeId::Date)) {
    if (length.integer() % day != 0) throw unsupported("part of a day as the bound of a window frame over dates");
    return analysis.literal(TypeId::Int, {length.integer() / day});
  }
  // Spark adds whole days on the session's clock.
  const std::string zone = analysis.settings.time_zone();
  if (key.is(TypeId::Timestamp) && length.integer() / day != 0 && zone != "UTC" && zone != "Etc/UTC") {
    throw unsupported("days as the bound of a window frame over timestamps, in a time zone other than UTC");
  }
  return offset;
}

// A range is measured in the type of its one sort key.
Operand range_offset(Scope& scope, const Operand& offset, const Specification& spec) {
  if (spec.order.size() > 1) {
    throw frame_mismatch("RANGE_FRAME_MULTI_ORDER",
                         "A range window frame with value boundaries cannot be used in a "
                         "window specification with multiple order by expressions.");
  }
  const DataType& key = spec.keys.back()->type;
  const DataType& type = offset.expr->type;
  if (key.is_numeric() && type.is_numeric())
    return {functions::implicit_cast(offset.expr, key, scope.analysis().context)};
  if (key.is(TypeId::Date) && type.is_integral()) {
    return {functions::implicit_cast(offset.expr, TypeId::Int, scope.analysis().context)};
  }
  if (type.is(TypeId::DayTimeInterval) &&
      (key.is(TypeId::Date) || key.is(TypeId::Timestamp) || key.is(TypeId::TimestampNtz))) {
    return interval_offset(scope, offset, key);
  }
  if (!type.is_numeric()) throw unsupported(fmt::format("an {} as the bound of a window frame", type.simple_string()));
  throw frame_mismatch(
      "RANGE_FRAME_INVALID_TYPE",
      fmt::format(R"(The data type "{}" used in the order specification does not support the data type )"
                  R"("{}" which is used in the range frame.)",
                  key.sql(), type.sql()));
}

std::pair<FrameBound, std::string> resolve_bound(Scope& scope, const ast::FrameBound& bound, bool counts_rows,
                                                 const Specification& spec) {
  switch (bound.kind) {
    case ast::FrameBound::Kind::UnboundedPreceding: return {{Bound::UnboundedPreceding}, "UNBOUNDED PRECEDING"};
    case ast::FrameBound::Kind::CurrentRow: return {{Bound::CurrentRow}, "CURRENT ROW"};
    case ast::FrameBound::Kind::UnboundedFollowing: return {{Bound::UnboundedFollowing}, "UNBOUNDED FOLLOWING"};
    case ast::FrameBound::Kind::Offset: break;
  }
  const Analysis& analysis = scope.analysis();
  const Operand written = scope.resolve(bound.offset);
  if (counts_rows && !written.expr->type.is_integral()) {
    throw frame_mismatch("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "The bound of a row frame must be an integer.");
  }
  const Operand offset = counts_rows ? written : range_offset(scope, written, spec);
  const auto value_of = [&](const Operand& operand) { return scope.constant(operand, "The bound of a window frame"); };
  const Value size = value_of(analysis.call("abs", {offset}));
  if (size.is_null()) throw frame_mismatch("UNEXPECTED_NULL", "The bound of a window frame must not be null.");
  const bool follows = value_of(offset) == size;
  const auto* negated = bound.offset->as<ast::Call>();
  const bool written_as_preceding = negated != nullptr && negated->name == "negative";
  return {{follows ? Bound::Following : Bound::Preceding, offset.expr->type, size},
          written_as_preceding ? scope.resolve(bound.offset->children[0]).text + " PRECEDING"
                               : written.text + " FOLLOWING"};
}

void require_ordered_bounds(const Frame& frame) {
  const Bound lower = frame.lower.kind;
  const Bound upper = frame.upper.kind;
  if (lower == Bound::UnboundedFollowing || upper == Bound::UnboundedPreceding) {
    throw frame_mismatch("SPECIFIED_WINDOW_FRAME_INVALID_BOUND",
                         "The upper bound of the window frame does not follow its lower bound.");
  }
  const auto position = [](const FrameBound& bound) -> std::optional<int64_t> {
    const auto* size = std::get_if<int64_t>(&bound.offset.content);
    if (size == nullptr) return std::nullopt;
    return bound.kind == Bound::Preceding ? -*size : *size;
  };
  if (position(frame.lower) && position(frame.upper) && position(frame.lower) > position(frame.upper)) {
    throw frame_mismatch("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON",
                         "The lower bound of a window frame must be less than or equal to the upper bound.");
  }
}

NamedFrame resolve_frame(Scope& scope, const ast::Frame& frame, const Specification& spec) {
  const bool is_whole = frame.lower.kind == ast::FrameBound::Kind::UnboundedPreceding &&
                        frame.upper.kind == ast::FrameBound::Kind::UnboundedFollowing;
  if (!frame.counts_rows && !is_whole && spec.order.empty()) {
    throw frame_mismatch("RANGE_FRAME_WITHOUT_ORDER",
                         "A range window frame cannot be used in an unordered window specification.");
  }
  const auto [lower, lower_text] = resolve_bound(scope, frame.lower, frame.counts_rows, spec);
  const auto [upper, upper_text] = resolve_bound(scope, frame.upper, frame.counts_rows, spec);
  const Frame resolved{frame.counts_rows || is_whole, lower, upper};
  require_ordered_bounds(resolved);
  return {resolved, fmt::format("{} BETWEEN {} AND {}", frame.counts_rows ? "ROWS" : "RANGE", lower_text, upper_text)};
}

ast::Frame default_frame(const Expr& function, const Specification& spec) {
  using Kind = ast::FrameBound::Kind;
  const AggregateCall& call = *function.as<AggregateCall>();
  if (call.function == "lag" || call.function == "lead") {
    const Literal* offset = function.children.size() > 1 ? function.children[1]->as<Literal>() : nullptr;
    const int64_t rows = offset != nullptr && !offset->value.is_null() ? offset->value.integer() : 1;
    const ast::FrameBound bound{Kind::Offset, ast::literal(TypeId::Long, {call.function == "lag" ? -rows : rows})};
    return {true, bound, bound};
  }
  if (spec.order.empty()) return {true, {Kind::UnboundedPreceding}, {Kind::UnboundedFollowing}};
  return {call.rejects_frame && call.function != "cume_dist", {Kind::UnboundedPreceding}, {Kind::CurrentRow}};
}

// The outermost aggregates of `expr`; those inside them belong to a GROUP BY.
void find_functions(const ExprPtr& expr, Exprs& found) {
  if (expr->as<AggregateCall>() != nullptr) return found.push_back(expr);
  for (const ExprPtr& child : expr->children) find_functions(child, found);
}

void check_function(const AggregateCall& call, bool says_distinct, const Operand& function, const Specification& spec) {
  if (says_distinct) {
    throw analysis_error("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED",
                         fmt::format("Distinct window functions are not supported: \"{}\".", function.text));
  }
  if (call.needs_window && spec.order.empty()) {
    throw analysis_error(
        "WINDOW_FUNCTION_FRAME_NOT_ORDERED",
        fmt::format("Window function {} requires the window to be ordered, please add ORDER BY clause.",
                    function.text));
  }
}

bool same_specification(const Expr& a, const Expr& b) {
  const WindowCall& first = *a.as<WindowCall>();
  const WindowCall& second = *b.as<WindowCall>();
  if (!run_together(first.function, second.function)) return false;
  if (first.partition_keys != second.partition_keys || first.order != second.order) return false;
  const auto keys = static_cast<ptrdiff_t>(first.partition_keys + first.order.size());
  return std::equal(a.children.end() - keys, a.children.end(), b.children.end() - keys,
                    [](const ExprPtr& x, const ExprPtr& y) { return same_expr(*x, *y); });
}

}  // namespace

Operand resolve_window(Scope& scope, const ast::Over& over, const ast::ExprPtr& function) {
  const Operand value = scope.resolve(function);
  Exprs calls;
  find_functions(value.expr, calls);
  const auto* named = function->as<ast::Call>();
  const auto* whole = value.expr->as<AggregateCall>();
  const PythonFunctionPtr python = whole != nullptr ? whole->python : nullptr;
  if (python && python->eval_type != EvalType::PandasAggregate && python->eval_type != EvalType::PyArrowAggregate)
    throw unsupported("an aggregate UDF that takes an iterator, over a window");
  if (!python &&
      (calls.empty() || named == nullptr ||
       !(functions::is_aggregate(ascii_lower(named->name)) || calls[0]->as<AggregateCall>()->needs_window))) {
    throw analysis_error("UNSUPPORTED_EXPR_FOR_WINDOW",
                         fmt::format("Expression \"{}\" not supported within a window function.", value.text));
  }
  Specification spec = resolve_specification(scope, over);
  const AggregateCall& first = *calls[0]->as<AggregateCall>();
  check_function(first, named != nullptr && named->distinct, value, spec);
  const NamedFrame usual = resolve_frame(scope, default_frame(*calls[0], spec), spec);
  const NamedFrame frame = over.frame ? resolve_frame(scope, *over.frame, spec) : usual;
  if (first.rejects_frame && frame.frame != usual.frame) {
    throw analysis_error("", fmt::format("Window Frame {} must match the required frame {}.", frame.text, usual.text));
  }
  spec.texts.push_back(frame.text);

  ExprPtr windowed = rewrite(value.expr, [&](const ExprPtr& part) -> ExprPtr {
    const auto* call = part->as<AggregateCall>();
    if (call == nullptr) return nullptr;
    Exprs children = part->children;
    children.insert(children.end(), spec.keys.begin(), spec.keys.end());
    return make_expr(WindowCall{*call, spec.partition_keys, spec.order, frame.frame}, std::move(children), part->type,
                     part->nullable);
  });
  return {std::move(windowed), fmt::format("{} OVER ({})", value.text, fmt::join(spec.texts, " "))};
}

PlanPtr extract_windows(const PlanPtr& input, Exprs& exprs) {
  PlanPtr plan = input;
  // Each round takes the innermost windows that share the specification of the first.
  while (any_has(exprs, HasWindow)) {
    Exprs calls;
    Columns columns;
    const auto extract = [&](const ExprPtr& part) -> ExprPtr {
      if (!part->has(HasWindow)) return part;
      if (any_has(part->children, HasWindow)) return nullptr;
      if (!calls.empty() && !same_specification(*calls[0], *part)) return part;
      const size_t index = index_of(calls, *part);
      if (index == calls.size()) {
        calls.push_back(part);
        columns.push_back(column_for(part, "window"));
      }
      return columns[index]->ref;
    };
    for (ExprPtr& expr : exprs) expr = rewrite(expr, extract);
    plan = add_columns(Window{}, plan, std::move(calls), std::move(columns));
  }
  return plan;
}

ast::ExprPtr sort_value(const ast::ExprPtr& key) { return key->as<ast::Sorted>() != nullptr ? key->children[0] : key; }

SortDirection sort_direction(const ast::ExprPtr& key) {
  const auto* sorted = key->as<ast::Sorted>();
  return sorted != nullptr ? sorted->direction : SortDirection{};
}

}  // namespace firesteel::analyzer
