// A compiled UDF is a function inside a statement. The others end it: their rows are buffered by partition, and come
// into the next statement through the workers.

#include <algorithm>
#include <limits>
#include <map>

#include "engine/lowering/expression_sql.h"
#include "engine/lowering/placed_rows.h"
#include "engine/udf/kernel_call.h"
#include "engine/udf/python_stage.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// Some calls of an EvalUdfs, over a plan that may be the EvalUdfs with the others.
PlanPtr with_calls(const Node& node, const std::vector<size_t>& calls, const PlanPtr& input) {
  Exprs exprs;
  Columns defined;
  for (const size_t call : calls) {
    exprs.push_back(node.exprs[call]);
    defined.push_back(node.defined[call]);
  }
  return add_columns(EvalUdfs{}, input, std::move(exprs), std::move(defined));
}

Fragment lower_kernels(Lowering& lowering, const Node& node, const Needs& needs) {
  Input input(lowering, node.input(), node.exprs, needs);
  SelectList select;
  for (size_t i = 0; i < node.exprs.size(); ++i) {
    Texts arguments;
    for (const ExprPtr& argument : node.exprs[i]->children) arguments.push_back(input.sql.write(*argument));
    // Volatile, so that DuckDB runs it exactly where the optimizer has put it, once for each row.
    const ScalarCall call = kernel_call(lowering.udfs.prepare(node.exprs[i]), lowering.udfs);
    select.define(node.defined[i]->id, with_arguments(lowering.query.add(call, Purity::Volatile), arguments));
  }
  return {select.pass(node.output).pass(input.placement).from(input.from), input.placement};
}

struct Partition {
  int32_t id;
  int64_t first_row;
  RowBuffer rows;
};

// Runs the statement. Where the partitions are ours to choose, there is one for each core, unless the rows are few.
std::vector<Partition> buffer_partitions(Lowering& lowering, const std::string& sql, const std::vector<DataType>& types,
                                         const Partitioning& partitioning) {
  const auto most_rows = partitioning.is_adaptive ? static_cast<size_t>(few_rows) : std::numeric_limits<size_t>::max();
  std::vector<Partition> runs;
  int64_t rows = 0;
  read_runs(lowering.query, sql, types, partitioning.column ? 1 : 0, most_rows,
            [&](const Value::List& key, RowBuffer run) {
              runs.push_back({key.empty() ? 0 : static_cast<int32_t>(key[0].integer()), rows, std::move(run)});
              rows += static_cast<int64_t>(runs.back().rows.rows());
            });
  if (!partitioning.is_adaptive) return runs;
  const int64_t share = rows / lowering.settings.default_parallelism();
  std::vector<Partition> merged;
  for (Partition& run : runs) {
    if (merged.empty() || run.first_row - merged.back().first_row >= share) {
      merged.push_back({static_cast<int32_t>(merged.size()), run.first_row, std::move(run.rows)});
    } else {
      merged.back().rows.append(std::move(run.rows));
    }
  }
  return merged;
}

// The columns that the statement below a Python stage gives.
struct Buffered {
  Texts sql;
  std::vector<DataType> types;

  size_t add(const std::string& column, const DataType& type) {
    const size_t index = std::ranges::find(sql, column) - sql.begin();
    if (index < sql.size()) return index;
    sql.push_back(column);
    types.push_back(type);
    return index;
  }
};

void add_invocation(PythonStage& stage, const Expr& call, ExpressionSql& sql, Buffered& buffered) {
  workers::UdfInvocation invocation{.chain = functions_of(*call.as<UdfCall>()),
                                    .keywords = call.as<UdfCall>()->keywords};
  for (const ExprPtr& argument : call.children) {
    const size_t column = buffered.add(sql.write(*argument), argument->type);
    const size_t index = std::ranges::find(stage.input_columns, column) - stage.input_columns.begin();
    if (index == stage.input_columns.size()) {
      stage.input_columns.push_back(column);
      stage.task.input.push_back({"_" + std::to_string(index), argument->type});
    }
    invocation.argument_columns.push_back(index);
  }
  stage.task.invocations.push_back(std::move(invocation));
  stage.result_types.push_back(call.type);
}

