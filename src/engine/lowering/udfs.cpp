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
    const std::shared_ptr<RunningUdf> udf = lowering.udfs.prepare(node.exprs[i]);
    const ScalarCall call = kernel_call(udf, lowering.udfs);
    select.define(node.defined[i]->id, with_arguments(lowering.query.add(call, purity_of(*udf)), arguments));
  }
  return {select.pass(node.output).pass(input.placement).from(input.from), input.placement};
}

// Where the partitions are ours to choose, there is one for each core, unless the rows are few.
std::vector<BufferedRun> one_for_each_core(std::vector<BufferedRun> runs, int64_t cores) {
  const int64_t rows = runs.empty() ? 0 : runs.back().place.ordinal + static_cast<int64_t>(runs.back().rows.rows());
  std::vector<BufferedRun> merged;
  for (BufferedRun& run : runs) {
    if (merged.empty() || run.place.ordinal - merged.back().place.ordinal >= rows / cores) {
      merged.push_back(
          {{.ordinal = run.place.ordinal, .partition = static_cast<int32_t>(merged.size())}, std::move(run.rows)});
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
  if (!needs.order) drop_arbitrary_order(input.placement);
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

  const bool adapts = below.partitions.is_adaptive;
  const auto partitions = std::make_shared<std::vector<BufferedRun>>(
      buffer_runs(lowering.query, {input.from, below}, buffered.sql, buffered.types,
                  adapts ? static_cast<size_t>(few_rows) : std::numeric_limits<size_t>::max()));
  if (adapts) *partitions = one_for_each_core(std::move(*partitions), lowering.settings.default_parallelism());
  source.pieces = partitions->size();
  for (const BufferedRun& partition : *partitions) source.rows += partition.rows.rows();
  const PlaceColumns place(source, needs, below.partitions);
  source.open = [stage, partitions, place, &runner = lowering.udfs](size_t piece) {
    const BufferedRun& partition = (*partitions)[piece];
    const auto run = std::make_shared<PartitionRun>(*stage, partition.rows, partition.place.partition, runner);
    return place.reader(partition, [run](duck::DataChunk& chunk) { return run->read(chunk); });
  };
  Placement placement = place.placement();
  placement.order.was_asked_for = below.order.was_asked_for;
  placement.file_name = below.file_name;
  return {lowering.query.add(std::move(source)), placement};
}

bool share_a_container(const Expr& a, const Expr& b) {
  return eval_type_of(*a.as<UdfCall>()) == eval_type_of(*b.as<UdfCall>()) &&
         std::ranges::any_of(a.children, [&](const ExprPtr& argument) {
           const bool is_mutable = argument->type.contains(TypeId::Array) || argument->type.contains(TypeId::Map);
           return is_mutable && index_of(b.children, *argument) < b.children.size();
         });
}

// In Spark, a UDF sees what one before it has done to a list or dict that both are given. Kernels have their own.
void keep_shared_arguments(UdfRunner& udfs, const Exprs& calls) {
  for (size_t first = 0; first < calls.size(); ++first) {
    RunningUdf& writer = *udfs.prepare(calls[first]);
    if (writer.is_compiled() && !compiler::may_change_arguments(*std::get<0>(writer.verdict))) continue;
    for (size_t later = first + 1; later < calls.size(); ++later) {
      if (!share_a_container(*calls[first], *calls[later])) continue;
      for (RunningUdf* udf : {&writer, udfs.prepare(calls[later]).get()}) {
        if (udf->is_compiled())
          udf->verdict =
              compiler::NotCompiled{"it shares a list or dict with another UDF, and one of them may change it"};
      }
    }
  }
}

// Calls that can share a stage have the same number: 0 for kernels. An iterator UDF reads its input alone.
size_t stage_number(const RunningUdf& udf, size_t call) {
  if (udf.is_compiled()) return 0;
  const EvalType type = eval_type_of(*udf.call->as<UdfCall>());
  constexpr size_t past_eval_types = 1000;
  return type == EvalType::PandasIterator || type == EvalType::PyArrowIterator ? past_eval_types + call
                                                                               : static_cast<size_t>(type);
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const EvalUdfs& /*udfs*/, const Needs& needs) {
  keep_shared_arguments(lowering.udfs, node.exprs);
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
