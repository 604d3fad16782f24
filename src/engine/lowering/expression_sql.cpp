#include "engine/lowering/expression_sql.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/overloaded.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// Fills in $0, $1... and $T.
std::string fill_template(std::string_view sql, const Texts& arguments, const DataType& type) {
  std::string text;
  for (size_t dollar = sql.find('$'); dollar != std::string_view::npos; dollar = sql.find('$')) {
    text += sql.substr(0, dollar);
    sql.remove_prefix(dollar + 1);
    size_t index = 0;
    const size_t digits = std::from_chars(sql.data(), sql.data() + sql.size(), index).ptr - sql.data();
    text += digits > 0 ? arguments.at(index) : type_sql(type);
    sql.remove_prefix(std::max<size_t>(digits, 1));
  }
  constexpr size_t max_sql_size = size_t{64} << 20;
  if (text.size() > max_sql_size)
    throw analysis_error("FIRESTEEL_LIMIT", "An expression may make at most 64 MB of SQL.");
  return text.append(sql);
}

bool is_in_subquery(const Expr& expr) {
  return expr.as<Subquery>() != nullptr && expr.as<Subquery>()->kind == SubqueryKind::In;
}

void add_needs(const Expr& expr, Needs& needs) {
  if (!expr.has(HasRowProperty)) return;
  for (const ExprPtr& child : expr.children) add_needs(*child, needs);
  const auto* property = expr.as<RowProperty>();
  if (property == nullptr) return;
  switch (property->kind) {
    case RowProperty::Kind::Partition: needs.partition = true; break;
    case RowProperty::Kind::IndexInPartition:
      needs = needs | Needs{.order = true, .partition = true, .index = true};
      break;
    case RowProperty::Kind::FileName: needs.file_name = true; break;
  }
}

// Counts the rows of each partition as they pass.
std::string counter_sql(ExpressionSql& sql, const Partitioning& partitions) {
  const auto count = [seen = std::make_shared<std::vector<int64_t>>(partitions.count)](const Batch& batch,
                                                                                       ColumnWriter& result) {
    for (size_t row = 0; row < batch.rows; ++row)
      result.cells<int64_t>()[row] = seen->at(batch.columns[0].at<int32_t>(row))++;
  };
  return sql.native(count, {TypeId::Int}, {column_name(*partitions.column)}, TypeId::Long, Purity::Volatile);
}

Fragment with_index(Lowering& lowering, const Fragment& fragment, const Columns& columns) {
  Placement placement = fragment.placement;
  SelectList select;
  select.pass(columns).pass(placement);
  const std::optional<ColumnId>& partition = placement.partitions.column;
  // A window without keys needs no sort, and takes the rows in their order. But a correlated subquery passes each row
  // once for every outer value, and above a union several threads compute a window's argument.
  const bool streams = placement.order.arrives && lowering.outer_columns.empty() &&
                       !(partition && fragment.from.find("UNION ALL") != std::string::npos);
  if (streams && partition) {
    ExpressionSql sql(lowering);
    placement.index = select.add(fmt::format("lag({}, 0) OVER ()", counter_sql(sql, placement.partitions)));
  } else {
    placement.index = select.add(fmt::format("row_number() OVER ({} {}) - 1",
                                             partition ? "PARTITION BY " + column_name(*partition) : "",
                                             streams ? "" : window_order(placement.order)));
  }
  placement.order.arrives = streams || placement.order.keys.empty();
  return {select.from(fragment.from), placement};
}

}  // namespace

OuterColumns::OuterColumns(Lowering& lowering, const std::vector<ColumnId>& ids, const Texts& values)
    : lowering_(lowering), ids_(ids) {
  for (size_t i = 0; i < ids.size(); ++i) lowering.outer_columns[ids[i]] = values[i];
}

OuterColumns::~OuterColumns() {
  for (const ColumnId id : ids_) lowering_.outer_columns.erase(id);
}

OuterColumns ExpressionSql::share(const std::vector<ColumnId>& ids, std::span<const ExprPtr> values) {
  Texts texts;
  qualifies_ = true;  // The inner query may read the same view, whose columns have the same names.
  for (const ExprPtr& value : values) texts.push_back(write(*value));
  qualifies_ = false;
  return {lowering_, ids, texts};
}

std::string ExpressionSql::add_input(const std::string& from, const Columns& columns) {
  inputs_.emplace_back("t" + column_name(new_column_id()), &columns);
  return from + " " + inputs_.back().first;
}

// Spark computes IN and NOT IN with a subquery by a join, which finds a row or does not, and so never gives null.
std::string ExpressionSql::write(const Expr& expr) {
  const bool is_not = expr.as<Call>() != nullptr && expr.as<Call>()->routine->name == "not";
  return is_in_subquery(is_not ? *expr.children[0] : expr) ? "(" + condition(expr) + " IS TRUE)" : condition(expr);
}

std::string ExpressionSql::condition(const Expr& expr) {
  return std::visit(
      Overloaded{
          [&](const Literal& literal) { return constant(expr.type, literal.value); },
          [&](const ColumnRef& reference) { return column(reference.id); },
          [&](const Call& function) { return call(expr, *function.routine); },
          [&](const RowProperty& property) { return row_property(property.kind); },
          [&](const Subquery& query) { return subquery(expr, query); },
          [&](const Lambda& lambda) {
            Texts parameters;
            for (const ColumnId id : lambda.parameters) parameters.push_back(column_name(id));
            return fmt::format("lambda {}: {}", joined(parameters), write(*expr.children[0]));
          },
          [](const auto&) -> std::string { throw internal_error("An expression needs an operator of its own."); },
      },
      expr.kind);
}

