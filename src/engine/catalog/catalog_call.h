#pragma once

// What the catalog's commands share, and the commands themselves.

#include "analyzer/analysis.h"
#include "engine/catalog/session_catalog.h"
#include "engine/catalog/warehouse.h"

namespace firesteel::engine {

// One request's use of the catalog.
class CatalogCall {
 public:
  // `view` is the one that the names in queries are looked up for, if any.
  CatalogCall(SessionCatalog& session, const connect::Request& request, const ViewContext* view = nullptr);

  SessionCatalog& session;
  const connect::Request& request;
  const plan::Settings& settings;
  const ViewContext* view;

  analyzer::Analysis& analysis() { return analysis_; }
  const Warehouse& warehouse();
  Cache& cache() const { return session.shared().cache; }

  // A stored table, and no view. `operation` is for errors.
  plan::StoredTable require_table(const ast::Name& name, std::string_view operation);
  plan::StoredTable require_table_or_view(const ast::Name& name);
  int64_t count_rows(const plan::PlanPtr& plan);

  // Spark's in-memory catalog forgets what earlier runs have made, so programs for it make that again. This holds
  // until the creation has been noted.
  bool may_create_again(const std::string& name);
  void note_creation(const std::string& name);

  // Tell the cache, and the views, what has become of a table.
  void note_new_rows(const plan::TableName& table);
  void note_new_definition(const plan::TableName& table);

 private:
  std::unique_ptr<analyzer::Catalog> lookups_;
  analyzer::Analysis analysis_;
  std::optional<Warehouse> warehouse_;
};

Error table_already_exists(const plan::TableName& name);
int64_t seconds_now();

// databases.cpp
void run(CatalogCall& call, const ast::CreateDatabase& create);
void run(CatalogCall& call, const ast::AlterDatabase& alter);
void run(CatalogCall& call, const ast::DropDatabase& drop);
// Gives the new comment, if there is one.
std::optional<std::string> change_properties(plan::Properties& properties, const ast::ChangeProperties& change);

// create_table.cpp
void run(CatalogCall& call, const ast::CreateTable& create);
// Checks them, and gives them the form that a table keeps.
void check_columns(CatalogCall& call, std::vector<Field>& fields);
void require_free_folder(CatalogCall& call, const plan::StoredTable& table);

// alter_table.cpp
void run(CatalogCall& call, const ast::AlterTable& alter);
void run(CatalogCall& call, const ast::RenameTable& rename);
void run(CatalogCall& call, const ast::DropTable& drop);
void run(CatalogCall& call, const ast::AnalyzeTable& analyze);
void run(CatalogCall& call, const ast::ImpossibleOperation& impossible);
// The caller holds the lock.
void drop_table(CatalogCall& call, const plan::StoredTable& table);

// insert.cpp
void run(CatalogCall& call, const ast::Insert& insert);
void run(CatalogCall& call, const ast::Truncate& truncate);
// The caller holds the lock. `rows` are those of the command's query.
void insert_rows(CatalogCall& call, plan::StoredTable table, const plan::PlanPtr& rows, const ast::Insert& insert);
void refuse_overwriting_source(const plan::StoredTable& table, const plan::PlanPtr& rows);

// views.cpp
void run(CatalogCall& call, const ast::DefineView& define);
// Null if there is none of that name.
plan::PlanPtr temporary_view_plan(CatalogCall& call, const ast::Name& name);
plan::PlanPtr stored_view_plan(CatalogCall& call, const plan::StoredTable& view);
Error not_a_view(const plan::TableName& table, std::string_view operation);
Error temporary_in_stored(const ViewContext& view, const ast::Name& name, std::string_view kind);

}  // namespace firesteel::engine
