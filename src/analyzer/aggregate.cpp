#include "analyzer/aggregate.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/scope.h"
#include "common/names.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

void require_same_runner(const AggregateCall& a, const AggregateCall& b) {
  if (run_together(a, b)) return;
  if (a.python && b.python)
    throw unsupported("aggregate UDFs of several kinds, or several that take iterators, in one aggregation");
  throw analysis_error("INVALID_PANDAS_UDF_PLACEMENT",
                       fmt::format("The group aggregate pandas UDF {} cannot be invoked together with as other, "
                                   "non-pandas aggregate functions.",
                                   quoted_name((a.python ? a : b).python->name)));
}

// Rewrites expressions over the rows of a group into ones over the columns of an Aggregate, adding what it lacks.
class GroupedValues {
 public:
  GroupedValues(const Analysis& analysis, Node node) : analysis_(analysis), node_(std::move(node)) {}

  // `ungrouped` gives the error for a column of the input that is neither a key nor inside an aggregate.
  ExprPtr translate(const ExprPtr& expr, const std::function<Error(const Column&)>& ungrouped) {
    return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
      if (part->as<AggregateCall>() != nullptr) return aggregate_column(part);
      if (part->as<Literal>() != nullptr) return part;
      if (const std::optional<size_t> key = key_index(part)) return node_.defined[*key]->ref;
      const auto* reference = part->as<ColumnRef>();
      const ColumnPtr column = reference != nullptr ? column_with_id(node_.input()->output, reference->id) : nullptr;
      if (column) throw ungrouped(*column);
      return nullptr;
    });
  }

  const Node& node() const { return node_; }

 private:
  size_t key_count() const { return node_.as<Aggregate>()->keys; }

  std::optional<size_t> key_index(const ExprPtr& expr) const {
    if (expr->has(HasAggregate | HasWindow | HasGenerator) || expr->as<Lambda>() != nullptr) return std::nullopt;
    const size_t index = index_of(node_.exprs, *functions::normalize_key(expr));
    return index < key_count() ? std::optional(index) : std::nullopt;
  }

  ExprPtr aggregate_column(const ExprPtr& call) {
    const AggregateCall& function = *call->as<AggregateCall>();
    if (function.function == "grouping" || function.function == "grouping_id") return grouping_bits(*call);
    if (function.needs_window) {
      throw analysis_error("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE",
                           fmt::format("Window function \"{}\" requires an OVER clause.", function.function));
    }
    if (any_has(call->children, HasAggregate)) {
      throw analysis_error("NESTED_AGGREGATE_FUNCTION",
                           "It is not allowed to use an aggregate function in the argument of "
                           "another aggregate function. Please use the inner aggregate "
                           "function in a sub-query.");
    }
    for (const ExprPtr& child : call->children)
      reject({child, function.function}, HasWindow | HasGenerator, "an aggregate");
    if (call->has(Nondeterministic)) {
      throw analysis_error("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
                           "Non-deterministic expression should not appear in the arguments of an aggregate function.");
    }
    const size_t index = index_of(node_.exprs, *call);
    if (index == node_.exprs.size()) {
      if (index > key_count()) require_same_runner(*node_.exprs.back()->as<AggregateCall>(), function);
      node_.defined.insert(node_.defined.begin() + std::ssize(node_.exprs), column_for(call, function.function));
      node_.exprs.push_back(call);
    }
    return node_.defined[index]->ref;
  }

  ExprPtr grouping_bits(const Expr& call) const {
    if (!node_.as<Aggregate>()->grouping_sets) {
      throw analysis_error("UNSUPPORTED_GROUPING_EXPRESSION",
                           "grouping()/grouping_id() can only be used with GroupingSets/Cube/Rollup.");
    }
    const ExprPtr& bits = node_.defined.back()->ref;
    if (call.as<AggregateCall>()->function == "grouping_id") {
      bool in_order = call.children.empty() || call.children.size() == key_count();
      for (size_t i = 0; in_order && i < call.children.size(); ++i) in_order = key_index(call.children[i]) == i;
      if (in_order) return bits;
      throw analysis_error("GROUPING_ID_COLUMN_MISMATCH", "Columns of grouping_id do not match the grouping columns.");
    }
    const std::optional<size_t> key = key_index(call.children[0]);
    if (!key)
      throw analysis_error("GROUPING_COLUMN_MISMATCH", "Column of grouping can't be found in the grouping columns.");
    const Operand bit = analysis_.literal(TypeId::Int, {static_cast<int64_t>(key_count() - 1 - *key)});
    const ExprPtr value = analysis_.call("getbit", {{bits}, bit}).expr;
    return make_expr(value->kind, value->children, value->type, false);
  }

  const Analysis& analysis_;
  Node node_;
};

