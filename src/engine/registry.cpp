#include "engine/registry.h"

#include "common/names.h"

namespace firesteel::engine {
namespace {

template <class Map>
Map::mapped_type find_or_null(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type() : found->second;
}

}  // namespace

void Registry::add_function(const plan::PythonFunctionPtr& function) {
  const std::scoped_lock lock(mutex_);
  functions_[ascii_lower(function->name)] = function;
}

plan::PythonFunctionPtr Registry::function(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return find_or_null(functions_, ascii_lower(name));
}

bool Registry::drop_function(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return functions_.erase(ascii_lower(name)) > 0;
}

std::vector<std::string> Registry::function_names() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(functions_.size());
  for (const auto& [name, function] : functions_) names.push_back(name);
  return names;
}

void Registry::add_frame(const plan::PlanPtr& plan) {
  if (plan->plan_ids.empty()) return;
  const std::scoped_lock lock(mutex_);
  frames_[plan->plan_ids.back()] = plan;
  if (frames_.size() <= 2 * frames_after_sweep_) return;
  std::erase_if(frames_, [](const auto& frame) { return frame.second.expired(); });
  frames_after_sweep_ = frames_.size();
}

plan::PlanPtr Registry::frame(int64_t plan_id) const {
  const std::scoped_lock lock(mutex_);
  return find_or_null(frames_, plan_id).lock();
}

}  // namespace firesteel::engine
