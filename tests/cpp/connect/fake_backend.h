#pragma once

#include <atomic>
#include <thread>

#include "common/error.h"
#include "connect/backend.h"
#include "plan/node.h"

namespace firesteel::connect {

// What a FakeBackend has been asked, and how it answers.
struct Script {
  int64_t batches = 1;  // of 1,024 rows each; negative to run until cancelled
  std::atomic<int64_t> batches_made = 0;
  std::atomic<bool> started = false;
  bool keeps_relations = true;
  ast::RelationPtr last_relation;
  std::weak_ptr<const plan::Node> last_plan;
  int commands = 0;
};

// Every plan has one bigint column.
class FakeBackend final : public Backend {
 public:
  explicit FakeBackend(Script& script) : script_(script) {}

  plan::PlanPtr analyze(const ast::RelationPtr& relation, const Request& /*request*/) override {
    if (script_.keeps_relations) script_.last_relation = relation;
    plan::PlanPtr plan = std::make_shared<const plan::Node>();
    script_.last_plan = plan;
    return plan;
  }

  std::vector<Field> schema(const plan::PlanPtr& /*plan*/) override { return {{"id", TypeId::Long, false}}; }

  void execute(const plan::PlanPtr& /*plan*/, const Request& request,
               const std::function<void(const Batch&)>& sink) override {
    script_.started = true;
    while (script_.batches < 0) {
      request.cancellation.throw_if_cancelled();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const std::vector<int64_t> cells(1024);
    const ColumnView column{cells.data()};
    for (; script_.batches_made < script_.batches; ++script_.batches_made) sink({{&column, 1}, cells.size()});
  }

  std::optional<int64_t> count_partitions(const plan::PlanPtr&, const Request&) override { return 1; }
  void run(const ast::Command& /*command*/, const Request& /*request*/) override { ++script_.commands; }
  Catalog& catalog() override { throw unsupported("a catalog"); }
  std::string explain(const plan::PlanPtr& /*plan*/, plan::ExplainMode /*mode*/, const Request& /*request*/) override {
    return "plan";
  }
  std::vector<plan::UdfReport> report(const plan::PlanPtr& /*plan*/, const Request& /*request*/) override { return {}; }

 private:
  Script& script_;
};

}  // namespace firesteel::connect
