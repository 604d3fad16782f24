#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/cancellation.h"
#include "plan/ast_relation.h"
#include "plan/explain_mode.h"
#include "plan/settings.h"
#include "plan/udf_site.h"

namespace firesteel::connect {

class Catalog;

// What every request brings.
struct Request {
  plan::Settings settings;
  const Cancellation& cancellation;
};

// The session behind the Connect handlers. Threads may share it.
// Plans are deep trees: call it, and let go of its plans, on a thread with a large stack.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual plan::PlanPtr analyze(const ast::RelationPtr& relation, const Request& request) = 0;
  virtual std::vector<Field> schema(const plan::PlanPtr& plan) = 0;
  // Gives the rows to `sink` in order, on the calling thread. `sink` may throw to stop the query.
  virtual void execute(const plan::PlanPtr& plan, const Request& request,
                       const std::function<void(const Batch&)>& sink) = 0;
  // Nothing where that depends on the size of the data, as after a shuffle.
  virtual std::optional<int64_t> count_partitions(const plan::PlanPtr& plan, const Request& request) = 0;
  virtual void run(const ast::Command& command, const Request& request) = 0;
  virtual Catalog& catalog() = 0;

  virtual std::string explain(const plan::PlanPtr& plan, plan::ExplainMode mode, const Request& request) = 0;
  virtual std::vector<plan::UdfReport> report(const plan::PlanPtr& plan, const Request& request) = 0;
};

}  // namespace firesteel::connect
