#include "optimizer/optimizer.h"

#include <fmt/core.h>

#include <array>

#include "common/error.h"
#include "optimizer/rules.h"
#include "optimizer/sharing.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;
using Rewrite = PlanPtr (*)(const PlanPtr&, const Context&);

// Makes a pass of a rule.
template <Rewrite rule>
PlanPtr everywhere(const PlanPtr& plan, const Context& context) {
  std::vector<PlanPtr> inputs;
  inputs.reserve(plan->inputs.size());
  for (const PlanPtr& input : plan->inputs) inputs.push_back(everywhere<rule>(input, context));
  const PlanPtr node = with_inputs(plan, std::move(inputs));
  const PlanPtr rewritten = rule(node, context);
  return rewritten ? rewritten : node;
}

struct Pass {
  std::string_view name;
  Rewrite run;
};

constexpr std::array passes = {
    Pass{"prune_columns", prune_columns},
    Pass{"fix_query_start", everywhere<fix_query_start>},
    Pass{"push_filters", push_filters},
    Pass{"limit_recursion", everywhere<limit_recursion>},
    Pass{"limit_before_project", everywhere<limit_before_project>},
    Pass{"optimize_subqueries", everywhere<optimize_subqueries>},
    Pass{"extract_udfs", everywhere<extract_udfs>},
    Pass{"derive_scan_filters", everywhere<derive_scan_filters>},
    Pass{"merge_unions", everywhere<merge_unions>},
};

void require_columns(const Node& before, const Node& after, std::string_view pass) {
  const ColumnSet kept = ids_of(after.output);
  for (const ColumnPtr& column : before.output) {
    if (!kept.contains(column->id))
      throw internal_error(fmt::format("{} lost the column {}.", pass, column->field.name));
  }
}

}  // namespace

PlanPtr run_passes(const PlanPtr& plan, const Context& context) {
  PlanPtr result = plan;
  for (const Pass& pass : passes) {
    result = pass.run(result, context);
    require_columns(*plan, *result, pass.name);
  }
  result = trim_unread(prune_columns(select_columns(result, plan->output), context), context);
  return result->output == plan->output ? result : select_columns(result, plan->output);
}

PlanPtr optimize(const PlanPtr& plan, const Context& context) {
  constexpr uint32_t max_operators = 200'000;
  if (plan->size > max_operators) {
    throw analysis_error("FIRESTEEL_LIMIT", fmt::format("A query may have at most {} operators, counting a DataFrame "
                                                        "each time that it is used.",
                                                        max_operators));
  }
  return optimize_sharing(plan, context, [&](const PlanPtr& part) { return run_passes(part, context); });
}

}  // namespace firesteel::optimizer
