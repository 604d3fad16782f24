#include "plan/stored_table.h"

#include <fmt/format.h>

#include "common/names.h"
#include "plan/view_names.h"

namespace firesteel::plan {
namespace {

std::string folded(const std::string& name, const Settings& settings) {
  return settings.case_sensitive() ? name : ascii_lower(name);
}

// Without the name of the catalog, where it has one part too many.
std::span<const std::string> in_catalog(const ast::Name& name, size_t parts, const Settings& settings) {
  if (name.size() <= parts) return name;
  if (name.size() == parts + 1 && ascii_lower(name[0]) == catalog_name) return std::span(name).last(parts);
  if (settings.get("spark.sql.catalog." + name[0])) throw unsupported("the catalog " + quoted_name(name[0]));
  throw analysis_error(
      "REQUIRES_SINGLE_PART_NAMESPACE",
      fmt::format("{} requires a single-part namespace, but got identifier {}.", catalog_name, ast::quoted(name)));
}

}  // namespace

std::string TableName::plain() const { return fmt::format("{}", fmt::join(parts(), ".")); }

std::string TableName::quoted() const { return ast::quoted(parts()); }

std::string_view StoredTable::kind_name() const {
  if (is_view()) return "VIEW";
  return kind == Kind::Managed ? "MANAGED" : "EXTERNAL";
}

std::string database_named(const ast::Name& name, const Settings& settings) {
  return folded(name.empty() ? settings.database() : in_catalog(name, 1, settings).front(), settings);
}

TableName table_named(const ast::Name& name, const Settings& settings) {
  const std::span<const std::string> parts = in_catalog(name, 2, settings);
  return {folded(parts.size() == 2 ? parts[0] : settings.database(), settings), folded(parts.back(), settings)};
}

Error database_not_found(std::string_view name) {
  return analysis_error("SCHEMA_NOT_FOUND",
                        fmt::format("The schema `{}`.{} cannot be found. Verify the spelling and correctness of the "
                                    "schema and catalog.",
                                    catalog_name, quoted_name(name)));
}

Error table_not_found(const ast::Name& name) {
  return analysis_error("TABLE_OR_VIEW_NOT_FOUND",
                        fmt::format("The table or view {} cannot be found. Verify the spelling and correctness of the "
                                    "schema and catalog.",
                                    ast::quoted(name)));
}

}  // namespace firesteel::plan
