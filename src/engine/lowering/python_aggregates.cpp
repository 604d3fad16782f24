// pandas and Arrow UDFs that aggregate groups, or the frames of a window.

#include <algorithm>

#include "engine/lowering/stage_builder.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// Repeats each row for each grouping set, with nulls for the keys that the set lacks, and the set's bits as a last key.
PlanPtr without_grouping_sets(const Node& node) {
  const Aggregate& aggregate = *node.as<Aggregate>();
  const auto key_count = static_cast<ptrdiff_t>(aggregate.keys);
  Node repeated{.kind = SetOperation{SetOperator::Union, true}};
  for (const std::vector<size_t>& set : *aggregate.grouping_sets) {
    Exprs values;
    int64_t bits = 0;
    for (size_t key = 0; key < aggregate.keys; ++key) {
      const bool is_lacking = std::ranges::count(set, key) == 0;
      values.push_back(is_lacking ? literal(node.exprs[key]->type, {}) : node.exprs[key]);
      bits = 2 * bits + (is_lacking ? 1 : 0);
    }
    values.push_back(literal(TypeId::Long, {bits}));
    for (const ExprPtr& call : std::span(node.exprs).subspan(aggregate.keys))
      values.insert(values.end(), call->children.begin(), call->children.end());
    Columns columns;
    for (const ExprPtr& value : values) columns.push_back(column_for(value));
    repeated.inputs.push_back(make_node({Project{}, {node.input()}, values, columns, columns}));
  }
  for (const ColumnPtr& column : repeated.inputs.front()->output)
    repeated.defined.push_back(as_nullable(column_for(column->ref)));
  repeated.output = repeated.defined;

  Node plain{.kind = Aggregate{aggregate.keys + 1}, .defined = node.defined, .output = node.output};
  std::rotate(plain.defined.begin() + key_count, plain.defined.end() - 1, plain.defined.end());
  auto column = repeated.defined.begin();
  for (size_t key = 0; key <= aggregate.keys; ++key) plain.exprs.push_back((*column++)->ref);
  for (const ExprPtr& call : std::span(node.exprs).subspan(aggregate.keys)) {
    Exprs arguments(call->children.size());
    for (ExprPtr& argument : arguments) argument = (*column++)->ref;
    plain.exprs.push_back(with_children(call, std::move(arguments)));
  }
  plain.inputs = {make_node(std::move(repeated))};
  return make_node(std::move(plain));
}

bool is_whole(const Frame& frame) {
  return frame.lower.kind == FrameBound::Kind::UnboundedPreceding &&
         frame.upper.kind == FrameBound::Kind::UnboundedFollowing;
}

// Has DuckDB number the rows of each partition of a window, and find the first and last of each row's frame.
class FrameFinder {
 public:
  FrameFinder(const Node& node, std::span<const ExprPtr> keys)
      : plan_(node.input()), window_(*node.exprs[0]->as<WindowCall>()), keys_(keys.begin(), keys.end()) {}

  const PlanPtr& plan() const { return plan_; }
  const ExprPtr& row_number() const { return row_number_; }

  // Two columns, which count from 1 and are null where the frame is empty.
  Exprs bounds(const Frame& frame) {
    if (!row_number_) {
      const Frame so_far{true, {FrameBound::Kind::UnboundedPreceding}, {FrameBound::Kind::CurrentRow}};
      const AggregateCall call{.function = "row_number", .needs_window = true, .rejects_frame = true};
      row_number_ = add({{call, window_.partition_keys, window_.order, so_far}}, keys_).front();
    }
    const auto known = std::ranges::find(bounds_, frame, &std::pair<Frame, Exprs>::first);
    if (known != bounds_.end()) return known->second;
    Exprs children = {row_number_};
    children.insert(children.end(), keys_.begin(), keys_.end());
    std::vector<SortDirection> order = window_.order;
    if (frame.counts_rows) {  // Rows that tie must stand as they were numbered.
      children.resize(1 + window_.partition_keys);
      children.push_back(row_number_);
      order = {SortDirection()};
    }
    const auto call = [&](const char* name) { return WindowCall{{name}, window_.partition_keys, order, frame}; };
    return bounds_.emplace_back(frame, add({call("min"), call("max")}, children)).second;
  }

