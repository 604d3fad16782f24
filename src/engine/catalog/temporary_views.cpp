#include "engine/catalog/temporary_views.h"

#include <fmt/core.h>

#include "analyzer/names.h"
#include "common/names.h"

namespace firesteel::engine {
namespace {

std::string key_of(const std::string& name, const plan::Settings& settings) {
  return analyzer::Names(settings.case_sensitive()).key(name);
}

}  // namespace

std::optional<TemporaryView> TemporaryViews::add(const std::string& name, TemporaryView view, bool replace,
                                                 const plan::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  const auto [place, is_new] = views_.try_emplace(key_of(name, settings));
  if (!is_new && !replace) {
    throw analysis_error(
        "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
        fmt::format("Cannot create the temporary view {} because it already exists.", quoted_name(name)));
  }
  std::swap(place->second, view);
  return is_new ? std::nullopt : std::optional(std::move(view));
}

void TemporaryViews::update(const std::string& name, TemporaryView view, const plan::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  const auto found = views_.find(key_of(name, settings));
  if (found != views_.end() && found->second.definition == view.definition) std::swap(found->second, view);
}

std::optional<TemporaryView> TemporaryViews::find(const std::string& name, const plan::Settings& settings) const {
  const std::scoped_lock lock(mutex_);
  const auto found = views_.find(key_of(name, settings));
  return found == views_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<TemporaryView> TemporaryViews::remove(const std::string& name, const plan::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  const auto removed = views_.extract(key_of(name, settings));
  return removed.empty() ? std::nullopt : std::optional(std::move(removed.mapped()));
}

std::vector<std::string> TemporaryViews::names() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(views_.size());
  for (const auto& [name, view] : views_) names.push_back(name);
  return names;
}

}  // namespace firesteel::engine
