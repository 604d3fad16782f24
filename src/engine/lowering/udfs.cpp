// A compiled UDF is a function inside a statement. The others end it: their rows are buffered by partition, and come
// into the next statement through the workers.

#include <algorithm>
#include <map>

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
