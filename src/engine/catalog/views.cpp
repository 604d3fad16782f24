// Views in SQL, which are kept as their query, with the columns that it had and the settings under which it was
// written.

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/projection.h"
#include "common/names.h"
#include "engine/catalog/catalog_call.h"
#include "plan/view_names.h"
#include "sql/parser.h"

namespace firesteel::engine {
namespace {

using plan::PlanPtr;
using plan::StoredTable;
using Lifetime = ast::DefineView::Lifetime;

constexpr const char* captured_settings[] = {"spark.sql.ansi.enabled", "spark.sql.caseSensitive",
                                             "spark.sql.mapKeyDedupPolicy", "spark.sql.session.timeZone"};

void check_nesting(const CatalogCall& call, const ast::Name& name) {
  constexpr size_t max_depth = 100;
  const analyzer::Names names(call.settings.case_sensitive());
  const std::string shown = analyzer::quoted(name);
  size_t depth = 0;
  for (const ViewContext* outer = call.view; outer != nullptr; outer = outer->outer) {
    if (names.match(analyzer::quoted(outer->name), shown))
      throw analysis_error("RECURSIVE_VIEW", fmt::format("Recursive view {} detected.", shown));
    if (++depth < max_depth) continue;
    throw analysis_error(
        "VIEW_EXCEED_MAX_NESTED_DEPTH",
        fmt::format("The depth of view {} exceeds the maximum view resolution depth ({}).", shown, max_depth));
  }
}

// The query may have gained columns or changed their types since the view was made.
PlanPtr with_view_columns(analyzer::Analysis& analysis, const PlanPtr& query, const StoredTable& view,
                          const ast::Name& name) {
  plan::Columns unused = query->output;
  std::vector<analyzer::SelectItem> items;
  for (const Field& field : view.fields) {
    const std::string& wanted = view.query.columns[items.size()];
    const auto found = std::ranges::find_if(
        unused, [&](const plan::ColumnPtr& column) { return analysis.names.match(column->field.name, wanted); });
    if (found == unused.end()) {
      throw analysis_error(
          "INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
          fmt::format("The SQL query of view {} has an incompatible schema change and column {} cannot be resolved.",
                      analyzer::quoted(name), wanted));
    }
    analyzer::Operand value = analyzer::operand_of(*found);
    if (value.expr->type.as_nullable() != field.type.as_nullable()) {
      value = functions::explicit_cast(value, field.type.as_nullable(), plan::CastMode::Ansi, analysis.context);
    }
    items.push_back(analyzer::aliased(std::move(value), field.name));
    items.back().metadata = field.metadata;
    unused.erase(found);
  }
  return analyzer::project(query, std::move(items));
}

// A stored view has no `query` but its text.
PlanPtr analyze_again(CatalogCall& outer, const StoredTable& view, const ast::Name& name, ast::RelationPtr query) {
  connect::Request request = outer.request;
  for (const auto& [key, value] : view.query.settings) request.settings.set(key, value);
  request.settings.use_database(view.query.database);
  const ViewContext context{outer.view, name, !query, false};
  CatalogCall call(outer.session, request, &context);
  if (!query) query = sql::parse_query(view.query.text, request.settings);
  return with_view_columns(call.analysis(), call.analysis().relation(query), view, name);
}

StoredTable definition_of(CatalogCall& call, const ast::DefineView& define, const PlanPtr& query,
                          const ast::Name& name) {
  StoredTable view{.kind = StoredTable::Kind::View,
                   .fields = plan::fields_of(query->output),
                   .comment = define.comment,
                   .properties = define.properties,
                   .created = seconds_now()};
  view.query = {define.text, plan::database_named({}, call.settings), analyzer::names_of(view.fields)};
  for (const char* key : captured_settings) view.query.settings[key] = call.settings.text(key);
  if (!define.columns.empty() && define.columns.size() != view.fields.size()) {
    const bool are_few = view.fields.size() < define.columns.size();
    throw analysis_error(
        fmt::format("CREATE_VIEW_COLUMN_ARITY_MISMATCH.{}_DATA_COLUMNS", are_few ? "NOT_ENOUGH" : "TOO_MANY"),
        fmt::format("Cannot create view {}, the reason is {} data columns.", analyzer::quoted(name),
                    are_few ? "not enough" : "too many"));
  }
  for (size_t i = 0; i < define.columns.size(); ++i) {
    view.fields[i].name = define.columns[i].name;
    view.fields[i].metadata = define.columns[i].metadata;
  }
  call.analysis().names.require_distinct(analyzer::names_of(view.fields));
  return view;
}

void define_temporary(CatalogCall& outer, const ast::DefineView& define) {
  const bool is_global = define.lifetime == Lifetime::Global;
  const std::string key =
      define.alters ? plan::view_name(define.name).value() : plan::temporary_view_name(define.name, is_global);
  const ViewContext context{
      nullptr, is_global ? ast::Name{std::string(plan::global_view_database), define.name[0]} : define.name, false,
      true};
  std::atomic<uint64_t>& version = outer.session.shared().version;
  // The views that it reads must be analysed again, to show whether they read it.
  if (outer.session.is_temporary_view(context.name, outer.request)) ++version;
  CatalogCall call(outer.session, outer.request, &context);
  TemporaryView view{.query = define.query, .version = version};
  const PlanPtr query = call.analysis().relation(define.query);
  view.definition = std::make_shared<const StoredTable>(definition_of(call, define, query, context.name));
  view.plan = with_view_columns(call.analysis(), query, *view.definition, context.name);
  call.session.add_view(key, std::move(view), define.mode == plan::SaveMode::Overwrite, call.settings);
}

void define_stored(CatalogCall& outer, const ast::DefineView& define) {
  const plan::TableName name = plan::table_named(define.name, outer.settings);
  const ViewContext context{nullptr, name.parts(), true, true};
  CatalogCall call(outer.session, outer.request, &context);
  // From its text, since that is all that later runs will have.
  StoredTable view =
      definition_of(call, define, call.analysis().relation(sql::parse_query(define.text, call.settings)), context.name);
  view.name = name;
  const auto lock = call.warehouse().lock_table(name);
  call.warehouse().require_database(name.database);
  const std::optional<StoredTable> existing =
      define.alters ? call.require_table_or_view(define.name) : call.warehouse().table(name);
  const bool may_repeat = call.may_create_again(name.plain());
  call.note_creation(name.plain());
  if (existing) {
    if (define.mode == plan::SaveMode::Ignore) return;
    if (!existing->is_view()) throw not_a_view(name, define.alters ? "ALTER VIEW" : "CREATE OR REPLACE VIEW");
    view.created = existing->created;
    if (define.mode == plan::SaveMode::ErrorIfExists && !(may_repeat && view == *existing))
      throw table_already_exists(name);
    if (define.alters) std::tie(view.comment, view.properties) = std::tie(existing->comment, existing->properties);
  }
  call.warehouse().put(view);
  call.note_new_definition(name);
}

}  // namespace

void run(CatalogCall& call, const ast::DefineView& define) {
  const bool is_temporary =
      define.alters ? call.session.is_temporary_view(define.name, call.request) : define.lifetime != Lifetime::Stored;
  is_temporary ? define_temporary(call, define) : define_stored(call, define);
}

PlanPtr temporary_view_plan(CatalogCall& call, const ast::Name& name) {
  const std::optional<std::string> key = plan::view_name(name);
  std::optional<TemporaryView> view = key ? call.session.views_with(*key).find(*key, call.settings) : std::nullopt;
  if (!key || !view) return nullptr;
  check_nesting(call, name);
  if (const uint64_t version = call.session.shared().version; view->query && view->version != version) {
    view->plan = analyze_again(call, *view->definition, name, view->query);
    view->version = version;
    call.session.views_with(*key).update(*key, *view, call.settings);
  }
  return analyzer::qualified_as(name, view->plan);
}

PlanPtr stored_view_plan(CatalogCall& call, const StoredTable& view) {
  check_nesting(call, view.name.parts());
  return analyzer::qualified_as(view.name.parts(), analyze_again(call, view, view.name.parts(), nullptr));
}

Error not_a_view(const plan::TableName& table, std::string_view operation) {
  return analysis_error("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE",
                        fmt::format("The table {} does not support {}.", table.quoted(), operation));
}

Error temporary_in_stored(const ViewContext& view, const ast::Name& name, std::string_view kind) {
  return analysis_error("INVALID_TEMP_OBJ_REFERENCE",
                        fmt::format("Cannot create the persistent object {} of the type VIEW because it references to "
                                    "the temporary object {} of the type {}.",
                                    analyzer::quoted(view.name), analyzer::quoted(name), kind));
}

}  // namespace firesteel::engine
