#include "engine/catalog/catalog_call.h"

#include <fmt/core.h>

#include <chrono>

#include "engine/catalog/table_files.h"

namespace firesteel::engine {
namespace {

Error is_a_view(const ast::Name& name, std::string_view operation) {
  return analysis_error("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE",
                        fmt::format("'{}' expects a table but {} is a view.", operation, analyzer::quoted(name)));
}

}  // namespace

CatalogCall::CatalogCall(SessionCatalog& session, const connect::Request& request, const ViewContext* view)
    : session(session),
      request(request),
      settings(request.settings),
      view(view),
      lookups_(session.queries().lookups(request, view)),
      analysis_{*lookups_, settings, analyzer::Names(settings.case_sensitive()), {settings}} {}

const Warehouse& CatalogCall::warehouse() {
  return warehouse_ ? *warehouse_ : warehouse_.emplace(settings, request.cancellation);
}

plan::StoredTable CatalogCall::require_table(const ast::Name& name, std::string_view operation) {
  if (session.is_temporary_view(name, request)) throw is_a_view(name, operation);
  plan::StoredTable table = require_table_or_view(name);
  if (table.is_view()) throw is_a_view(table.name.parts(), operation);
  return table;
}

plan::StoredTable CatalogCall::require_table_or_view(const ast::Name& name) {
  std::optional<plan::StoredTable> table = warehouse().table(plan::table_named(name, settings));
  if (!table) throw plan::table_not_found(name);
  return *std::move(table);
}

int64_t CatalogCall::count_rows(const plan::PlanPtr& plan) {
  const ast::Select count{{ast::call("count", {ast::literal(TypeId::Int, {int64_t{1}})})}};
  return lookups_->collect(analyzer::resolve(analysis_, count, plan)).views().front().at<int64_t>(0);
}

bool CatalogCall::may_create_again(const std::string& name) {
  return !session.shared().has_created(name) && !uses_hive(settings);
}

void CatalogCall::note_creation(const std::string& name) { session.shared().note_creation(name); }

void CatalogCall::note_new_rows(const plan::TableName& table) {
  cache().refresh([&](const plan::FileSet& files) { return belongs_to(files, table); }, nullptr);
}

void CatalogCall::note_new_definition(const plan::TableName& table) {
  ++session.shared().version;
  cache().remove_readers([&](const plan::FileSet& files) { return belongs_to(files, table); });
}

Error table_already_exists(const plan::TableName& name) {
  return analysis_error("TABLE_OR_VIEW_ALREADY_EXISTS",
                        fmt::format("Cannot create table or view {} because it already exists.\nChoose a different "
                                    "name, drop or replace the existing object, or add the IF NOT EXISTS clause to "
                                    "tolerate pre-existing objects.",
                                    name.quoted()));
}

int64_t seconds_now() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

}  // namespace firesteel::engine
