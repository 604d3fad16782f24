#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/names.h"
#include "connect/catalog.h"
#include "plan/view_names.h"
#include "runtime/regex/regex.h"

namespace firesteel::connect {
namespace {

Described temporary_view(bool is_global, std::string name) {
  return {{.name = {is_global ? std::string(plan::global_view_database) : "", std::move(name)},
           .kind = plan::StoredTable::Kind::View},
          true};
}

std::vector<std::string> matching(std::vector<std::string> names, const std::optional<std::string>& pattern) {
  std::erase_if(names, [&](const std::string& name) { return !matches_pattern(name, pattern); });
  return names;
}

}  // namespace

Described describe_table(const ast::Name& name, Call& call) {
  if (call.catalog().is_temporary_view(name, call.request())) {
    Described view = temporary_view(name.size() > 1, name.back());
    view.table.fields = call.scope().schema_of(ast::relation(ast::NamedTable{name}));
    return view;
  }
  std::optional<plan::StoredTable> table =
      call.catalog().table(plan::table_named(name, call.settings()), call.request());
  if (!table) throw plan::table_not_found(name);
  return {*std::move(table)};
}

bool table_exists(const ast::Name& name, Call& call) {
  return call.catalog().is_temporary_view(name, call.request()) ||
         call.catalog().table(plan::table_named(name, call.settings()), call.request());
}

std::vector<Described> list_tables(const ast::Name& database, const std::optional<std::string>& pattern,
                                   bool only_views, Call& call) {
  const std::string name = plan::database_named(database, call.settings());
  const bool with_global = name == plan::global_view_database;
  std::vector<Described> found;
  if (!with_global) {
    for (plan::StoredTable& table : call.catalog().tables(name, call.request())) found.push_back({std::move(table)});
  }
  for (const std::string& view : call.catalog().view_names()) {
    const bool is_global = view.starts_with(plan::global_view_prefix);
    if (with_global || !is_global)
      found.push_back(temporary_view(is_global, view.substr(is_global ? plan::global_view_prefix.size() : 0)));
  }
  std::erase_if(found, [&](const Described& each) {
    return (only_views && !each.table.is_view()) || !matches_pattern(each.table.name.table, pattern);
  });
  return found;
}

std::vector<std::string> list_databases(const std::optional<std::string>& pattern, Call& call) {
  return matching(call.catalog().database_names(call.request()), pattern);
}

std::vector<std::string> list_functions(sql::ShowNames::Of of, const std::optional<std::string>& pattern, Call& call) {
  std::vector<std::string> names;
  if (of != sql::ShowNames::Of::UserFunctions) names = call.catalog().function_names(true);
  if (of != sql::ShowNames::Of::SystemFunctions)
    std::ranges::copy(call.catalog().function_names(false), std::back_inserter(names));
  return matching(std::move(names), pattern);
}

plan::StoredDatabase require_database(const ast::Name& name, Call& call) {
  const std::string folded = plan::database_named(name, call.settings());
  std::optional<plan::StoredDatabase> database = call.catalog().database(folded, call.request());
  if (!database) throw plan::database_not_found(folded);
  return *std::move(database);
}

void use_database(const ast::Name& name, Call& call) {
  if (plan::database_named(name, call.settings()) == plan::global_view_database) {
    throw analysis_error("", "global_temp is a system preserved database, you cannot use it as current database.");
  }
  require_database(name, call);
  call.session().change_settings([&](plan::Settings& settings) { settings.use_database(name.back()); });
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

std::string redacted(const std::string& key, const std::string& value) {
  static const auto secret =
      std::get<runtime::Regex>(runtime::Regex::compile("(?i)secret|password|token|access[.]?key|account[.]key"));
  const auto is_secret = [](const std::string& text) {
    return secret.search(text).status == runtime::MatchStatus::Found;
  };
  return is_secret(key) || is_secret(value) ? "*********(redacted)" : value;
}

}  // namespace firesteel::connect
