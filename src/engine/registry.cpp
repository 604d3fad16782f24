#include "engine/registry.h"

#include <fmt/core.h>

#include "analyzer/names.h"
#include "common/names.h"

namespace firesteel::engine {
namespace {

std::string view_key(const std::string& name, const plan::Settings& settings) {
  return analyzer::Names(settings.case_sensitive()).key(name);
}

template <class Map>
Map::mapped_type find_or_null(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type() : found->second;
}

}  // namespace

void Registry::add_view(const std::string& name, plan::PlanPtr plan, bool replace, const plan::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  plan::PlanPtr& view = views_[view_key(name, settings)];
  if (view && !replace) {
    throw analysis_error(
        "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
        fmt::format("Cannot create the temporary view {} because it already exists.", quoted_name(name)));
  }
  view = std::move(plan);
}

void Registry::drop_view(const std::string& name, bool if_exists, const plan::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  if (views_.erase(view_key(name, settings)) > 0 || if_exists) return;
  throw analysis_error("TABLE_OR_VIEW_NOT_FOUND",
                       fmt::format("The table or view {} cannot be found.", quoted_name(name)));
}

plan::PlanPtr Registry::view(const std::string& name, const plan::Settings& settings) const {
  const std::scoped_lock lock(mutex_);
  return find_or_null(views_, view_key(name, settings));
}

std::vector<std::string> Registry::view_names() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(views_.size());
  for (const auto& [name, plan] : views_) names.push_back(name);
  return names;
}

void Registry::add_function(const plan::PythonFunctionPtr& function) {
  const std::scoped_lock lock(mutex_);
  functions_[ascii_lower(function->name)] = function;
}

plan::PythonFunctionPtr Registry::function(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return find_or_null(functions_, ascii_lower(name));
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
