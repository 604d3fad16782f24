#pragma once

#include "engine/lowering/lowering.h"

namespace firesteel::engine {

// While it lives, a subquery or the right side of a lateral join can use columns of the query around it.
class OuterColumns {
 public:
  OuterColumns(Lowering& lowering, const std::vector<plan::ColumnId>& ids, const Texts& values);
  OuterColumns(const OuterColumns&) = delete;
  ~OuterColumns();

 private:
  Lowering& lowering_;
  const std::vector<plan::ColumnId>& ids_;
};

// Writes scalar expressions over the rows of one operator's inputs.
class ExpressionSql {
 public:
  explicit ExpressionSql(Lowering& lowering) : lowering_(lowering) {}

  // Gives the input an alias by which subqueries can name its columns. Returns the text for FROM.
  std::string add_input(const std::string& from, const plan::Columns& columns);
  const std::string& alias() const { return inputs_.back().first; }
  // Tells where the RowProperty values are.
  void set_placement(const Placement& placement) { placement_ = placement; }

  [[nodiscard]] OuterColumns share(const std::vector<plan::ColumnId>& ids, std::span<const plan::ExprPtr> values);

  std::string write(const plan::Expr& expr);
  // For where null counts as false.
  std::string condition(const plan::Expr& expr);
  std::string constant(const DataType& type, const Value& value);
  // A call of our own code, which DuckDB's threads share.
  std::string native(plan::VectorFunction function, std::vector<DataType> types, const Texts& arguments,
                     DataType result, Purity purity);

 private:
  std::string column(plan::ColumnId id) const;
  std::string call(const plan::Expr& expr, const plan::Routine& routine);
  std::string row_property(plan::RowProperty::Kind kind) const;
  std::string subquery(const plan::Expr& expr, const plan::Subquery& subquery);

  Lowering& lowering_;
  std::vector<std::pair<std::string, const plan::Columns*>> inputs_;
  Placement placement_;
  bool qualifies_ = false;
};

// The one input of an operator, lowered with whatever the operator's expressions need of it.
struct Input {
  Input(Lowering& lowering, const plan::PlanPtr& input, const plan::Exprs& exprs, const Needs& needs);

  // Makes each expression a column of the input, where it is not one already.
  std::vector<plan::ColumnId> as_columns(std::span<const plan::ExprPtr> exprs);

  const plan::Columns& columns;
  ExpressionSql sql;
  Placement placement;
  std::string from;  // with an alias
};

// Completes what Query::add began.
std::string with_arguments(const std::string& callback, const Texts& arguments);

}  // namespace firesteel::engine