std::string ExpressionSql::constant(const DataType& type, const Value& value) {
  if (value.is_null()) return "NULL::" + type_sql(type);
  if (type.is(TypeId::Boolean)) return value.boolean() ? "true" : "false";
  if (type.is_integral()) return fmt::format("({})::{}", value.integer(), type_sql(type));
  if (type.is(TypeId::String) && value.text().find('\0') == std::string::npos)
    return quoted_text(value.text()) + "::VARCHAR";
  // DuckDB folds this call, and so gets the very value with no text in between.
  const auto fill = [type, value](const Batch& batch, ColumnWriter& result) {
    for (size_t row = 0; row < batch.rows; ++row) write_value(type, value, result, row);
  };
  return native(fill, {}, {}, type, Purity::Infallible);
}

std::string ExpressionSql::native(VectorFunction function, std::vector<DataType> types, const Texts& arguments,
                                  DataType result, Purity purity) {
  ScalarCall call{std::move(types), std::move(result),
                  [function = std::move(function)] { return std::cref(function); }};
  return with_arguments(lowering_.query.add(std::move(call), purity), arguments);
}

std::string ExpressionSql::column(ColumnId id) const {
  if (const auto outer = lowering_.outer_columns.find(id); outer != lowering_.outer_columns.end()) return outer->second;
  for (size_t i = inputs_.size(); qualifies_ && i > 0; --i) {
    const auto& [alias, columns] = inputs_[i - 1];
    if (std::ranges::any_of(*columns, [id](const ColumnPtr& column) { return column->id == id; })) {
      return alias + "." + column_name(id);
    }
  }
  return column_name(id);
}

std::string ExpressionSql::call(const Expr& expr, const Routine& routine) {
  // DuckDB makes a join of a correlated <>, but not of NOT =.
  const Call* negated = routine.name == "not" ? expr.children[0]->as<Call>() : nullptr;
  if (negated != nullptr && negated->routine->sql == "$0 = $1") {
    const Exprs& sides = expr.children[0]->children;
    return fmt::format("({} <> {})", write(*sides[0]), write(*sides[1]));
  }
  Texts arguments;
  for (const ExprPtr& child : expr.children)
    arguments.push_back(routine.name == "not" && is_in_subquery(*child) ? condition(*child) : write(*child));
  if (!routine.native) return "(" + fill_template(routine.sql, arguments, expr.type) + ")";

  const auto [first, last] = lowering_.native_calls.equal_range(expr.hash);
  const auto same = std::find_if(first, last, [&](const auto& known) { return same_expr(*known.second.expr, expr); });
  if (same != last) return with_arguments(same->second.callback, arguments);

  std::vector<DataType> types;
  for (const ExprPtr& child : expr.children) types.push_back(child->type);
  const Purity purity = !routine.deterministic ? Purity::Volatile
                        : routine.can_fail     ? Purity::Fallible
                                               : Purity::Infallible;
  const auto for_thread = [kept = expr.as<Call>()->routine] { return std::cref(kept->native); };
  const std::string callback = lowering_.query.add({std::move(types), expr.type, for_thread}, purity);
  lowering_.native_calls.insert({expr.hash, {std::make_shared<const Expr>(expr), callback}});
  return with_arguments(callback, arguments);
}

std::string ExpressionSql::row_property(RowProperty::Kind kind) const {
  if (kind == RowProperty::Kind::IndexInPartition) return column_name(placement_.index.value());
  if (kind == RowProperty::Kind::FileName)
    return placement_.file_name ? column_name(*placement_.file_name) : "''::VARCHAR";
  return placement_.partitions.column ? column_name(*placement_.partitions.column) : "0::INTEGER";
}

std::string ExpressionSql::subquery(const Expr& expr, const Subquery& subquery) {
  const size_t sought = expr.children.size() - subquery.outer_columns.size();
  const OuterColumns outer = share(subquery.outer_columns, std::span(expr.children).subspan(sought));
  std::string query = SelectList().pass(subquery.query->output).from(lowering_.lower(*subquery.query, {}).from);

  if (subquery.kind == SubqueryKind::Scalar) return query;
  return subquery.kind == SubqueryKind::Exists ? "(EXISTS " + query + ")"
                                               : fmt::format("({} IN {})", write(*expr.children[0]), query);
}

Input::Input(Lowering& lowering, const PlanPtr& input, const Exprs& exprs, const Needs& needs)
    : columns(input->output), sql(lowering) {
  Needs own;
  for (const ExprPtr& expr : exprs) add_needs(*expr, own);
  Fragment fragment = lowering.lower(*input, needs | own);
  if (own.index && !fragment.placement.index) fragment = with_index(lowering, fragment, columns);
  placement = fragment.placement;
  // DuckDB computes a subquery by a join.
  if (any_has(exprs, HasSubquery)) placement.order.arrives = false;
  sql.set_placement(placement);
  from = sql.add_input(fragment.from, columns);
}

std::vector<ColumnId> Input::as_columns(std::span<const ExprPtr> exprs) {
  const ColumnSet own = ids_of(columns);
  SelectList select;
  select.pass(columns).pass(placement);
  std::vector<ColumnId> ids;
  bool computes = false;
  for (const ExprPtr& expr : exprs) {
    const bool is_column = expr->as<ColumnRef>() != nullptr && uses_only(expr, own);
    ids.push_back(is_column ? expr->as<ColumnRef>()->id : select.add(sql.write(*expr)));
    computes = computes || !is_column;
  }
  if (computes) from = sql.add_input(select.from(from), columns);
  return ids;
}

std::string with_arguments(const std::string& callback, const Texts& arguments) {
  return arguments.empty() ? callback + ")" : fmt::format("{}, {})", callback, joined(arguments));
}

}  // namespace firesteel::engine
