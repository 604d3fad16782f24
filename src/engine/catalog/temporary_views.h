#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "plan/node.h"
#include "plan/stored_table.h"

namespace firesteel::engine {

struct TemporaryView {
  plan::PlanPtr plan;
  // Of a view in SQL. Its plan holds for as long as the catalog is at that version.
  ast::RelationPtr query;
  std::shared_ptr<const plan::StoredTable> definition;
  uint64_t version = 0;
};

// By their names, as plan/view_names.h writes them. Threads may share it.
class TemporaryViews {
 public:
  // Gives the one whose place it took.
  std::optional<TemporaryView> add(const std::string& name, TemporaryView view, bool replace,
                                   const plan::Settings& settings);
  // Unless another has taken its place.
  void update(const std::string& name, TemporaryView view, const plan::Settings& settings);
  std::optional<TemporaryView> find(const std::string& name, const plan::Settings& settings) const;
  std::optional<TemporaryView> remove(const std::string& name, const plan::Settings& settings);
  std::vector<std::string> names() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, TemporaryView> views_;
};

}  // namespace firesteel::engine