Node empty_aggregate(const PlanPtr& input, const std::vector<Operand>& keys, GroupingSets sets) {
  Node node{.inputs = {input}};
  std::vector<size_t> positions;  // of each key, once repeats are dropped
  for (const Operand& key : keys) {
    reject(key, HasAggregate | HasWindow | HasGenerator, "GROUP BY");
    const ExprPtr value = grouping_key(key);
    positions.push_back(index_of(node.exprs, *value));
    if (positions.back() < node.exprs.size()) continue;
    node.exprs.push_back(value);
    // A column that is a key keeps its identity, so that df["key"] still finds it.
    const auto* reference = key.expr->as<ColumnRef>();
    ColumnPtr column = reference != nullptr ? column_with_id(input->output, reference->id) : nullptr;
    if (!column) column = column_for(key.expr, key.text);
    node.defined.push_back(column);
  }
  if (sets) {
    constexpr size_t max_keys = 63;
    if (node.exprs.size() > max_keys) throw unsupported(fmt::format("grouping sets over more than {} keys", max_keys));
    for (std::vector<size_t>& set : *sets) {
      for (size_t& key : set) key = positions.at(key);
      for (size_t key = 0; key < node.defined.size(); ++key) {
        if (std::ranges::count(set, key) == 0) node.defined[key] = as_nullable(node.defined[key]);
      }
    }
    node.defined.push_back(make_column(new_column_id(), {"spark_grouping_id", TypeId::Long, false}));
  }
  node.kind = Aggregate{node.exprs.size(), std::move(sets)};
  return node;
}

// window() as a key repeats each row for each time window that it falls in.
PlanPtr generate_time_windows(PlanPtr input, std::vector<Operand>& keys, std::vector<SelectItem>& items) {
  for (Operand& key : keys) {
    const ExprPtr call = key.expr;
    const auto* generator = call->as<Generator>();
    if (generator == nullptr || generator->columns.size() != 1 || generator->columns[0].name != "window") continue;
    input = generate(input, call, {}, "");
    key = operand_of(input->defined[0]);
    for (SelectItem& item : items) {
      if (same_expr(*item.value.expr, *call))
        item = item.is_alias ? aliased(key, item.names[0]) : keep(input->defined[0]);
    }
  }
  return input;
}

// In SQL, a key may be the position or the alias of a column of the select list.
Operand sql_key(Scope& scope, const ast::ExprPtr& key, const std::vector<SelectItem>& items) {
  const auto* literal = key->as<ast::Literal>();
  if (literal == nullptr || !literal->type.is(TypeId::Int)) return scope.resolve(key);
  const int64_t position = literal->value.integer();
  if (position < 1 || position > std::ssize(items)) {
    throw analysis_error(
        "GROUP_BY_POS_OUT_OF_RANGE",
        fmt::format("GROUP BY position {} is not in select list (valid range is [1, {}]).", position, items.size()));
  }
  return items[position - 1].value;
}

}  // namespace

PlanPtr aggregate(const Analysis& analysis, const PlanPtr& input, const std::vector<Operand>& keys,
                  std::vector<SelectItem> items, const GroupingSets& sets) {
  GroupedValues grouped(analysis, empty_aggregate(input, keys, sets));
  const auto ungrouped = [&](const Column& column) {
    if (keys.empty()) {
      return analysis_error("MISSING_GROUP_BY",
                            "The query does not include a GROUP BY clause. Add GROUP BY or turn it "
                            "into the window functions using OVER clauses.");
    }
    return analysis_error("MISSING_AGGREGATION",
                          fmt::format("The non-aggregating expression \"{}\" is based on columns which are not "
                                      "participating in the GROUP BY clause.",
                                      column.field.name));
  };
  for (SelectItem& item : items) item.value.expr = grouped.translate(item.value.expr, ungrouped);
  Node node = grouped.node();
  node.output = node.defined;
  return project(make_node(std::move(node)), std::move(items));
}

