#include "plan/view_names.h"

#include "common/error.h"
#include "common/names.h"

std::string firesteel::ast::quoted(const Name& name) {
  std::string text;
  for (const std::string& part : name) text += (text.empty() ? "" : ".") + quoted_name(part);
  return text;
}

namespace firesteel::plan {

std::optional<std::string> view_name(const ast::Name& name) {
  if (name.size() == 2 && ascii_lower(name[0]) == global_view_database) {
    return std::string(global_view_prefix) + name[1];
  }
  if (name.size() != 1) return std::nullopt;
  if (ascii_lower(name[0]).starts_with(global_view_prefix)) throw unsupported("a view named " + quoted_name(name[0]));
  return name[0];
}

std::string temporary_view_name(const ast::Name& name, bool is_global) {
  if (name.size() != 1) {
    throw analysis_error("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
                         "CREATE TEMPORARY VIEW or the corresponding Dataset APIs only accept single-part view names, "
                         "but got: " +
                             ast::quoted(name) + ".");
  }
  return view_name(is_global ? ast::Name{std::string(global_view_database), name[0]} : name).value();
}

}  // namespace firesteel::plan
