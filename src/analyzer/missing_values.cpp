// DataFrame.na

#include <algorithm>

#include "analyzer/scope.h"
#include "sql/parser.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

// The named columns or fields, or all columns where none is named.
std::vector<Operand> named_values(Scope& scope, const std::vector<std::string>& names) {
  ast::Exprs columns;
  for (const std::string& name : names) columns.push_back(ast::make(ast::Column{sql::parse_column_name(name)}));
  return scope.resolve_all(names.empty() ? ast::Exprs{ast::make(ast::Star{})} : columns);
}

std::vector<size_t> positions_of(Analysis& analysis, const std::vector<std::string>& names, const PlanPtr& input) {
  Scope scope(analysis, input);
  std::vector<size_t> positions;
  for (const Operand& value : named_values(scope, names)) {
    const auto is_it = [&](const ColumnPtr& column) { return same_expr(*column->ref, *value.expr); };
    positions.push_back(names.empty() ? positions.size()
                                      : std::ranges::find_if(input->output, is_it) - input->output.begin());
    if (positions.back() == input->output.size())
      throw unsupported("filling or replacing values in the nested field " + value.text);
  }
  return positions;
}

// Numbers go with numbers, strings with strings, and booleans with booleans.
bool same_family(const DataType& a, const DataType& b) { return a.is_numeric() ? b.is_numeric() : a.is(b.id()); }

Operand without_nan(const Analysis& analysis, const Operand& value) {
  const DataType& type = value.expr->type;
  return type.is_floating() ? analysis.call("nanvl", {value, analysis.literal(type, {})}) : value;
}

Operand cast_like(const Analysis& analysis, const Operand& value, const Column& column) {
  return functions::explicit_cast(value, column.field.type, CastMode::Session, analysis.context);
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::FillNa& fill, const PlanPtr& input) {
  std::vector<Operand> values = Scope(analysis, input).resolve_all(fill.values);
  const std::vector<size_t> positions = positions_of(analysis, fill.columns, input);
  const bool by_column = values.size() > 1;
  // Classic PySpark sends a lone number as a double.
  if (!by_column && values.at(0).expr->type.is_integral())
    values[0].expr = functions::implicit_cast(values[0].expr, TypeId::Double, analysis.context);
  std::vector<SelectItem> items = keep_all(input->output);
  for (size_t i = 0; i < positions.size(); ++i) {
    const ColumnPtr& column = input->output[positions[i]];
    const Operand& value = values.at(by_column ? i : 0);
    if (!by_column && !same_family(value.expr->type, column->field.type)) continue;
    const Operand filled =
        analysis.call("coalesce", {without_nan(analysis, operand_of(column)), cast_like(analysis, value, *column)});
    items[positions[i]] = aliased(filled, column->field.name);
  }
  return project(input, std::move(items));
}

PlanPtr resolve(Analysis& analysis, const ast::DropNa& drop, const PlanPtr& input) {
  Scope scope(analysis, input);
  Exprs present;
  for (const Operand& value : named_values(scope, drop.columns))
    present.push_back(analysis.call("isnotnull", {without_nan(analysis, value)}).expr);
  if (!drop.min_non_nulls) return scope.restore_output(same_columns(Filter{}, scope.input(), std::move(present)));
  Operand count = analysis.literal(TypeId::Long, {int64_t{0}});
  for (const ExprPtr& flag : present) {
    count = analysis.call(
        "+", {{count.expr}, functions::explicit_cast({flag}, TypeId::Long, CastMode::Ansi, analysis.context)});
  }
  const Operand enough = analysis.call(">=", {count, analysis.literal(TypeId::Long, {*drop.min_non_nulls})});
  return scope.restore_output(same_columns(Filter{}, scope.input(), {enough.expr}));
}

PlanPtr resolve(Analysis& analysis, const ast::ReplaceValues& replace, const PlanPtr& input) {
  Scope scope(analysis, input);
  std::vector<SelectItem> items = keep_all(input->output);
  for (const size_t position : positions_of(analysis, replace.columns, input)) {
    const ColumnPtr& column = input->output[position];
    std::vector<Operand> cases;
    for (const auto& [old_value, new_value] : replace.old_to_new) {
      const Operand sought = scope.resolve(old_value);
      if (!same_family(sought.expr->type, column->field.type)) continue;
      cases.push_back(analysis.call("==", {operand_of(column), sought}));
      cases.push_back(cast_like(analysis, scope.resolve(new_value), *column));
    }
    if (cases.empty()) continue;
    cases.push_back(operand_of(column));
    items[position] = aliased(analysis.call("when", cases), column->field.name);
  }
  return project(input, std::move(items));
}

}  // namespace firesteel::analyzer
