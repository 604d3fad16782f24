// DataFrame.na

#include <algorithm>

#include "analyzer/scope.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

// The positions of the named columns, or of all where none is named.
std::vector<size_t> positions_of(const Analysis& analysis, const std::vector<std::string>& names,
                                 const Columns& columns) {
  std::vector<size_t> positions;
  for (size_t i = 0; names.empty() && i < columns.size(); ++i) positions.push_back(i);
  for (const std::string& name : names) {
    const bool is_quoted = name.size() > 1 && name.front() == '`' && name.back() == '`';
    positions.push_back(analysis.names.position_of(is_quoted ? name.substr(1, name.size() - 2) : name, columns));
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
  const std::vector<size_t> positions = positions_of(analysis, fill.columns, input->output);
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
  Exprs present;
  for (const size_t position : positions_of(analysis, drop.columns, input->output)) {
    present.push_back(analysis.call("isnotnull", {without_nan(analysis, operand_of(input->output[position]))}).expr);
  }
  if (!drop.min_non_nulls) return same_columns(Filter{}, input, std::move(present));
  Operand count = analysis.literal(TypeId::Long, {int64_t{0}});
  for (const ExprPtr& flag : present) {
    count = analysis.call(
        "+", {{count.expr}, functions::explicit_cast({flag}, TypeId::Long, CastMode::Ansi, analysis.context)});
  }
  return same_columns(Filter{}, input,
                      {analysis.call(">=", {count, analysis.literal(TypeId::Long, {*drop.min_non_nulls})}).expr});
}

PlanPtr resolve(Analysis& analysis, const ast::ReplaceValues& replace, const PlanPtr& input) {
  Scope scope(analysis, input);
  std::vector<SelectItem> items = keep_all(input->output);
  for (const size_t position : positions_of(analysis, replace.columns, input->output)) {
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
