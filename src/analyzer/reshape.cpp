// Operators that turn rows into columns, or columns into rows.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "analyzer/aggregate.h"
#include "analyzer/scope.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

Operand text_literal(const Analysis& analysis, std::string text) {
  return analysis.literal(TypeId::String, {std::move(text)});
}

Operand as_text(const Analysis& analysis, const Operand& value) {
  return functions::explicit_cast(value, TypeId::String, CastMode::Ansi, analysis.context);
}

// The columns of `input` that none of `items` uses.
std::vector<SelectItem> unused_columns(const Node& input, const std::vector<SelectItem>& items) {
  ColumnSet used;
  for (const SelectItem& item : items) add_columns_used(item.value.expr, used);
  Columns rest = input.output;
  std::erase_if(rest, [&](const ColumnPtr& column) { return used.contains(column->id); });
  return keep_all(rest);
}

std::vector<SelectItem> distinct_values(Analysis& analysis, const PlanPtr& input, const Operand& column) {
  const int64_t most = analysis.settings.number("spark.sql.pivotMaxValues");
  PlanPtr plan = aggregate(analysis, input, {column}, {aliased(column, "value")});
  plan = same_columns(Sort{{SortDirection{}}, true}, plan, {functions::sort_key(operand_of(plan->output[0]))});
  const Table table = analysis.catalog.collect(same_columns(Limit{most + 1}, plan));
  if (std::cmp_greater(table.rows(), most)) {
    throw analysis_error("",
                         fmt::format("The pivot column {} has more than {} distinct values, this could indicate an "
                                     "error. If this was intended, set spark.sql.pivotMaxValues to at least the number "
                                     "of distinct values of the pivot column.",
                                     column.text, most));
  }
  std::vector<SelectItem> values;
  for (size_t row = 0; row < table.rows(); ++row) {
    values.push_back({analysis.literal(column.expr->type, read_value(column.expr->type, table.views()[0], row))});
  }
  return values;
}

std::string pivot_label(const Scope& scope, const SelectItem& value) {
  if (value.is_alias) return value.names[0];
  const Value text = scope.constant(as_text(scope.analysis(), value.value), "A pivot value");
  return text.is_null() ? "null" : text.text();
}

// One row for each of `rows`, whose values are given by the names of their columns in turn.
SelectItem stack(const Analysis& analysis, const std::vector<std::string>& names,
                 const std::vector<std::vector<Operand>>& rows) {
  std::vector<Operand> structs;
  for (const std::vector<Operand>& row : rows) {
    std::vector<Operand> arguments;
    for (size_t i = 0; i < row.size(); ++i)
      arguments.insert(arguments.end(), {text_literal(analysis, names[i]), row[i]});
    structs.push_back(analysis.call("named_struct", arguments));
  }
  return {analysis.call("inline", {analysis.call("array", structs)})};
}

DataType common_type(const Analysis& analysis, const std::vector<SelectItem>& values,
                     const std::string& error_condition) {
  DataType common = TypeId::Null;
  for (const SelectItem& value : values) {
    const DataType& type = value.value.expr->type;
    const std::optional<DataType> wider = wider_without_text(analysis, common, type);
    if (!wider) {
      throw analysis_error(error_condition,
                           fmt::format(R"(The columns must share a least common type, but "{}" and "{}" do not.)",
                                       common.sql(), type.sql()));
    }
    common = *wider;
  }
  return common;
}

Operand statistic(const Analysis& analysis, const std::string& name, const Operand& column) {
  const Operand number = column.expr->type.is_numeric()
                             ? column
                             : functions::explicit_cast(column, TypeId::Double, CastMode::Try, analysis.context);
  if (name == "count" || name == "min" || name == "max") return analysis.call(name, {column});
  if (name == "mean" || name == "stddev") return analysis.call(name, {number});
  double percent = -1;
  const char* end = name.data() + name.size();
  const char* rest = std::from_chars(name.data(), end, percent).ptr;
  if (std::string_view(rest, end) != "%" || !(percent >= 0 && percent <= 100))
    throw unsupported("the statistic " + name);
  return analysis.call("percentile_approx", {number, analysis.literal(TypeId::Double, {percent / 100})});
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::Pivot& pivot, const PlanPtr& input) {
  Scope scope(analysis, input);
  const Operand column = scope.resolve(pivot.column);
  std::vector<SelectItem> aggregates = scope.select_items(pivot.aggregates);
  aggregates.push_back({column});
  std::vector<SelectItem> items = pivot.keys ? scope.select_items(*pivot.keys) : unused_columns(*input, aggregates);
  aggregates.pop_back();
  std::vector<Operand> keys;
  for (const SelectItem& item : items) keys.push_back(item.value);

  // Where every aggregate is a number or a boolean, Spark gives null for a cell without rows, even for a count.
  const bool empty_is_null = std::ranges::all_of(aggregates, [](const SelectItem& item) {
    return item.value.expr->type.is_numeric() || item.value.expr->type.is(TypeId::Boolean);
  });
  const ExprPtr all_rows = analysis.call("count", {analysis.literal(TypeId::Int, {int64_t{1}})}).expr;
  const auto values =
      pivot.values.empty() ? distinct_values(analysis, scope.input(), column) : scope.select_items(pivot.values);
  for (const SelectItem& value : values) {
    const Operand sought =
        functions::explicit_cast(value.value, column.expr->type, CastMode::Session, analysis.context);
    const ExprPtr matches = analysis.call("<=>", {column, sought}).expr;
    const Operand has_rows = analysis.call(
        ">", {{filter_aggregates(analysis, all_rows, matches)}, analysis.literal(TypeId::Long, {int64_t{0}})});
    const std::string label = pivot_label(scope, value);
    for (const SelectItem& function : aggregates) {
      if (!function.value.expr->has(HasAggregate)) {
        throw analysis_error(
            "", fmt::format("Aggregate expression required for pivot, but '{}' is none.", function.value.text));
      }
      const Operand cell{filter_aggregates(analysis, function.value.expr, matches)};
      items.push_back(aliased(empty_is_null ? analysis.call("when", {has_rows, cell}) : cell,
                              aggregates.size() == 1 ? label : label + "_" + function.names[0]));
    }
  }
  return aggregate(analysis, scope.input(), keys, std::move(items));
}

