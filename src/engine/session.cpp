#include "engine/session.h"

#include <chrono>
#include <mutex>

#include "analyzer/analyzer.h"
#include "common/overloaded.h"
#include "engine/catalog/session_catalog.h"
#include "engine/duck/database.h"
#include "engine/duck/row_buffer.h"
#include "engine/files/listing.h"
#include "engine/files/parquet_footers.h"
#include "engine/files/write.h"
#include "engine/insight/explain.h"
#include "engine/insight/recording.h"
#include "engine/lowering/partition_count.h"
#include "engine/registry.h"
#include "engine/udf/udf_runner.h"
#include "optimizer/optimizer.h"
#include "workers/ledger.h"

namespace firesteel::engine {

struct SharedState {
  Database& database(const plan::Settings& settings) {
    const std::scoped_lock lock(opening);
    if (!opened) opened.emplace(settings);
    opened->limit_memory(settings);
    return *opened;
  }

  std::mutex opening;
  std::optional<Database> opened;
  SharedCatalog catalog;  // its cached rows lie in the database
};

namespace {

using connect::Request;
using plan::PlanPtr;

int64_t microseconds_now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool is_costly(const plan::Node& plan) { return estimate_rows(plan) > 10 * few_rows; }

class Session final : public connect::Backend, private Queries {
 public:
  Session(std::shared_ptr<workers::WorkerPool> workers, std::shared_ptr<SharedState> shared)
      : shared_(std::move(shared)), compiler_(std::move(workers)), catalog_(*this, registry_, shared_->catalog) {}

  PlanPtr analyze(const ast::RelationPtr& relation, const Request& request) override {
    Lookups names(*this, request, nullptr);
    PlanPtr plan = analyzer::analyze(relation, names, request.settings);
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
    return engine::count_partitions(execution.lowering, *best);
  }

  void run(const ast::Command& command, const Request& request) override {
    std::visit(Overloaded{
                   [&](const ast::WriteFiles& files) { write(analyze(files.input, request), files, request); },
                   [&](const ast::CreateView& view) {
                     catalog_.add_view(view.name, {analyze(view.input, request)}, view.replace, request.settings);
                   },
                   [&](const ast::DropView& view) { catalog_.drop_view(view.name, request.settings); },
                   [&](const ast::RegisterFunction& registered) {
                     registry_.add_function(registered.function);
                     ++shared_->catalog.version;
                   },
               },
               command);
  }

  connect::Catalog& catalog() override { return catalog_; }

  std::string explain(const PlanPtr& plan, plan::ExplainMode mode, const Request& request) override {
    return explain_plan(*plan, *optimized(plan, request), mode, compiler_, request.settings, request.cancellation);
  }

  std::vector<plan::UdfReport> report(const PlanPtr& plan, const Request& request) override {
    return report_udfs(*optimized(plan, request, nullptr, true), compiler_, request.settings, request.cancellation);
  }

 private:
  // The query's callbacks use the runner, which so must end last.
  struct Execution {
    Execution(Session& session, const Request& request)
        : udfs(session.compiler_, request.settings, request.cancellation),
          query(session.shared_->database(request.settings), request.cancellation),
          lowering{query, request.settings, udfs, session.footers_} {}

    UdfRunner udfs;
    Query query;
    Lowering lowering;
    Recording recording{udfs};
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

  class Lookups final : public analyzer::Catalog {
   public:
    Lookups(Session& session, const Request& request, const ViewContext* view)
        : session_(session), request_(request), view_(view) {}

    PlanPtr table(const ast::Name& name) override { return session_.catalog_.resolve_table(name, request_, view_); }
    plan::PythonFunctionPtr function(const std::string& name) override {
      return session_.catalog_.resolve_function(name, view_);
    }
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
    const ViewContext* view_;
  };

  std::unique_ptr<analyzer::Catalog> lookups(const Request& request, const ViewContext* view) override {
    return std::make_unique<Lookups>(*this, request, view);
  }

  Written write(const PlanPtr& rows, const ast::WriteFiles& command, const Request& request) override {
    Written written;
    attempt(request, [&](Execution& execution) {
      const PlanPtr best = optimized(rows, request, &execution.udfs);
      written = write_files(execution.lowering, *best, command);
    });
    catalog_.refresh({written.target}, request);
    return written;
  }

  Cache::FileSetPtr list_again(const plan::FileSet& files, const Request& request) override {
    Execution execution(*this, request);
    return engine::list_again(execution.lowering, files);
  }

  // `udfs` is of the attempt that will run the plan, if one will.
  PlanPtr optimized(const PlanPtr& plan, const Request& request, UdfRunner* udfs = nullptr,
                    bool keeps_sources = false) {
    const auto program_of = [&](const plan::ExprPtr& call) {
      const Verdict verdict = udfs != nullptr ? udfs->prepare(call)->verdict
                                              : compiler_.compile(*call, request.settings, request.cancellation);
      return verdict.index() == 0 ? std::get<0>(verdict) : nullptr;
    };
    const optimizer::Context context{request.settings, microseconds_now(), program_of, is_costly};
    return shared_->catalog.cache.prepare(
        plan,
        {[&](const PlanPtr& scan) { return catalog_.list_table(scan, request); },
         [&](const PlanPtr& part) { return optimizer::optimize(recorded::traced(part), context); }, keeps_sources});
  }

  std::shared_ptr<SharedState> shared_;
  Registry registry_;
  UdfCompiler compiler_;
  ParquetFooters footers_;
  SessionCatalog catalog_;
};

}  // namespace

std::unique_ptr<connect::Backend> open_session(std::shared_ptr<workers::WorkerPool> workers,
                                               std::weak_ptr<SharedState>& siblings) {
  std::shared_ptr<SharedState> shared = siblings.lock();
  if (!shared) siblings = shared = std::make_shared<SharedState>();
  return std::make_unique<Session>(std::move(workers), std::move(shared));
}

}  // namespace firesteel::engine