PlanPtr resolve(Analysis& analysis, const ast::Aggregate& grouping, const PlanPtr& input) {
  Scope scope(analysis, input);
  std::vector<SelectItem> items = scope.select_items(grouping.columns);
  std::vector<Operand> keys;
  for (const ast::ExprPtr& key : grouping.keys) {
    const size_t selected = std::ranges::find(grouping.columns, key) - grouping.columns.begin();
    if (grouping.from_sql) {
      keys.push_back(sql_key(scope, key, items));
    } else if (selected < items.size() && items.size() == grouping.columns.size()) {
      keys.push_back(items[selected].value);  // A nondeterministic key would not equal itself if resolved again.
    } else {
      std::ranges::move(scope.resolve_all({key}), std::back_inserter(keys));
    }
  }
  for (const SelectItem& item : items) {
    const Expr& value = *item.value.expr;
    if (grouping.group_by_all && value.has(HasColumn) && !value.has(HasAggregate)) keys.push_back(item.value);
  }
  const PlanPtr rows = generate_time_windows(scope.input(), keys, items);
  return aggregate(analysis, rows, keys, std::move(items), grouping.grouping_sets);
}

Operand resolve_above_aggregate(Scope& scope, const ast::ExprPtr& expr) {
  const PlanPtr before = scope.input();  // keeps `below` alive
  const Node* below = aggregate_below(*before);
  if (below == nullptr) return scope.resolve(expr);
  scope.look_into(*below);
  Operand value = scope.resolve(expr);
  GroupedValues grouped(scope.analysis(), *below);
  value.expr = grouped.translate(
      value.expr, [&](const Column& column) { return unresolved_column({column.field.name}, before->output); });
  const Node& extended = grouped.node();
  for (size_t i = below->exprs.size(); i < extended.exprs.size(); ++i) {
    if (!uses_only(extended.exprs[i], ids_of(below->input()->output))) {
      throw unsupported("an aggregate of a select list's alias in HAVING or ORDER BY");
    }
    scope.set_input(add_aggregate(scope.input(), extended.exprs[i], extended.defined[i]));
  }
  for_each_column(value.expr, [&](const ExprPtr& column) {
    if (PlanPtr exposed = expose(scope.input(), column->as<ColumnRef>()->id, Reach::DroppedColumns)) {
      scope.set_input(std::move(exposed));
    }
  });
  return value;
}

bool run_together(const AggregateCall& a, const AggregateCall& b) {
  if (!a.python || !b.python) return a.python == b.python;
  const EvalType type = a.python->eval_type;
  return type == b.python->eval_type && (type == EvalType::PandasAggregate || type == EvalType::PyArrowAggregate);
}

ExprPtr grouping_key(const Operand& key) {
  if (key.expr->type.contains(TypeId::Map)) throw unsupported(fmt::format("a map as a key (\"{}\")", key.text));
  if (key.expr->type.contains(TypeId::Variant)) {
    throw analysis_error(
        "GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE",
        fmt::format(
            R"(The expression "{}" cannot be used as a grouping expression because its data type "{}" is not an orderable data type.)",
            key.text, key.expr->type.sql()));
  }
  return functions::normalize_key(key.expr);
}

void require_comparable_rows(const Field& column) {
  if (!column.type.contains(TypeId::Map) && !column.type.contains(TypeId::Variant)) return;
  const std::string_view kind = column.type.contains(TypeId::Map) ? "MAP" : "VARIANT";
  throw analysis_error(fmt::format("UNSUPPORTED_FEATURE.SET_OPERATION_ON_{}_TYPE", kind),
                       fmt::format(R"(Cannot have {} type columns in DataFrame which calls set operations (INTERSECT, )"
                                   R"(EXCEPT, etc.), but the type of column {} is "{}".)",
                                   kind, quoted({column.name}), column.type.sql()));
}

Operand grouping_placeholder(const std::string& name, const std::vector<Operand>& arguments) {
  if (name == "grouping" && arguments.size() != 1) {
    throw analysis_error(
        "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
        fmt::format("The `grouping` requires 1 parameters but the actual number is {}.", arguments.size()));
  }
  Exprs children;
  std::vector<std::string> texts;
  for (const Operand& argument : arguments) {
    children.push_back(argument.expr);
    texts.push_back(argument.text);
  }
  return {make_expr(AggregateCall{name}, std::move(children), name == "grouping" ? TypeId::Byte : TypeId::Long, false),
          fmt::format("{}({})", name, fmt::join(texts, ", "))};
}

}  // namespace firesteel::analyzer
