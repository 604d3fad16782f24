#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "plan/python_function.h"

namespace firesteel::plan {

struct UdfCall;

// The functions of a chain all have the same.
EvalType eval_type_of(const UdfCall& call);

struct UdfReport {
  std::string name;
  bool native = false;
  std::string reason;  // why it runs in Python
  uint64_t fallback_rows = 0;
};

// One use of a UDF. Every plan derived from the DataFrame shares it, so it can tell of the last run of any of them.
class UdfSite {
 public:
  explicit UdfSite(PythonFunctionPtr function) : function_(std::move(function)) {}

  const PythonFunctionPtr& function() const { return function_; }

  std::optional<UdfReport> last_run() const {
    const std::scoped_lock lock(mutex_);
    return last_run_;
  }
  void record_run(UdfReport report) {
    const std::scoped_lock lock(mutex_);
    last_run_ = std::move(report);
  }

 private:
  PythonFunctionPtr function_;
  mutable std::mutex mutex_;
  std::optional<UdfReport> last_run_;
};

}  // namespace firesteel::plan
