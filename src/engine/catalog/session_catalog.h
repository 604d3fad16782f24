#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>

#include "analyzer/analyzer.h"
#include "connect/catalog_backend.h"
#include "engine/cache.h"
#include "engine/catalog/temporary_views.h"
#include "engine/files/write.h"
#include "engine/registry.h"

namespace firesteel::engine {

// The view whose query is being analysed.
struct ViewContext {
  const ViewContext* outer;
  ast::Name name;
  bool is_stored;  // and so sees nothing temporary
  bool is_new;
};

// What the catalog asks of its session.
class Queries {
 public:
  virtual ~Queries() = default;

  // `view` may be null.
  virtual std::unique_ptr<analyzer::Catalog> lookups(const connect::Request& request, const ViewContext* view) = 0;
  // Also refreshes the cache.
  virtual Written write(const plan::PlanPtr& rows, const ast::WriteFiles& command, const connect::Request& request) = 0;
  virtual Cache::FileSetPtr list_again(const plan::FileSet& files, const connect::Request& request) = 0;
};

// What the sessions of one SparkContext have in common.
struct SharedCatalog {
  TemporaryViews global_views;
  Cache cache;
  // Grows when a name comes to mean something else.
  std::atomic<uint64_t> version = 0;

  // Of databases, tables and stored views, by the sessions.
  bool has_created(const std::string& name);
  void note_creation(const std::string& name);

 private:
  std::mutex mutex_;
  std::set<std::string> created_;
};

class SessionCatalog final : public connect::Catalog {
 public:
  using Request = connect::Request;

  SessionCatalog(Queries& queries, Registry& registry, SharedCatalog& shared)
      : queries_(queries), registry_(registry), shared_(shared) {}

  void run(const ast::CatalogCommand& command, const Request& request) override;
  std::vector<std::string> database_names(const Request& request) override;
  std::optional<plan::StoredDatabase> database(const std::string& name, const Request& request) override;
  std::vector<plan::StoredTable> tables(const std::string& database, const Request& request) override;
  std::optional<plan::StoredTable> table(const plan::TableName& name, const Request& request) override;
  std::vector<std::string> partitions(const ast::Name& table, const ast::PartitionSpec& values,
                                      const Request& request) override;
  std::vector<std::string> view_names() override;
  bool is_temporary_view(const ast::Name& name, const Request& request) override;
  std::vector<std::string> function_names(bool built_in) override;
  std::vector<std::string> input_files(const plan::PlanPtr& plan, const Request& request) override;

  void cache(const plan::PlanPtr& plan, plan::StorageLevel level) override { shared_.cache.add(plan, level); }
  void uncache(const plan::PlanPtr& plan) override { shared_.cache.remove(plan); }
  plan::StorageLevel storage_level(const plan::PlanPtr& plan) override { return shared_.cache.level_of(plan); }
  plan::PlanPtr checkpoint(const plan::PlanPtr& plan, bool eager, const Request& request) override;

  // For the analyzer. Each gives null where it finds nothing.
  plan::PlanPtr resolve_table(const ast::Name& name, const Request& request, const ViewContext* view);
  plan::PythonFunctionPtr resolve_function(const std::string& name, const ViewContext* view) const;
  // The scan of a table, with the files that it has now.
  plan::PlanPtr list_table(const plan::PlanPtr& scan, const Request& request);

  // The plan, whose tables keep the files that they had when `fixed` first met them.
  using FixedListings = std::map<Cache::FileSetPtr, Cache::FileSetPtr>;
  plan::PlanPtr with_fixed_tables(const plan::PlanPtr& plan, FixedListings& fixed, const Request& request);

  // Tells the cache that the files in these folders have changed.
  void refresh(const std::vector<std::string>& folders, const Request& request);

  // Temporary views, by their names as plan/view_names.h writes them.
  void add_view(const std::string& name, TemporaryView view, bool replace, const plan::Settings& settings);
  void drop_view(const std::string& name, const plan::Settings& settings);
  TemporaryViews& views_with(const std::string& name);

  Queries& queries() const { return queries_; }
  Registry& registry() const { return registry_; }
  SharedCatalog& shared() const { return shared_; }

 private:
  Queries& queries_;
  Registry& registry_;
  SharedCatalog& shared_;
  TemporaryViews views_;
};

}  // namespace firesteel::engine
