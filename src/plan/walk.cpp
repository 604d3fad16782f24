#include "plan/walk.h"

namespace firesteel::plan {
namespace {

class Rewriter {
 public:
  Rewriter(const Replace& replace, const Finish& finish) : replace_(replace), finish_(finish) {}

  PlanPtr in(const PlanPtr& plan) {
    if (const auto known = done_.find(plan.get()); known != done_.end()) return known->second;
    PlanPtr result = replace_(plan);
    if (!result) result = finish_ ? finish_(*plan, below(plan)) : below(plan);
    return done_[plan.get()] = result;
  }

 private:
  PlanPtr below(const PlanPtr& plan) {
    std::vector<PlanPtr> inputs = plan->inputs;
    for (PlanPtr& input : inputs) input = in(input);
    if (!any_has(plan->exprs, HasSubquery)) return with_inputs(plan, std::move(inputs));
    Node node = *plan;
    node.inputs = std::move(inputs);
    for (ExprPtr& expr : node.exprs) expr = in(expr);
    return make_node(std::move(node));
  }

  ExprPtr in(const ExprPtr& expr) {
    if (!expr->has(HasSubquery)) return expr;
    Expr::Kind kind = expr->kind;
    if (auto* subquery = std::get_if<Subquery>(&kind)) subquery->query = in(subquery->query);
    Exprs children = expr->children;
    for (ExprPtr& child : children) child = in(child);
    return make_expr(std::move(kind), std::move(children), expr->type, expr->nullable);
  }

  const Replace& replace_;
  const Finish& finish_;
  std::unordered_map<const Node*, PlanPtr> done_;
};

}  // namespace

PlanPtr rewrite_plan(const PlanPtr& plan, const Replace& replace, const Finish& finish) {
  return Rewriter(replace, finish).in(plan);
}

void for_each_file_set(const PlanPtr& plan, const std::function<void(const std::shared_ptr<const FileSet>&)>& visit) {
  rewrite_plan(plan, [&](const PlanPtr& node) -> PlanPtr {
    if (const auto* scan = node->as<FileScan>()) visit(scan->files);
    return nullptr;
  });
}

}  // namespace firesteel::plan
