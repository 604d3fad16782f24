#pragma once

#include <string>

#include "optimizer/optimizer.h"

namespace firesteel::optimizer {

// A call of one of Spark's functions.
plan::ExprPtr function(std::string name, const plan::Exprs& operands, const Context& context);
plan::ExprPtr all_of(std::span<const plan::ExprPtr> conditions, const Context& context);
plan::ExprPtr any_of(std::span<const plan::ExprPtr> conditions, const Context& context);

// Whether it makes no difference on which other rows the expression is computed, or how often.
bool is_harmless(const plan::ExprPtr& expr);

}  // namespace firesteel::optimizer