bool uses_outer_columns(const Lowering& lowering, const Node& node) {
  ColumnSet used;
  for (const ExprPtr& expr : node.exprs) add_columns_used(expr, used);
  return std::ranges::any_of(used, [&](ColumnId id) { return lowering.outer_columns.contains(id); }) ||
         std::ranges::any_of(node.inputs, [&](const PlanPtr& input) { return uses_outer_columns(lowering, *input); });
}

Fragment lower_python_stage(Lowering& lowering, const Node& node, const Needs& needs) {
  if (!lowering.outer_columns.empty() && uses_outer_columns(lowering, node)) {
    throw unsupported("a UDF that runs in Python in a correlated subquery");
  }
  Input input(lowering, node.input(), node.exprs, {.order = true, .partition = true, .file_name = needs.file_name});
  const Placement& below = input.placement;
  RowSource source{};
  Buffered buffered;
  const auto pass = [&](ColumnId id, const DataType& type) {
    if (buffered.add(column_name(id), type) == source.columns.size())
      source.columns.emplace_back(column_name(id), type);
  };
  const ColumnSet results = ids_of(node.defined);
  for (const ColumnPtr& column : node.output) {
    if (!results.contains(column->id)) pass(column->id, column->field.type);
  }
  if (below.file_name) pass(*below.file_name, TypeId::String);
  const auto stage = std::make_shared<PythonStage>(PythonStage{.passed_columns = source.columns.size()});
  for (size_t i = 0; i < node.exprs.size(); ++i) {
    add_invocation(*stage, *node.exprs[i], input.sql, buffered);
    source.columns.emplace_back(column_name(node.defined[i]->id), node.exprs[i]->type);
  }
  buffered.sql.push_back(below.partitions.column ? column_name(*below.partitions.column) : "0::INTEGER");
  buffered.types.emplace_back(TypeId::Int);

  const auto partitions = std::make_shared<std::vector<Partition>>(
      buffer_partitions(lowering, final_select({input.from, below}, buffered.sql), buffered.types, below.partitions));
  source.pieces = partitions->size();
  for (const Partition& partition : *partitions) source.rows += partition.rows.rows();
  const PlaceColumns place(source, needs, below.partitions);
  source.open = [stage, partitions, place, &runner = lowering.udfs](size_t piece) -> PieceReader {
    const Partition& partition = (*partitions)[piece];
    const auto run = std::make_shared<PartitionRun>(*stage, partition.rows, partition.id, runner);
    return [run, &place, &partition, done = int64_t{0}](duck::DataChunk& chunk) mutable {
      const size_t count = run->read(chunk);
      if (count > 0) place.write(chunk, {partition.first_row + done, done, partition.id, count});
      done += static_cast<int64_t>(count);
    };
  };
  Placement placement = place.placement();
  placement.order.was_asked_for = below.order.was_asked_for;
  placement.file_name = below.file_name;
  return {lowering.query.add(std::move(source)), placement};
}

// Calls that can share a stage have the same number: 0 for kernels. An iterator UDF reads its input alone.
size_t stage_number(const RunningUdf& udf, size_t call) {
  if (udf.is_compiled()) return 0;
  const EvalType type = udf.call->as<UdfCall>()->chain.front()->function()->eval_type;
  constexpr size_t past_eval_types = 1000;
  return type == EvalType::PandasIterator || type == EvalType::PyArrowIterator ? past_eval_types + call
                                                                               : static_cast<size_t>(type);
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const EvalUdfs& /*udfs*/, const Needs& needs) {
  std::map<size_t, std::vector<size_t>, std::greater<>> stages;
  for (size_t i = 0; i < node.exprs.size(); ++i)
    stages[stage_number(*lowering.udfs.prepare(node.exprs[i]), i)].push_back(i);
  if (stages.size() == 1)
    return stages.contains(0) ? lower_kernels(lowering, node, needs) : lower_python_stage(lowering, node, needs);
  PlanPtr plan = node.input();
  for (const auto& [number, calls] : stages) plan = with_calls(node, calls, plan);
  return lowering.lower(*plan, needs);
}

}  // namespace firesteel::engine
