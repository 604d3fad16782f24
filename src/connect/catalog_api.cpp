// The methods of spark.catalog. The client reads the columns of each answer by position.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "common/names.h"
#include "connect/catalog.h"
#include "plan/view_names.h"

namespace firesteel::connect {
namespace {

Rows boolean(bool value) { return Rows::one(TypeId::Boolean, {value}); }

Rows nothing() { return boolean(true); }

Rows of_types(const std::vector<DataType>& types) {
  Rows rows;
  for (const DataType& type : types) rows.fields.push_back({fmt::format("_{}", rows.fields.size() + 1), type});
  return rows;
}

// Whether `analyze` fails with `condition`.
bool fails_with(std::string_view condition, const std::function<void()>& analyze) {
  try {
    analyze();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Interrupted) throw;
    return error.condition() == condition;
  }
  return false;
}

ast::Name read_name(Message request, std::string_view field) {
  if (request.has("db_name")) return {request.text("db_name"), request.text(field)};
  return sql::parse_identifier(request.text(field));
}

std::vector<Field> columns_of(const ast::Name& table, Call& call) {
  return call.schema(call.analyze(ast::relation(ast::NamedTable{table})));
}

bool view_exists(const ast::Name& name, Call& call) {
  return plan::view_name(name) && !fails_with("TABLE_OR_VIEW_NOT_FOUND", [&] { columns_of(name, call); });
}

Rows list_catalogs(Message request, Call& /*call*/) {
  Rows rows = of_types({TypeId::String, TypeId::String});
  if (matches_pattern(catalog_name, request.optional_text("pattern"))) rows.values = {{text_value(catalog_name), {}}};
  return rows;
}

Rows set_current_catalog(Message request, Call& /*call*/) {
  const std::string& name = request.text("catalog_name");
  if (name != catalog_name) throw unsupported("the catalog " + quoted_name(name));
  return nothing();
}

Rows databases(bool with_default, const plan::Settings& settings) {
  std::string folder = settings.get("spark.sql.warehouse.dir").value_or("spark-warehouse");
  if (folder.find(':') == std::string::npos) folder = "file:" + std::filesystem::absolute(folder).string();
  Rows rows = of_types({TypeId::String, TypeId::String, TypeId::String, TypeId::String});
  if (with_default) {
    rows.values = {{text_value(database_name), text_value(catalog_name), text_value("default database"), {folder}}};
  }
  return rows;
}

Rows list_databases(Message request, Call& call) {
  require_no_metastore(call.settings());
  return databases(matches_pattern(database_name, request.optional_text("pattern")), call.settings());
}

Rows set_current_database(Message request, Call& call) {
  require_database(sql::parse_identifier(request.text("db_name")), call.settings());
  return nothing();
}

Rows get_database(Message request, Call& call) {
  set_current_database(request, call);
  return databases(true, call.settings());
}

Rows has_database(Message request, Call& call) {
  return boolean(database_exists(sql::parse_identifier(request.text("db_name")), call.settings()));
}

Rows tables(const std::vector<ViewName>& views) {
  Rows rows = of_types({TypeId::String, TypeId::String, DataType::array(TypeId::String), TypeId::String, TypeId::String,
                        TypeId::Boolean});
  for (const ViewName& view : views) {
    const Value::List database(view.global ? 1 : 0, text_value(plan::global_view_database));
    rows.values.push_back({{view.name}, {}, {database}, {}, text_value("TEMPORARY"), {true}});
  }
  return rows;
}

Rows list_tables(Message request, Call& call) {
  const ast::Name database = request.has("db_name") ? sql::parse_identifier(request.text("db_name")) : ast::Name();
  return tables(list_views(database, request.optional_text("pattern"), call));
}

Rows get_table(Message request, Call& call) {
  const ast::Name name = read_name(request, "table_name");
  columns_of(name, call);
  return tables({{name.size() > 1, name.back()}});
}

Rows has_table(Message request, Call& call) {
  const bool exists = view_exists(read_name(request, "table_name"), call);
  if (!exists) require_no_metastore(call.settings());
  return boolean(exists);
}

Rows list_columns(Message request, Call& call) {
  using enum TypeId;
  Rows rows = of_types({String, String, String, Boolean, Boolean, Boolean, Boolean});
  for (const Field& field : columns_of(read_name(request, "table_name"), call)) {
    rows.values.push_back(
        {{field.name}, comment_of(field), {field.type.simple_string()}, {field.nullable}, {false}, {false}, {false}});
  }
  return rows;
}

// One of Spark's functions exists even if we have not built it.
Rows has_function(Message request, Call& call) {
  const ast::Name name = read_name(request, "function_name");
  const ast::RelationPtr use = ast::relation(ast::Select{{ast::call(name.back())}}, {ast::relation(ast::OneRow{})});
  const bool exists = name.size() == 1 && !fails_with("UNRESOLVED_ROUTINE", [&] { call.analyze(use); });
  if (!exists) require_no_metastore(call.settings());
  return boolean(exists);
}

Rows drop_if_present(const ast::Name& name, Call& call) {
  const bool exists = view_exists(name, call);
  if (exists) call.run(ast::DropView{*plan::view_name(name), true});
  return boolean(exists);
}

Rows drop_local_view(Message request, Call& call) { return drop_if_present({request.text("view_name")}, call); }

Rows drop_global_view(Message request, Call& call) {
  return drop_if_present({std::string(plan::global_view_database), request.text("view_name")}, call);
}

Rows drop(const std::string& text, bool if_exists, Call& call) {
  const std::optional<std::string> name = plan::view_name(sql::parse_identifier(text));
  if (!name) throw unsupported(fmt::format("tables in databases and catalogs ({})", text));
  call.run(ast::DropView{*name, if_exists});
  return nothing();
}

Rows drop_view(Message request, Call& call) { return drop(request.text("view_name"), request.flag("if_exists"), call); }

Rows drop_table(Message request, Call& call) {
  request.skip("purge");  // A view has no files.
  return drop(request.text("table_name"), request.flag("if_exists"), call);
}

struct Method {
  std::string_view name;
  Rows (*answer)(Message request, Call& call);
};

constexpr Method methods[] = {
    {"current_catalog", [](Message, Call&) { return Rows::one(TypeId::String, text_value(catalog_name)); }},
    {"current_database", [](Message, Call&) { return Rows::one(TypeId::String, text_value(database_name)); }},
    {"database_exists", has_database},
    {"drop_global_temp_view", drop_global_view},
    {"drop_table", drop_table},
    {"drop_temp_view", drop_local_view},
    {"drop_view", drop_view},
    {"function_exists", has_function},
    {"get_database", get_database},
    {"get_table", get_table},
    {"list_catalogs", list_catalogs},
    {"list_columns", list_columns},
    {"list_databases", list_databases},
    {"list_tables", list_tables},
    {"list_views", list_tables},
    {"set_current_catalog", set_current_catalog},
    {"set_current_database", set_current_database},
    {"table_exists", has_table},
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
