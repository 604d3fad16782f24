#pragma once

// What the analyzer's operators share, and the operators themselves.

#include <vector>

#include "analyzer/analyzer.h"
#include "analyzer/names.h"
#include "functions/functions.h"

namespace firesteel::analyzer {

using functions::Operand;
using plan::PlanPtr;

class Scope;

// The query around a subquery, and the columns that the subquery has taken from it.
struct OuterQuery {
  Scope& scope;
  std::vector<plan::ColumnId> ids;
  plan::Exprs values;
};

struct Analysis {
  Catalog& catalog;
  const plan::Settings& settings;
  Names names;
  functions::Context context;
  std::vector<std::pair<std::string, PlanPtr>> named_queries;  // of the enclosing WITH clauses, innermost last
  OuterQuery* outer = nullptr;

  PlanPtr relation(const ast::RelationPtr& relation);
  Operand call(std::string name, const std::vector<Operand>& arguments) const;
  Operand literal(const DataType& type, const Value& value) const;
};

// Like functions::wider_type, but text meets only text.
std::optional<DataType> wider_without_text(const Analysis& analysis, const DataType& a, const DataType& b);

Error with_position(const Error& error, ast::Position position);

// Gives the result of `resolve`, and adds the place to its error unless something inside has done so.
template <class Resolve>
auto at_position(ast::Position position, const Resolve& resolve) {
  try {
    return resolve();
  } catch (const Error& error) {
    if (position.line == 0) throw;
    throw with_position(error, position);
  }
}

Operand operand_of(const plan::ColumnPtr& column);

// sources.cpp
PlanPtr resolve(Analysis& analysis, const ast::Analyzed& analyzed);
PlanPtr resolve(Analysis& analysis, const ast::Range& range);
PlanPtr resolve(Analysis& analysis, const ast::LocalData& data);
PlanPtr resolve(Analysis& analysis, const ast::OneRow& one_row);
PlanPtr resolve(Analysis& analysis, const ast::Values& values);
PlanPtr resolve(Analysis& analysis, const ast::ReadFiles& read);
PlanPtr resolve(Analysis& analysis, const ast::NamedTable& table);
PlanPtr resolve(Analysis& analysis, const ast::TableFunction& function);

// parse_text.cpp
PlanPtr resolve(Analysis& analysis, const ast::ParseText& parse, const PlanPtr& input);

// recursion.cpp
PlanPtr resolve_recursive(Analysis& analysis, const std::string& name, const ast::RelationPtr& query);

// select.cpp
PlanPtr resolve(Analysis& analysis, const ast::Select& select, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::WithColumns& with, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::LateralView& view, const PlanPtr& input);

// rename.cpp
PlanPtr resolve(Analysis& analysis, const ast::Rename& rename, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::RenameAll& rename, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Drop& drop, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::ToSchema& to, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::TableAlias& alias, const PlanPtr& input);

// rows.cpp
PlanPtr resolve(Analysis& analysis, const ast::Filter& filter, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Qualify& qualify, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Limit& limit, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Offset& offset, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Tail& tail, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Deduplicate& deduplicate, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Sample& sample, const PlanPtr& input);

// arrangement.cpp
PlanPtr resolve(Analysis& analysis, const ast::Sort& sort, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Repartition& repartition, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Hint& hint, const PlanPtr& input);

// aggregate.cpp
PlanPtr resolve(Analysis& analysis, const ast::Aggregate& aggregate, const PlanPtr& input);

// reshape.cpp
PlanPtr resolve(Analysis& analysis, const ast::Pivot& pivot, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Unpivot& unpivot, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Transpose& transpose, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::Summary& summary, const PlanPtr& input);

// missing_values.cpp
PlanPtr resolve(Analysis& analysis, const ast::FillNa& fill, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::DropNa& drop, const PlanPtr& input);
PlanPtr resolve(Analysis& analysis, const ast::ReplaceValues& replace, const PlanPtr& input);

// join.cpp
PlanPtr resolve(Analysis& analysis, const ast::Join& join, const PlanPtr& left, const PlanPtr& right);

PlanPtr resolve_lateral(Analysis& analysis, const ast::Join& join, const PlanPtr& left, const ast::RelationPtr& right);

// python_maps.cpp
PlanPtr resolve(Analysis& analysis, const ast::MapInPython& map, const std::vector<ast::RelationPtr>& inputs);

// set_operation.cpp
PlanPtr resolve(Analysis& analysis, const ast::SetOperation& set, const PlanPtr& left, const PlanPtr& right);

}  // namespace firesteel::analyzer
