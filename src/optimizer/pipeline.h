#pragma once

#include "optimizer/optimizer.h"

namespace firesteel::optimizer {

// A run of deterministic selects and filters, taken apart into definitions and conditions and put together again with
// each condition as early, and each definition as late, as it can be. A definition is copied into its use only where
// it has one, so the work is linear however often each step repeats a column.
class Pipeline {
 public:
  static bool takes(const plan::Node& node);

  // `conditions` apply to the output of `top`.
  Pipeline(const plan::PlanPtr& top, const plan::Exprs& conditions);

  // The operator below the run.
  const plan::PlanPtr& source() const { return source_; }
  // Removes the conditions that can be put to the source.
  plan::Exprs take_source_conditions(const Context& context);
  plan::PlanPtr build(plan::PlanPtr source);

 private:
  struct Definition {
    plan::ColumnPtr column;
    plan::ExprPtr value;
    size_t uses = 0;
    bool needs_udf = false;
    bool pending = true;  // neither inlined nor built yet
  };

  void add(const plan::Node& node);
  plan::ExprPtr simplify(const plan::ExprPtr& expr) const;
  void count_uses();
  void inline_single_uses();
  Definition* find(const plan::ExprPtr& column);
  bool needs_udf(const plan::ExprPtr& expr);
  plan::ExprPtr over_source(const plan::ExprPtr& condition);
  plan::PlanPtr define_inputs_of(const plan::Exprs& exprs, plan::PlanPtr plan);

  plan::PlanPtr source_;
  plan::Columns output_;
  std::vector<Definition> definitions_;  // each after those that it uses
  std::unordered_map<plan::ColumnId, size_t> positions_;
  plan::Substitutions aliases_;  // definitions that are just a column or a literal
  plan::Substitutions udfs_;     // and those that are just a UDF
  plan::Exprs conditions_;
};

// IS NOT NULL for each column whose null would fail the condition. Spark infers these, and they guard UDFs.
plan::Exprs implied_not_nulls(const plan::ExprPtr& condition, const Context& context);

// Removes the expressions that are `wanted`, keeping the order of both halves.
plan::Exprs take_if(plan::Exprs& exprs, const std::function<bool(const plan::ExprPtr&)>& wanted);
void append(plan::Exprs& exprs, const plan::Exprs& more);

// Spark tests built-in conditions before it runs any UDF, and then runs the UDFs of all the others.
plan::PlanPtr filter(const plan::PlanPtr& input, plan::Exprs conditions);

}  // namespace firesteel::optimizer
