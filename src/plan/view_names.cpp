#include "plan/view_names.h"

#include "common/error.h"
#include "common/names.h"

namespace firesteel::plan {

std::optional<std::string> view_name(const ast::Name& name) {
  if (name.size() == 2 && ascii_lower(name[0]) == global_view_database) {
    return std::string(global_view_prefix) + name[1];
  }
  if (name.size() != 1) return std::nullopt;
  if (ascii_lower(name[0]).starts_with(global_view_prefix)) throw unsupported("a view named " + quoted_name(name[0]));
  return name[0];
}

}  // namespace firesteel::plan
