#include "engine/session.h"

#include <chrono>
#include <mutex>

#include "analyzer/analyzer.h"
#include "common/overloaded.h"
#include "engine/cache.h"
#include "engine/duck/database.h"
#include "engine/files/listing.h"
#include "engine/files/parquet_footers.h"
#include "engine/files/write.h"
#include "engine/registry.h"
#include "engine/udf/udf_runner.h"
#include "optimizer/optimizer.h"
#include "plan/describe.h"
#include "plan/view_names.h"
#include "workers/ledger.h"

namespace firesteel::engine {
namespace {

using connect::Request;
using plan::PlanPtr;

int64_t microseconds_now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool is_costly(const plan::Node& plan) { return estimate_rows(plan) > 10 * few_rows; }

class Session final : public connect::Backend {
 public:
  explicit Session(std::shared_ptr<workers::WorkerPool> workers) : compiler_(std::move(workers)) {}

  PlanPtr analyze(const ast::RelationPtr& relation, const Request& request) override {
    SessionCatalog catalog(*this, request);
    PlanPtr plan = analyzer::analyze(relation, catalog, request.settings);
    registry_.add_frame(plan);
    return plan;
  }

  std::vector<Field> schema(const PlanPtr& plan) override { return plan::fields_of(plan->output); }

  void execute(const PlanPtr& plan, const Request& request, const std::function<void(const Batch&)>& sink) override {
    std::vector<DataType> types;
    for (const plan::ColumnPtr& column : plan->output) types.push_back(column->field.type);
    attempt(request, [&](Execution& execution) {
      const PlanPtr best = optimized(plan, request, &execution.udfs);
      const std::string sql = execution.lowering.statement(*best);
      execution.udfs.may_rerun() ? read_when_complete(execution.query, sql, types, sink)
                                 : execution.query.read(sql, types, sink);
    });
  }

  std::optional<int64_t> count_partitions(const PlanPtr& plan, const Request& request) override {
    const PlanPtr best = optimized(plan::select_columns(plan, {}), request);
    Execution execution(*this, request);
    const Partitioning partitions = execution.lowering.lower(*best, {}).placement.partitions;
    return partitions.is_adaptive ? std::nullopt : std::optional(partitions.count);
  }

  void run(const ast::Command& command, const Request& request) override {
    std::visit(Overloaded{
                   [&](const ast::WriteFiles& write) {
                     const PlanPtr input = analyze(write.input, request);
                     attempt(request, [&](Execution& execution) {
                       const PlanPtr best = optimized(input, request, &execution.udfs);
                       cache_.refresh(
                           write_files(execution.lowering, *best, write).target,
                           [&](const plan::FileSet& files) { return list_again(execution.lowering, files); });
                     });
                   },
                   [&](const ast::CreateView& view) {
                     registry_.add_view(view.name, analyze(view.input, request), view.replace, request.settings);
                   },
                   [&](const ast::DropView& view) { registry_.drop_view(view.name, view.if_exists, request.settings); },
                   [&](const ast::RegisterFunction& registered) { registry_.add_function(registered.function); },
               },
               command);
  }

  std::vector<std::string> view_names() override { return registry_.view_names(); }

  void set_cached(const PlanPtr& plan, bool cached) override { cache_.set_cached(plan, cached); }

  std::string explain(const PlanPtr& plan, const Request& request) override {
    return "== Physical Plan ==\n" + plan::describe(optimized(plan, request), [&](const plan::Expr& call) {
             return compiler_.compile(call, request.settings, request.cancellation).index() == 0 ? "native" : "python";
           });
  }

  std::vector<plan::UdfReport> report(const PlanPtr& plan, const Request& request) override {
    return report_udfs(*optimized(plan, request), compiler_, request.settings, request.cancellation);
  }

 private:
  // The query's callbacks use the runner, which so must end last.
  struct Execution {
    Execution(Session& session, const Request& request)
        : udfs(session.compiler_, request.settings, request.cancellation),
          query(session.database(), request.cancellation),
          lowering{query, request.settings, udfs, session.footers_} {}

    UdfRunner udfs;
    Query query;
    Lowering lowering;
  };

  // Each attempt has one UDF more in Python than the one before.
  void attempt(const Request& request, const std::function<void(Execution&)>& run) {
    while (true) {
      try {
        workers::Ledger::Entry updates(compiler_.workers().ledger(), request.cancellation);
        run(*std::make_unique<Execution>(*this, request));  // Its tasks end with it, and then tell their updates.
        return updates.commit();
      } catch (const RerunInPython&) {
        continue;
      }
    }
  }

  class SessionCatalog final : public analyzer::Catalog {
   public:
    SessionCatalog(Session& session, const Request& request) : session_(session), request_(request) {}

    PlanPtr table(const ast::Name& name) override {
      const std::optional<std::string> view = plan::view_name(name);
      if (!view) throw unsupported("tables in databases and catalogs");
      return session_.registry_.view(*view, request_.settings);
    }
    plan::PythonFunctionPtr function(const std::string& name) override { return session_.registry_.function(name); }
    PlanPtr frame(int64_t plan_id) override { return session_.registry_.frame(plan_id); }

    std::shared_ptr<const plan::FileSet> open_files(const ast::ReadFiles& read) override {
      Execution execution(session_, request_);
      return engine::open_files(execution.lowering, read);
    }

    Table collect(const PlanPtr& plan) override {
      Table table(plan::fields_of(plan->output));
      session_.execute(plan, request_, [&](const Batch& batch) { table.append(batch); });
      return table;
    }

   private:
    Session& session_;
    const Request& request_;
  };

  // `udfs` is of the attempt that will run the plan, if one will.
  PlanPtr optimized(const PlanPtr& plan, const Request& request, UdfRunner* udfs = nullptr) {
    const auto program_of = [&](const plan::ExprPtr& call) {
      const Verdict verdict = udfs != nullptr ? udfs->prepare(call)->verdict
                                              : compiler_.compile(*call, request.settings, request.cancellation);
      return verdict.index() == 0 ? std::get<0>(verdict) : nullptr;
    };
    const optimizer::Context context{request.settings, microseconds_now(), program_of, is_costly};
    const auto optimize = [&](const PlanPtr& part) { return optimizer::optimize(part, context); };
    return optimize(cache_.use_in(plan, optimize));
  }

  Database& database() {
    const std::scoped_lock lock(opening_);
    if (!database_) database_.emplace();
    return *database_;
  }

  Registry registry_;
  UdfCompiler compiler_;
  ParquetFooters footers_;
  std::mutex opening_;
  std::optional<Database> database_;
  Cache cache_;  // its rows lie in the database
};

}  // namespace

std::unique_ptr<connect::Backend> open_session(std::shared_ptr<workers::WorkerPool> workers) {
  return std::make_unique<Session>(std::move(workers));
}

}  // namespace firesteel::engine