PlanPtr resolve(Analysis& analysis, const ast::Unpivot& unpivot, const PlanPtr& input) {
  Scope scope(analysis, input);
  std::vector<SelectItem> items = scope.select_items(unpivot.ids.value_or(ast::Exprs()));
  const auto values = unpivot.values ? scope.select_items(*unpivot.values) : unused_columns(*input, items);
  if (!unpivot.ids) items = unused_columns(*input, values);
  if (values.empty()) {
    throw analysis_error("UNPIVOT_REQUIRES_VALUE_COLUMNS",
                         "At least one value column needs to be specified for UNPIVOT.");
  }
  const DataType type = common_type(analysis, values, "UNPIVOT_VALUE_DATA_TYPE_MISMATCH");
  std::vector<std::vector<Operand>> rows;
  for (const SelectItem& value : values) {
    rows.push_back(
        {text_literal(analysis, value.names[0]), {functions::implicit_cast(value.value.expr, type, analysis.context)}});
  }
  items.push_back(stack(analysis, {unpivot.variable_name, unpivot.value_name}, rows));
  PlanPtr plan = project(scope.input(), std::move(items));
  if (unpivot.keep_nulls) return plan;
  return same_columns(Filter{}, plan, {analysis.call("isnotnull", {operand_of(plan->output.back())}).expr});
}

PlanPtr resolve(Analysis& analysis, const ast::Transpose& transpose, const PlanPtr& input) {
  if (input->output.empty()) return input;
  const Operand index = Scope(analysis, input).resolve(transpose.index ? transpose.index : ast::make(ast::ColumnAt{0}));
  if (index.expr->type.is_nested()) {
    throw analysis_error("TRANSPOSE_INVALID_INDEX_COLUMN",
                         "Invalid index column for TRANSPOSE: it must be of an atomic type.");
  }
  const std::vector<SelectItem> values = unused_columns(*input, {{index}});
  const DataType type =
      values.empty() ? TypeId::String : common_type(analysis, values, "TRANSPOSE_NO_LEAST_COMMON_TYPE");
  std::vector<SelectItem> items = {aliased(as_text(analysis, index), "index")};
  for (const SelectItem& value : values) items.push_back(converted(value.kept, type, analysis.context));
  const int64_t most = analysis.settings.number("spark.sql.transposeMaxValues");
  PlanPtr plan = same_columns(Filter{}, input, {analysis.call("isnotnull", {index}).expr});
  plan = project(same_columns(Sort{{SortDirection{}}, true}, plan, {index.expr}), std::move(items));
  const Table rows = analysis.catalog.collect(same_columns(Limit{most + 1}, plan));
  if (std::cmp_greater(rows.rows(), most)) {
    throw analysis_error(
        "TRANSPOSE_EXCEED_ROW_LIMIT",
        fmt::format("Number of rows exceeds the allowed limit of {} for TRANSPOSE. If this was intended, set "
                    "spark.sql.transposeMaxValues to at least the current row count.",
                    most));
  }

  const std::vector<ColumnView> views = rows.views();
  std::vector<Field> fields = {{"key", TypeId::String, false}};
  for (size_t row = 0; row < rows.rows(); ++row) fields.push_back({std::string(views[0].text(row)), type});
  const auto table = std::make_shared<Table>(std::move(fields));
  for (size_t column = 0; column < values.size(); ++column) {
    table->grow(1);
    table->column(0).set_text(column, values[column].names[0]);
    for (size_t row = 0; row < rows.rows(); ++row)
      copy_rows(type, views[column + 1], row, table->column(row + 1), column, 1);
  }
  return resolve(analysis, ast::LocalData{table});
}

PlanPtr resolve(Analysis& analysis, const ast::Summary& summary, const PlanPtr& input) {
  Columns columns = summary.columns.empty() ? input->output : Columns();
  for (const std::string& name : summary.columns)
    columns.push_back(input->output[analysis.names.position_of(name, input->output)]);
  std::erase_if(columns, [](const ColumnPtr& column) {
    return !column->field.type.is_numeric() && !column->field.type.is(TypeId::String);
  });
  std::vector<std::string> names = {"summary"};
  for (const ColumnPtr& column : columns) names.push_back(column->field.name);
  const std::vector<std::string> usual = {"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"};
  std::vector<std::vector<Operand>> rows;
  for (const std::string& name : summary.statistics.empty() ? usual : summary.statistics) {
    std::vector<Operand>& row = rows.emplace_back(1, text_literal(analysis, name));
    for (const ColumnPtr& column : columns)
      row.push_back(as_text(analysis, statistic(analysis, name, operand_of(column))));
  }
  const PlanPtr source = columns.empty() ? resolve(analysis, ast::OneRow{}) : input;
  const SelectItem table = stack(analysis, names, rows);
  const PlanPtr plan = columns.empty() ? project(source, {table}) : aggregate(analysis, source, {}, {table});
  Columns output;
  std::ranges::transform(plan->output, std::back_inserter(output), as_nullable);
  return select_columns(plan, std::move(output));
}

}  // namespace firesteel::analyzer