 private:
  Exprs add(const std::vector<WindowCall>& calls, const Exprs& children) {
    Exprs exprs;
    Columns columns;
    Exprs references;
    for (const WindowCall& call : calls) {
      exprs.push_back(make_expr(call, children, TypeId::Long, true));
      columns.push_back(column_for(exprs.back()));
      references.push_back(columns.back()->ref);
    }
    plan_ = add_columns(Window{}, plan_, std::move(exprs), std::move(columns));
    return references;
  }

  PlanPtr plan_;
  const WindowCall& window_;
  Exprs keys_;
  ExprPtr row_number_;
  std::vector<std::pair<Frame, Exprs>> bounds_;
};

}  // namespace

Fragment lower_python_aggregate(Lowering& lowering, const Node& node, const Needs& needs) {
  const Aggregate& aggregate = *node.as<Aggregate>();
  if (aggregate.grouping_sets) return lower_python_aggregate(lowering, *without_grouping_sets(node), needs);
  const auto keys = std::span(node.exprs).first(aggregate.keys);
  StageBuilder stage(lowering, node.input(), node.exprs, needs);
  stage.group_by(keys, {});
  for (const ExprPtr& expr : std::span(node.exprs).subspan(aggregate.keys)) {
    const AggregateCall& call = *expr->as<AggregateCall>();
    stage.invoke({call.python}, expr->children, call.keywords);
  }
  for (const ExprPtr& key : keys) stage.send_companion(*key);
  Columns results = node.defined;
  std::ranges::rotate(results, results.begin() + std::ssize(keys));
  return stage.finish(results);
}

Fragment lower_python_window(Lowering& lowering, const Node& node, const Needs& needs) {
  const WindowCall& shared = *node.exprs[0]->as<WindowCall>();
  const auto keys = std::span(node.exprs[0]->children).last(shared.partition_keys + shared.order.size());
  FrameFinder finder(node, keys);
  std::vector<Exprs> arguments;  // a call with a frame takes its bounds first
  std::string bound_types;
  for (const ExprPtr& expr : node.exprs) {
    const Frame& frame = expr->as<WindowCall>()->frame;
    arguments.push_back(is_whole(frame) ? Exprs() : finder.bounds(frame));
    bound_types += std::string(bound_types.empty() ? "" : ",") + (is_whole(frame) ? "unbounded" : "bounded");
  }

  StageBuilder stage(lowering, finder.plan(), node.exprs, needs);
  if (finder.row_number()) {
    Exprs numbered(keys.begin(), keys.begin() + static_cast<ptrdiff_t>(shared.partition_keys));
    numbered.push_back(finder.row_number());
    stage.group_by(numbered, {SortDirection()});
  } else {
    stage.group_by(keys, shared.order);
  }
  for (const Exprs& bounds : arguments) {
    for (const ExprPtr& bound : bounds) stage.send_argument(*bound);
  }
  for (size_t i = 0; i < node.exprs.size(); ++i) {
    const Exprs& children = node.exprs[i]->children;
    const AggregateCall& call = node.exprs[i]->as<WindowCall>()->function;
    std::vector<std::string> keywords(arguments[i].size());
    keywords.insert(keywords.end(), call.keywords.begin(), call.keywords.end());
    arguments[i].insert(arguments[i].end(), children.begin(), children.end() - std::ssize(keys));
    stage.invoke({call.python}, arguments[i], std::move(keywords));
  }
  stage.task().details["window_bound_types"] = bound_types;
  return stage.finish_paired(node);
}

}  // namespace firesteel::engine
