#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/names.h"
#include "connect/catalog.h"
#include "plan/view_names.h"
#include "runtime/json/reader.h"
#include "runtime/regex/regex.h"

namespace firesteel::connect {

std::vector<ViewName> list_views(const ast::Name& database, const std::optional<std::string>& pattern, Call& call) {
  const bool with_global = database.size() == 1 && ascii_lower(database[0]) == plan::global_view_database;
  if (!with_global) require_no_metastore(call.settings());
  if (!with_global && !database.empty()) require_database(database, call.settings());
  std::vector<ViewName> views;
  for (const std::string& name : call.view_names()) {
    const bool global = name.starts_with(plan::global_view_prefix);
    ViewName view{global, name.substr(global ? plan::global_view_prefix.size() : 0)};
    if ((with_global || !global) && matches_pattern(view.name, pattern)) views.push_back(std::move(view));
  }
  std::ranges::sort(views, {}, [](const ViewName& view) { return std::pair(!view.global, view.name); });
  return views;
}

// Whatever else is in an alternative counts as a regular expression, and one that is malformed matches nothing.
bool matches_pattern(std::string_view name, const std::optional<std::string>& pattern) {
  if (!pattern) return true;
  const size_t first = std::min(pattern->find_first_not_of(' '), pattern->size());
  const std::string trimmed = pattern->substr(first, pattern->find_last_not_of(' ') + 1 - first);
  std::string alternative;
  for (const char c : trimmed + '|') {
    if (c != '|') {
      alternative += c == '*' ? ".*" : std::string(1, c);
      continue;
    }
    const auto compiled = runtime::Regex::compile(fmt::format("(?i)^(?:{})\\z", std::exchange(alternative, {})));
    const auto* regex = std::get_if<runtime::Regex>(&compiled);
    if (regex != nullptr && regex->search(name).status == runtime::MatchStatus::Found) return true;
  }
  return false;
}

bool database_exists(const ast::Name& name, const plan::Settings& settings) {
  const bool in_catalog = name.size() == 1 || (name.size() == 2 && ascii_lower(name[0]) == catalog_name);
  if (in_catalog && ascii_lower(name.back()) == database_name) return true;
  require_no_metastore(settings);
  return false;
}

void require_database(const ast::Name& name, const plan::Settings& settings) {
  if (database_exists(name, settings)) return;
  throw analysis_error("SCHEMA_NOT_FOUND",
                       fmt::format("The schema `{}`.{} cannot be found. Verify the spelling and correctness of the "
                                   "schema and catalog.",
                                   catalog_name, quoted_name(name.back())));
}

void require_no_metastore(const plan::Settings& settings) {
  if (settings.get("spark.sql.catalogImplementation") == "hive") throw unsupported("the Hive metastore");
}

Value comment_of(const Field& field) {
  using runtime::JsonToken;
  Arena arena;
  runtime::JsonReader json(field.metadata);
  if (json.next() != JsonToken::BeginObject) return {};
  while (json.next() == JsonToken::Key) {
    const bool is_comment = json.text(arena) == "comment";
    const JsonToken value = json.next();
    if (is_comment && value == JsonToken::String) return text_value(json.text(arena));
    json.skip_value(value);
  }
  return {};
}

}  // namespace firesteel::connect
