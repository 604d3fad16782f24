#pragma once

// Operators in the words of Spark's plans.

#include <functional>

#include "engine/insight/scan_text.h"
#include "plan/udf_site.h"

namespace firesteel::engine {

struct OperatorText {
  std::string name;
  std::string arguments;
  Properties properties;

  // All of it but the name.
  std::string details() const;
};

using UdfTier = std::function<plan::UdfReport(const plan::ExprPtr& call)>;

// Without `tier`, it has the name that it would have in a logical plan.
OperatorText describe(const Outline& outline, size_t index, ExpressionText& text, const UdfTier& tier = nullptr);

}  // namespace firesteel::engine
