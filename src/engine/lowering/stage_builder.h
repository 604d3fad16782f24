#pragma once

// A Python stage ends a statement. Its input is buffered, and comes into the next statement through the workers.

#include <memory>
#include <span>

#include "engine/lowering/expression_sql.h"
#include "engine/udf/python_stage.h"

namespace firesteel::engine {

class StageBuilder {
 public:
  // `exprs` are all that the stage will use of `input`, besides its columns.
  StageBuilder(Lowering& lowering, const plan::PlanPtr& input, const plan::Exprs& exprs, const Needs& needs);

  // Has the workers take groups rather than partitions. Comes before all else. `exprs` are the keys, and then one for
  // each of `order`.
  void group_by(std::span<const plan::ExprPtr> exprs, const std::vector<plan::SortDirection>& order);

  // Adds a column to the task's input, and gives its index.
  size_t send(const plan::Expr& value, Field field);
  // Likewise, unless the input has this value. It gets Spark's name for an argument.
  size_t send_argument(const plan::Expr& value);
  // Sends a value that is no argument, after all that are.
  void send_companion(const plan::Expr& value);
  // Sends the arguments of a call.
  void invoke(std::vector<plan::PythonFunctionPtr> chain, std::span<const plan::ExprPtr> arguments,
              std::vector<std::string> keywords);
  workers::UdfTask& task() { return stage_->task; }

  // These run the statement. Either each row gets one value for each of the node's defined columns,
  Fragment finish_paired(const plan::Node& node);
  // or the workers give rows of their own with these columns.
  Fragment finish(const plan::Columns& results);

 private:
  size_t buffer(const std::string& sql, const DataType& type);
  void add_results(const plan::Columns& results);
  std::vector<Piece> read_partitions();
  std::vector<Piece> tasks_of(std::vector<Piece> partitions) const;
  std::vector<Piece> share_among_cores(const std::vector<Piece>& tasks) const;
  Fragment run();

  Lowering& lowering_;
  plan::PlanPtr plan_;
  Needs needs_;
  Input input_;
  std::shared_ptr<PythonStage> stage_ = std::make_shared<PythonStage>();
  RowSource source_{};
  Texts buffered_sql_;
  std::vector<DataType> buffered_types_;
  std::optional<std::vector<size_t>> keys_;  // among the buffered columns
};

}  // namespace firesteel::engine
