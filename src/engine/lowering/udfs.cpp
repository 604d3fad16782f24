// A compiled UDF is a function inside a statement. The others end it: their rows are buffered by partition, and come
// into the next statement through the workers.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compiler/fusion.h"
#include "engine/insight/recording.h"
#include "engine/lowering/expression_sql.h"
#include "engine/lowering/stage_builder.h"
#include "engine/udf/kernel_call.h"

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

std::vector<compiler::Fusion> fusions_among(UdfRunner& udfs, const Exprs& calls) {
  if (calls.size() < 2) return {};
  Exprs columns;
  std::vector<compiler::Neighbour> neighbours;
  for (const ExprPtr& call : calls) {
    neighbours.push_back({std::get<0>(udfs.prepare(call)->verdict)});
    for (const ExprPtr& argument : call->children) {
      const size_t column = argument->has(Nondeterministic) ? columns.size() : index_of(columns, *argument);
      if (column == columns.size()) columns.push_back(argument);
      neighbours.back().columns.push_back(column);
    }
  }
  return compiler::fuse(neighbours);
}

Fragment lower_kernels(Lowering& lowering, const Node& node, const Needs& needs) {
  Input input(lowering, node.input(), node.exprs, needs);
  SelectList calls;
  const auto call_of = [&](size_t i, Texts& arguments) {
    for (const ExprPtr& argument : node.exprs[i]->children) arguments.push_back(input.sql.write(*argument));
    return kernel_call(lowering.udfs.prepare(node.exprs[i]), lowering.udfs);
  };
  SelectList fields;
  ColumnSet fused;
  for (const compiler::Fusion& fusion : fusions_among(lowering.udfs, node.exprs)) {
    Texts arguments;
    std::vector<ScalarCall> members;
    Exprs udfs;
    for (const size_t i : fusion.members) {
      members.push_back(call_of(i, arguments));
      udfs.push_back(node.exprs[i]);
    }
    const std::string callback = lowering.query.add(
        recorded::kernel(fused_call(fusion.program, members, lowering.udfs), fusion.program, udfs), Purity::Volatile);
    const std::string results = column_name(calls.add(with_arguments(callback, arguments)));
    for (size_t field = 0; field < members.size(); ++field) {
      const ColumnId id = *fused.insert(node.defined[fusion.members[field]]->id).first;
      fields.define(id, fmt::format("struct_extract_at({}, {})", results, field + 1));
    }
  }
  for (size_t i = 0; i < node.exprs.size(); ++i) {
    if (fused.contains(node.defined[i]->id)) continue;
    Texts arguments;
    const RunningUdf& udf = *lowering.udfs.prepare(node.exprs[i]);
    const std::string callback = lowering.query.add(
        recorded::kernel(call_of(i, arguments), std::get<0>(udf.verdict), {udf.call}), purity_of(udf));
    calls.define(node.defined[i]->id, with_arguments(callback, arguments));
  }
  for (const ColumnPtr& column : node.output) {
    if (!fused.contains(column->id)) calls.pass(column->id);
  }
  const std::string rows = calls.pass(input.placement).from(input.from);
  return {fused.empty() ? rows : fields.pass(node.output).pass(input.placement).from(rows), input.placement};
}

Fragment lower_python_stage(Lowering& lowering, const Node& node, const Needs& needs) {
  StageBuilder stage(lowering, node.input(), node.exprs, needs);
  for (const ExprPtr& call : node.exprs)
    stage.invoke(functions_of(*call->as<UdfCall>()), call->children, call->as<UdfCall>()->keywords);
  return stage.finish_paired(node);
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
