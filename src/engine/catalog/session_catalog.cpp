#include "engine/catalog/session_catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "engine/catalog/catalog_call.h"
#include "engine/catalog/partitions.h"
#include "engine/catalog/table_files.h"
#include "engine/files/paths.h"
#include "plan/view_names.h"

namespace firesteel::engine {
namespace {

using plan::PlanPtr;

PlanPtr plan_of(CatalogCall& call, const ast::Name& name) {
  return analyzer::resolve(call.analysis(), ast::NamedTable{name});
}

// Whether it is what the view's name resolves to, with nothing on top.
bool is_read_as_view(const plan::Node& node, const std::string& view, const plan::Settings& settings) {
  const auto* project = node.as<plan::Project>();
  if (project == nullptr || project->scope != plan::Project::Scope::Closed || node.output.empty()) return false;
  const ast::Name& qualifier = node.output.front()->qualifier;
  return !qualifier.empty() &&
         analyzer::Names(settings.case_sensitive()).match(plan::view_name(qualifier).value_or(""), view);
}

void run(CatalogCall& call, const ast::CacheTable& cache) {
  if (cache.query) {
    call.session.add_view(plan::temporary_view_name(cache.name, false), {call.analysis().relation(cache.query)}, false,
                          call.settings);
  }
  const PlanPtr plan = plan_of(call, cache.name);
  call.cache().add(plan, cache.level);
  if (!cache.lazy) call.count_rows(plan);
}

void run(CatalogCall& call, const ast::UncacheTable& uncache) {
  if (uncache.if_exists && !call.session.resolve_table(uncache.name, call.request, nullptr)) return;
  call.cache().remove(plan_of(call, uncache.name));
  if (call.session.is_temporary_view(uncache.name, call.request)) return;
  const plan::TableName table = plan::table_named(uncache.name, call.settings);
  call.cache().remove_readers([&](const plan::FileSet& files) { return belongs_to(files, table); });
}

void run(CatalogCall& call, const ast::ClearCache& /*clear*/) { call.cache().clear(); }

void run(CatalogCall& call, const ast::RefreshPath& refresh) {
  call.session.refresh({absolute_path(refresh.path)}, call.request);
}

void run(CatalogCall& call, const ast::RefreshTable& refresh) {
  ++call.session.shared().version;
  plan::for_each_file_set(plan_of(call, refresh.name), [&](const Cache::FileSetPtr& files) {
    if (files->table) return call.note_new_rows(files->table->name);
    call.cache().relist(files, call.session.queries().list_again(*files, call.request));
    call.session.refresh(files->roots, call.request);
  });
}

void run(CatalogCall& call, const ast::DropFunction& drop) {
  ++call.session.shared().version;
  if (call.session.registry().drop_function(drop.name) || drop.if_exists) return;
  throw analysis_error("ROUTINE_NOT_FOUND", fmt::format("The routine {} cannot be found.", quoted_name(drop.name)));
}

void dispatch(CatalogCall& call, const auto& command) { run(call, command); }

}  // namespace

bool SharedCatalog::has_created(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return created_.contains(name);
}

void SharedCatalog::note_creation(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  created_.insert(name);
}

void SessionCatalog::run(const ast::CatalogCommand& command, const Request& request) {
  CatalogCall call(*this, request);
  std::visit([&](const auto& kind) { dispatch(call, kind); }, command);
}

std::vector<std::string> SessionCatalog::database_names(const Request& request) {
  return CatalogCall(*this, request).warehouse().database_names();
}

std::optional<plan::StoredDatabase> SessionCatalog::database(const std::string& name, const Request& request) {
  std::optional<plan::StoredDatabase> found = CatalogCall(*this, request).warehouse().database(name);
  if (found) found->location = qualified(found->location);
  return found;
}

std::vector<plan::StoredTable> SessionCatalog::tables(const std::string& database, const Request& request) {
  std::vector<plan::StoredTable> found;
  for (const std::string& name : CatalogCall(*this, request).warehouse().table_names(database)) {
    if (std::optional<plan::StoredTable> each = table({database, name}, request)) found.push_back(*std::move(each));
  }
  return found;
}

std::optional<plan::StoredTable> SessionCatalog::table(const plan::TableName& name, const Request& request) {
  std::optional<plan::StoredTable> found = CatalogCall(*this, request).warehouse().table(name);
  if (found && !found->is_view()) found->location = qualified(found->location);
  return found;
}

std::vector<std::string> SessionCatalog::partitions(const ast::Name& table, const ast::PartitionSpec& values,
                                                    const Request& request) {
  CatalogCall call(*this, request);
  const plan::StoredTable stored = call.require_table(table, "SHOW PARTITIONS");
  require_partitioned(stored);
  return PartitionValues(call, stored, values).matches();
}

std::vector<std::string> SessionCatalog::view_names() {
  std::vector<std::string> names = shared_.global_views.names();
  std::ranges::copy(views_.names(), std::back_inserter(names));
  return names;
}

bool SessionCatalog::is_temporary_view(const ast::Name& name, const Request& request) {
  const std::optional<std::string> view = plan::view_name(name);
  return view && views_with(*view).find(*view, request.settings);
}

std::vector<std::string> SessionCatalog::function_names(bool built_in) {
  std::vector<std::string> names;
  if (built_in) {
    for (const functions::FunctionFamily& family : functions::list_functions())
      names.insert(names.end(), family.names.begin(), family.names.end());
  } else {
    names = registry_.function_names();
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> SessionCatalog::input_files(const PlanPtr& plan, const Request& request) {
  const PlanPtr listed = plan::rewrite_plan(plan, [&](const PlanPtr& node) {
    const auto* scan = node->as<plan::FileScan>();
    return scan != nullptr && scan->files->table ? list_table(node, request) : nullptr;
  });
  std::set<std::string> uris;
  plan::for_each_file_set(listed, [&](const Cache::FileSetPtr& files) {
    for (const plan::DataFile& file : files->files) uris.insert(plan::file_uri(file.path));
  });
  return {uris.begin(), uris.end()};
}

PlanPtr SessionCatalog::checkpoint(const PlanPtr& plan, bool eager, const Request& request) {
  PlanPtr kept = checkpoint_of(plan);
  if (eager) CatalogCall(*this, request).count_rows(kept);
  return kept;
}

PlanPtr SessionCatalog::resolve_table(const ast::Name& name, const Request& request, const ViewContext* view) {
  CatalogCall call(*this, request, view);
  if (view == nullptr || !view->is_stored) {
    if (PlanPtr plan = temporary_view_plan(call, name)) return plan;
  } else if (view->is_new && is_temporary_view(name, request)) {
    throw temporary_in_stored(*view, name, "VIEW");
  }
  const std::optional<plan::StoredTable> table = call.warehouse().table(plan::table_named(name, request.settings));
  if (!table) return nullptr;
  return table->is_view() ? stored_view_plan(call, *table) : table_plan(call, *table);
}

plan::PythonFunctionPtr SessionCatalog::resolve_function(const std::string& name, const ViewContext* view) const {
  plan::PythonFunctionPtr function = registry_.function(name);
  if (!function || view == nullptr || !view->is_stored) return function;
  if (view->is_new) throw temporary_in_stored(*view, {name}, "FUNCTION");
  return nullptr;
}

PlanPtr SessionCatalog::list_table(const PlanPtr& scan, const Request& request) {
  CatalogCall call(*this, request);
  return with_current_files(call, *scan);
}

// A copy of the table's files has the same digest, so what is cached of the table still serves the plan.
PlanPtr SessionCatalog::with_fixed_tables(const PlanPtr& plan, FixedListings& fixed, const Request& request) {
  return plan::rewrite_plan(plan, [&](const PlanPtr& node) -> PlanPtr {
    const auto* scan = node->as<plan::FileScan>();
    if (scan == nullptr || !scan->files->table) return nullptr;
    if (!fixed.contains(scan->files)) {
      auto copy = std::make_shared<const plan::FileSet>(*scan->files);
      shared_.cache.relist(copy, list_table(node, request)->as<plan::FileScan>()->files);
      fixed.emplace(scan->files, std::move(copy));
    }
    return plan::make_node({.kind = plan::FileScan{fixed.at(scan->files), scan->columns},
                            .output = node->output,
                            .plan_ids = node->plan_ids});
  });
}

void SessionCatalog::refresh(const std::vector<std::string>& folders, const Request& request) {
  const auto has_changed = [&](const plan::FileSet& files) {
    return std::ranges::any_of(folders, [&](const std::string& folder) { return reads_from(files, folder); });
  };
  shared_.cache.refresh(has_changed, [&](const plan::FileSet& files) { return queries_.list_again(files, request); });
}

void SessionCatalog::add_view(const std::string& name, TemporaryView view, bool replace,
                              const plan::Settings& settings) {
  const PlanPtr plan = view.plan;
  const std::optional<TemporaryView> replaced = views_with(name).add(name, std::move(view), replace, settings);
  if (!replaced) return;
  ++shared_.version;
  // As in Spark, a DataFrame that was cached by itself stays so, and a view in SQL never counts as unchanged.
  const PlanPtr cached = shared_.cache.find(replaced->plan);
  if (!cached || !is_read_as_view(*cached, name, settings)) return;
  if (replaced->query || shared_.cache.find(plan) != cached) shared_.cache.remove(cached);
}

void SessionCatalog::drop_view(const std::string& name, const plan::Settings& settings) {
  const std::optional<TemporaryView> dropped = views_with(name).remove(name, settings);
  if (!dropped) return;
  ++shared_.version;
  shared_.cache.remove(dropped->plan);
}

TemporaryViews& SessionCatalog::views_with(const std::string& name) {
  return name.starts_with(plan::global_view_prefix) ? shared_.global_views : views_;
}

}  // namespace firesteel::engine
