#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "plan/node.h"

namespace firesteel::engine {

// What a session knows by name or number. Each lookup gives null where it finds nothing. Threads may share it.
class Registry {
 public:
  void add_function(const plan::PythonFunctionPtr& function);
  plan::PythonFunctionPtr function(const std::string& name) const;
  // Tells whether there was one.
  bool drop_function(const std::string& name);
  std::vector<std::string> function_names() const;

  // Does not keep the plan alive.
  void add_frame(const plan::PlanPtr& plan);
  plan::PlanPtr frame(int64_t plan_id) const;

 private:
  mutable std::mutex mutex_;
  std::unordered_map<std::string, plan::PythonFunctionPtr> functions_;
  std::unordered_map<int64_t, std::weak_ptr<const plan::Node>> frames_;
  size_t frames_after_sweep_ = 0;
};

}  // namespace firesteel::engine
