#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/owned_column.h"
#include "engine/udf/udf_compiler.h"
#include "plan/udf_site.h"

namespace firesteel::engine {

// What pandas makes of a row may depend on the others in Spark's batch, which a kernel does not have. So when a row
// leaves a pandas kernel, this ends the query, and it runs again with that UDF in Python.
struct RerunInPython {};

// One UDF call of a query, and how its rows have fared.
struct RunningUdf {
  RunningUdf(plan::ExprPtr call, Verdict verdict) : call(std::move(call)), verdict(std::move(verdict)) {}

  plan::ExprPtr call;
  Verdict verdict;
  std::atomic<uint64_t> exit_rows = 0;
  std::atomic<bool> left_kernel = false;  // so many rows exited that the rest go straight to the interpreter

  std::atomic<bool> needs_batches = false;  // it has thrown RerunInPython

  bool takes_series() const;
  bool is_compiled() const { return verdict.index() == 0; }
  plan::UdfReport report() const;
};

// The UDFs of one query. When it ends, well or not, each UdfSite learns how its UDF ran.
class UdfRunner {
 public:
  UdfRunner(UdfCompiler& compiler, const plan::Settings& settings, const Cancellation& cancellation)
      : compiler_(compiler), settings_(settings), cancellation_(cancellation) {}
  ~UdfRunner();

  std::shared_ptr<RunningUdf> prepare(const plan::ExprPtr& call);

  bool may_rerun() const;

  workers::WorkerPool& workers() const { return compiler_.workers(); }
  const plan::Settings& settings() const { return settings_; }
  const Cancellation& cancellation() const { return cancellation_; }

 private:
  UdfCompiler& compiler_;
  const plan::Settings& settings_;
  const Cancellation& cancellation_;
  std::unordered_map<const plan::Expr*, std::shared_ptr<RunningUdf>> udfs_;
};

// A column of what a worker sent, which must have the declared type.
ColumnView result_view(const Table& results, size_t column, const DataType& declared);

// The UDFs of an optimized plan, in the order in which they run: as each last ran, or else as it would.
std::vector<plan::UdfReport> report_udfs(const plan::Node& plan, UdfCompiler& compiler, const plan::Settings& settings,
                                         const Cancellation& cancellation);

}  // namespace firesteel::engine
