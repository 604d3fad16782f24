// The part of Scope that resolves subqueries.

#include <fmt/format.h>

#include "analyzer/scope.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

struct InnerQuery {
  PlanPtr plan;
  OuterQuery outer;

  // `first` goes before the values of the outer columns.
  ExprPtr as_expr(SubqueryKind kind, Exprs first, const DataType& type, bool nullable) const {
    first.insert(first.end(), outer.values.begin(), outer.values.end());
    return make_expr(Subquery{kind, plan, outer.ids}, std::move(first), type, nullable);
  }
};

Operand scalar_subquery(const InnerQuery& query) {
  const Columns& columns = query.plan->output;
  if (columns.size() != 1) {
    throw analysis_error("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
                         fmt::format("Scalar subquery must return only one column, but got {}.", columns.size()));
  }
  return {query.as_expr(SubqueryKind::Scalar, {}, columns[0]->field.type, true), "scalarsubquery()"};
}

// Gives the sought values and the query's columns the same types, and tells whether any may be null.
bool unify(const Analysis& analysis, std::vector<Operand>& sought, InnerQuery& query) {
  const Columns columns = query.plan->output;
  if (columns.size() != sought.size()) {
    throw analysis_error("DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
                         fmt::format("The left side of an IN subquery has {} columns, but the subquery has {}.",
                                     sought.size(), columns.size()));
  }
  std::vector<SelectItem> items;
  bool nullable = false;
  for (Operand& value : sought) {
    const ColumnPtr& column = columns[items.size()];
    const auto common = functions::wider_type(value.expr->type, column->field.type, analysis.context);
    if (!common) {
      throw analysis_error("DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH",
                           fmt::format(R"(Cannot look for a "{}" in a subquery of "{}".)", value.expr->type.sql(),
                                       column->field.type.sql()));
    }
    if (common->contains(TypeId::Variant)) throw unsupported("looking for a VARIANT in a subquery");
    value.expr = functions::implicit_cast(value.expr, *common, analysis.context);
    items.push_back(converted(column, *common, analysis.context));
    nullable = nullable || value.expr->nullable || items.back().value.expr->nullable;
  }
  query.plan = project(query.plan, std::move(items));
  return nullable;
}

// DuckDB's IN takes one column. Under NOT, Spark counts a row as found where a null leaves that open.
ExprPtr exists_matching_row(const Analysis& analysis, const std::vector<Operand>& sought, InnerQuery query,
                            bool is_negated, bool nullable) {
  Exprs conditions;
  for (const Operand& value : sought) {
    query.outer.values.push_back(value.expr);
    const ExprPtr outer =
        column_ref(query.outer.ids.emplace_back(new_column_id()), value.expr->type, value.expr->nullable);
    const Operand equal = analysis.call("==", {{outer}, operand_of(query.plan->output[conditions.size()])});
    const bool may_be_open = is_negated && equal.expr->nullable;
    conditions.push_back((may_be_open ? analysis.call("or", {equal, analysis.call("isnull", {equal})}) : equal).expr);
  }
  query.plan = same_columns(Filter{}, query.plan, std::move(conditions));
  return query.as_expr(SubqueryKind::Exists, {}, TypeId::Boolean, nullable);
}

}  // namespace

Operand Scope::resolve(const ast::Subquery& subquery, const ast::Exprs& children, bool is_negated) {
  InnerQuery query{.outer = {*this}};
  Analysis inner = analysis_;
  inner.outer = &query.outer;
  query.plan = inner.relation(subquery.query);
  if (subquery.kind == SubqueryKind::Scalar) return scalar_subquery(query);
  if (subquery.kind == SubqueryKind::Exists)
    return {query.as_expr(subquery.kind, {}, TypeId::Boolean, false), "exists()"};

  const auto* row = children.size() == 1 && query.plan->output.size() > 1 ? children[0]->as<ast::Call>() : nullptr;
  const bool spreads = row != nullptr && (row->name == "row constructor" || row->name == "struct");
  std::vector<Operand> sought = resolve_all(spreads ? children[0]->children : children);
  const std::string text =
      fmt::format("({} IN (listquery()))", spreads ? resolve(children[0]).text : sought.at(0).text);
  const bool nullable = unify(analysis_, sought, query);
  if (sought.size() > 1) return {exists_matching_row(analysis_, sought, query, is_negated, nullable), text};
  return {query.as_expr(subquery.kind, {sought[0].expr}, TypeId::Boolean, nullable), text};
}

}  // namespace firesteel::analyzer
