// The methods of spark.catalog. The client reads the columns of each answer by position.

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "connect/catalog.h"
#include "connect/types.h"
#include "plan/field_metadata.h"
#include "plan/view_names.h"

namespace firesteel::connect {
namespace {

using enum TypeId;

Rows boolean(bool value) { return Rows::one(Boolean, {value}); }

Rows of_types(const std::vector<DataType>& types) {
  Rows rows;
  for (const DataType& type : types) rows.fields.push_back({fmt::format("_{}", rows.fields.size() + 1), type});
  return rows;
}

Rows done(const ast::CatalogCommand& command, Call& call) {
  call.run(command);
  return boolean(true);
}

ast::Name name_in(Message request, std::string_view field) { return sql::parse_identifier(request.text(field)); }

ast::Name table_in(Message request) { return name_in(request, "table_name"); }

// For the methods that may be given the database apart.
ast::Name qualified_name(Message request, std::string_view field) {
  if (request.has("db_name")) return {request.text("db_name"), request.text(field)};
  return name_in(request, field);
}

ast::Name database_in(Message request) { return request.has("db_name") ? name_in(request, "db_name") : ast::Name(); }

// Catalogs and databases

Rows list_catalogs(Message request, Call& /*call*/) {
  Rows rows = of_types({String, String});
  if (matches_pattern(plan::catalog_name, request.optional_text("pattern")))
    rows.values = {{text_value(plan::catalog_name), {}}};
  return rows;
}

Rows set_current_catalog(Message request, Call& /*call*/) {
  const std::string& name = request.text("catalog_name");
  if (name != plan::catalog_name) throw unsupported("the catalog " + quoted_name(name));
  return boolean(true);
}

Rows databases(const std::vector<std::string>& names, Call& call) {
  Rows rows = of_types({String, String, String, String});
  for (const std::string& name : names) {
    const plan::StoredDatabase database = require_database({name}, call);
    rows.values.push_back({{name}, text_value(plan::catalog_name), {database.comment}, {database.location}});
  }
  return rows;
}

Rows all_databases(Message request, Call& call) {
  return databases(list_databases(request.optional_text("pattern"), call), call);
}

Rows get_database(Message request, Call& call) {
  const ast::Name name = name_in(request, "db_name");
  require_database(name, call);
  return databases({name.back()}, call);
}

Rows set_current_database(Message request, Call& call) {
  use_database(name_in(request, "db_name"), call);
  return boolean(true);
}

Rows has_database(Message request, Call& call) {
  const ast::Name name = name_in(request, "db_name");
  if (name.size() > 1 && ascii_lower(name[0]) != plan::catalog_name &&
      !call.settings().get("spark.sql.catalog." + name[0]))
    return boolean(false);
  return boolean(call.catalog().database(plan::database_named(name, call.settings()), call.request()).has_value());
}

Rows create_database(Message request, Call& call) {
  ast::CreateDatabase create{.name = name_in(request, "db_name"),
                             .if_not_exists = request.flag("if_not_exists"),
                             .properties = read_properties(request, "properties")};
  if (auto comment = create.properties.extract("comment")) create.comment = std::move(comment.mapped());
  if (auto location = create.properties.extract("location")) create.location = std::move(location.mapped());
  return done(create, call);
}

Rows drop_database(Message request, Call& call) {
  return done(ast::DropDatabase{name_in(request, "db_name"), request.flag("if_exists"), request.flag("cascade")}, call);
}

// Tables and views

Rows tables(const std::vector<Described>& found) {
  Rows rows = of_types({String, String, DataType::array(String), String, String, Boolean});
  for (const auto& [table, is_temporary] : found) {
    const Value::List database(table.name.database.empty() ? 0 : 1, Value{table.name.database});
    rows.values.push_back({{table.name.table},
                           is_temporary ? Value{} : text_value(plan::catalog_name),
                           {database},
                           text_or_null(table.comment),
                           text_value(is_temporary ? "TEMPORARY" : table.kind_name()),
                           {is_temporary}});
  }
  return rows;
}

template <bool only_views>
Rows all_tables(Message request, Call& call) {
  return tables(list_tables(database_in(request), request.optional_text("pattern"), only_views, call));
}

Rows get_table(Message request, Call& call) {
  const ast::Name name = qualified_name(request, "table_name");
  Described found = describe_table(name, call);
  found.table.name.table = name.back();
  return tables({found});
}

Rows has_table(Message request, Call& call) {
  return boolean(table_exists(qualified_name(request, "table_name"), call));
}

Rows list_columns(Message request, Call& call) {
  const plan::StoredTable table = describe_table(qualified_name(request, "table_name"), call).table;
  Rows rows = of_types({String, String, String, Boolean, Boolean, Boolean, Boolean});
  for (const Field& field : table.fields) {
    const auto is_among = [&](const std::vector<std::string>& names) {
      return Value{std::ranges::count(names, field.name) > 0};
    };
    rows.values.push_back({{field.name},
                           text_or_null(plan::metadata_text(field, plan::comment_key)),
                           {field.type.simple_string()},
                           {field.nullable},
                           {rows.values.size() >= table.data_fields().size()},
                           is_among(table.buckets.columns),
                           is_among(table.cluster_by)});
  }
  return rows;
}

Rows create_table(Message request, Call& call) {
  ast::CreateTable create{table_in(request)};
  create.table = {.comment = request.optional_text("description"),
                  .format = request.text("source"),
                  .options = read_properties(request, "options"),
                  .location = request.text("path")};
  if (request.has("schema")) {
    const DataType schema = read_type(request.child("schema"));
    create.table.fields.assign(schema.fields().begin(), schema.fields().end());
  }
  return done(create, call);
}

Rows get_create_table_string(Message request, Call& call) {
  if (request.flag("as_serde")) throw unsupported("SHOW CREATE TABLE AS SERDE");
  return run(sql::ShowCreateTable{table_in(request)}, call);
}

Rows drop_temporary_view(const ast::Name& name, Call& call) {
  const bool exists = call.catalog().is_temporary_view(name, call.request());
  if (exists) call.run(ast::Command(ast::DropView{plan::view_name(name).value()}));
  return boolean(exists);
}

Rows drop_local_view(Message request, Call& call) { return drop_temporary_view({request.text("view_name")}, call); }

Rows drop_global_view(Message request, Call& call) {
  return drop_temporary_view({std::string(plan::global_view_database), request.text("view_name")}, call);
}

Rows drop_view(Message request, Call& call) {
  return done(ast::DropTable{name_in(request, "view_name"), request.flag("if_exists"), true}, call);
}

Rows drop_table(Message request, Call& call) {
  request.skip("purge");  // There is no trash to pass by.
  return done(ast::DropTable{table_in(request), request.flag("if_exists")}, call);
}

Rows analyze_table(Message request, Call& call) {
  return done(ast::AnalyzeTable{.name = table_in(request), .counts_rows = !request.flag("no_scan")}, call);
}

Rows cache_table(Message request, Call& call) {
  return done(ast::CacheTable{.name = table_in(request), .level = read_storage_level(request)}, call);
}

Rows is_cached(Message request, Call& call) {
  return boolean(
      call.catalog().storage_level(call.analyze(ast::relation(ast::NamedTable{table_in(request)}))).keeps_rows());
}

// Functions

Rows functions(const std::vector<std::string>& names) {
  Rows rows = of_types({String, String, DataType::array(String), String, String, Boolean});
  for (const std::string& name : names) rows.values.push_back({{name}, {}, {}, text_value("N/A."), {}, {true}});
  return rows;
}

Rows all_functions(Message request, Call& call) {
  if (request.has("db_name")) require_database(database_in(request), call);
  return functions(list_functions(sql::ShowNames::Of::Functions, request.optional_text("pattern"), call));
}

// One of Spark's functions exists even if we have not built it.
bool function_exists(const ast::Name& name, Call& call) {
  if (name.size() > 1) return false;
  if (std::ranges::count(call.catalog().function_names(false), ascii_lower(name[0])) > 0) return true;
  try {
    call.analyze(ast::relation(ast::Select{{ast::call(name[0])}}, {ast::relation(ast::OneRow{})}));
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Interrupted) throw;
    return error.condition() != "UNRESOLVED_ROUTINE";
  }
  return true;
}

Rows has_function(Message request, Call& call) {
  return boolean(function_exists(qualified_name(request, "function_name"), call));
}

Rows get_function(Message request, Call& call) {
  const ast::Name name = qualified_name(request, "function_name");
  if (function_exists(name, call)) return functions(name);
  throw analysis_error("UNRESOLVED_ROUTINE", fmt::format("Cannot resolve routine {}.", ast::quoted(name)));
}

struct Method {
  std::string_view name;
  Rows (*answer)(Message request, Call& call);
};

template <class Command>
Rows on_table(Message request, Call& call) {
  return done(Command{table_in(request)}, call);
}

template <class Question>
Rows about_table(Message request, Call& call) {
  return run(Question{table_in(request)}, call);
}

constexpr Method methods[] = {
    {"analyze_table", analyze_table},
    {"cache_table", cache_table},
    {"clear_cache", [](Message, Call& call) { return done(ast::ClearCache{}, call); }},
    {"create_database", create_database},
    {"create_table", create_table},
    {"current_catalog", [](Message, Call&) { return Rows::one(String, text_value(plan::catalog_name)); }},
    {"current_database", [](Message, Call& call) { return Rows::one(String, {call.settings().database()}); }},
    {"database_exists", has_database},
    {"drop_database", drop_database},
    {"drop_global_temp_view", drop_global_view},
    {"drop_table", drop_table},
    {"drop_temp_view", drop_local_view},
    {"drop_view", drop_view},
    {"function_exists", has_function},
    {"get_create_table_string", get_create_table_string},
    {"get_database", get_database},
    {"get_function", get_function},
    {"get_table", get_table},
    {"get_table_properties", about_table<sql::ShowProperties>},
    {"is_cached", is_cached},
    {"list_catalogs", list_catalogs},
    {"list_columns", list_columns},
    {"list_databases", all_databases},
    {"list_functions", all_functions},
    {"list_partitions", about_table<sql::ShowPartitions>},
    {"list_tables", all_tables<false>},
    {"list_views", all_tables<true>},
    {"recover_partitions",
     [](Message request, Call& call) {
       return done(ast::AlterTable{table_in(request), ast::RecoverPartitions{}}, call);
     }},
    {"refresh_by_path", [](Message request, Call& call) { return done(ast::RefreshPath{request.text("path")}, call); }},
    {"refresh_table", on_table<ast::RefreshTable>},
    {"set_current_catalog", set_current_catalog},
    {"set_current_database", set_current_database},
    {"table_exists", has_table},
    {"truncate_table", on_table<ast::Truncate>},
    {"uncache_table", on_table<ast::UncacheTable>},
};

}  // namespace

Rows answer_catalog(Message catalog, Call& call) {
  const std::string_view kind = catalog.which("cat_type");
  const Method* method = std::ranges::find(methods, kind, &Method::name);
  if (method == std::end(methods)) throw catalog.refusal(kind);
  Rows rows = method->answer(catalog.child(kind), call);
  call.refuse_unread();
  return rows;
}

}  // namespace firesteel::connect
