// SET, RESET, USE, EXPLAIN, and the SHOW statements that list names.

#include <algorithm>
#include <utility>

#include "common/names.h"
#include "connect/catalog.h"

namespace firesteel::connect {
namespace {

Rows setting_rows(const plan::Properties& settings) {
  Rows rows{{text_field("key"), text_field("value")}};
  for (const auto& [key, value] : settings) rows.values.push_back({{key}, {redacted(key, value)}});
  return rows;
}

Rows run(const sql::SetSetting& set, Call& call) {
  constexpr std::string_view variable = "hivevar:";
  const std::string key = set.key.substr(set.key.starts_with(variable) ? variable.size() : 0);
  call.session().change_settings([&](plan::Settings& settings) { settings.set(key, set.value); });
  return setting_rows({{set.key, set.value}});
}

Rows run(const sql::ShowSettings& show, Call& call) {
  if (show.key) return setting_rows({{*show.key, call.settings().get(*show.key).value_or("<undefined>")}});
  return setting_rows({call.settings().explicit_values().begin(), call.settings().explicit_values().end()});
}

// Back to what the session started with, and not to Spark's defaults.
Rows run(const sql::ResetSettings& reset, Call& call) {
  const plan::Settings& initial = call.session().initial_settings();
  call.session().change_settings([&](plan::Settings& settings) {
    if (!reset.key) {
      const plan::Settings before = std::exchange(settings, initial);
      settings.use_database(before.database());
      for (const char* key : {"spark.sql.warehouse.dir", "spark.sql.catalogImplementation"})
        settings.set(key, before.get(key).value());
    } else if (initial.explicit_values().contains(*reset.key)) {
      settings.set(*reset.key, *initial.get(*reset.key));
    } else {
      settings.unset(*reset.key);
    }
  });
  return {};
}

Rows run(const sql::UseDatabase& use, Call& call) {
  if (use.name.size() > 1 || ascii_lower(use.name[0]) != plan::catalog_name) use_database(use.name, call);
  return {};
}

Rows run(const sql::ShowCurrentDatabase& /*show*/, Call& call) {
  return {{text_field("catalog"), text_field("namespace")},
          {{text_value(plan::catalog_name), {call.settings().database()}}}};
}

Rows show_tables(const sql::ShowNames& show, Call& call) {
  const bool only_views = show.of == sql::ShowNames::Of::Views;
  Rows rows{{text_field("namespace"),
             text_field(only_views ? "viewName" : "tableName"),
             {"isTemporary", TypeId::Boolean, false}}};
  for (const auto& [table, is_temporary] : list_tables(show.database, show.pattern, only_views, call)) {
    rows.values.push_back({{table.name.database}, {table.name.table}, {is_temporary}});
  }
  return rows;
}

Rows run(const sql::ShowNames& show, Call& call) {
  using enum sql::ShowNames::Of;
  if (show.of == Tables || show.of == Views) return show_tables(show, call);
  if (show.of == Catalogs) {
    return column_of("catalog", std::vector(matches_pattern(plan::catalog_name, show.pattern) ? 1 : 0,
                                            std::string(plan::catalog_name)));
  }
  if (show.of == Databases) {
    if (!show.database.empty() && show.database != ast::Name{std::string(plan::catalog_name)}) {
      throw unsupported("the catalog " + quoted_name(show.database[0]));
    }
    return column_of("namespace", list_databases(show.pattern, call));
  }
  if (!show.database.empty()) require_database(show.database, call);
  std::vector<std::string> names = list_functions(show.of, show.pattern, call);
  std::ranges::sort(names);
  return column_of("function", names);
}

Rows run(const sql::Explain& explain, Call& call) {
  return column_of("plan", {call.explain(call.analyze(explain.query), explain.mode)});
}

Rows dispatch(const auto& statement, Call& call) { return run(statement, call); }

}  // namespace

Rows run_session_statement(const sql::SessionStatement& statement, Call& call) {
  call.refuse_unread();
  return std::visit([&](const auto& kind) { return dispatch(kind, call); }, statement);
}

}  // namespace firesteel::connect
