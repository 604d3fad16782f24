// SET, RESET, USE, SHOW and DESCRIBE.

#include "connect/catalog.h"
#include "plan/view_names.h"

namespace firesteel::connect {
namespace {

Field text_field(std::string name) { return {std::move(name), TypeId::String, false}; }

Rows setting_rows(std::vector<Value::List> values) {
  return {{text_field("key"), text_field("value")}, std::move(values)};
}

Rows run(const sql::SetSetting& set, Call& call) {
  constexpr std::string_view variable = "hivevar:";
  const std::string key = set.key.substr(set.key.starts_with(variable) ? variable.size() : 0);
  call.session().change_settings([&](plan::Settings& settings) { settings.set(key, set.value); });
  return setting_rows({{{set.key}, {set.value}}});
}

Rows run(const sql::ShowSettings& show, Call& call) {
  if (show.key) return setting_rows({{{*show.key}, {call.settings().get(*show.key).value_or("<undefined>")}}});
  Rows rows = setting_rows({});
  for (const auto& [key, value] : call.settings().explicit_values()) rows.values.push_back({{key}, {value}});
  return rows;
}

// Back to what the session started with, and not to Spark's defaults.
Rows run(const sql::ResetSettings& reset, Call& call) {
  const plan::Settings& initial = call.session().initial_settings();
  call.session().change_settings([&](plan::Settings& settings) {
    if (!reset.key) {
      settings = initial;
    } else if (initial.explicit_values().contains(*reset.key)) {
      settings.set(*reset.key, *initial.get(*reset.key));
    } else {
      settings.unset(*reset.key);
    }
  });
  return {};
}

Rows run(const sql::UseDatabase& use, Call& call) {
  if (use.name != ast::Name{std::string(catalog_name)}) require_database(use.name, call.settings());
  return {};
}

Rows only_name(std::string column, std::string_view name, const std::optional<std::string>& pattern) {
  Rows rows{{text_field(std::move(column))}};
  if (matches_pattern(name, pattern)) rows.values.push_back({text_value(name)});
  return rows;
}

Rows run(const sql::ShowNames& show, Call& call) {
  using enum sql::ShowNames::Of;
  if (show.of == Catalogs) return only_name("catalog", catalog_name, show.pattern);
  if (show.of == Databases) {
    require_no_metastore(call.settings());
    return only_name("namespace", database_name, show.pattern);
  }
  Rows rows{{text_field("namespace"),
             text_field(show.of == Tables ? "tableName" : "viewName"),
             {"isTemporary", TypeId::Boolean, false}}};
  for (const ViewName& view : list_views(show.database, show.pattern, call)) {
    rows.values.push_back({text_value(view.global ? plan::global_view_database : ""), {view.name}, {true}});
  }
  return rows;
}

Rows run(const sql::ShowColumns& show, Call& call) {
  Rows rows{{text_field("col_name"), text_field("data_type"), {"comment", TypeId::String}}};
  for (const Field& field : call.schema(call.analyze(show.input))) {
    rows.values.push_back({{field.name}, {field.type.simple_string()}, comment_of(field)});
  }
  if (!show.with_types) rows.fields.resize(1);
  return rows;
}

}  // namespace

Rows run_session_statement(const sql::SessionStatement& statement, Call& call) {
  call.refuse_unread();
  return std::visit([&](const auto& kind) { return run(kind, call); }, statement);
}

}  // namespace firesteel::connect
