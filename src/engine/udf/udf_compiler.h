#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <variant>

#include "common/cancellation.h"
#include "compiler/compiler.h"
#include "plan/expression.h"
#include "plan/settings.h"

namespace firesteel::workers {
class WorkerPool;
}

namespace firesteel::engine {

using Verdict = std::variant<std::shared_ptr<const compiler::Program>, compiler::NotCompiled>;

// Decides each UDF's tier, and remembers the latest verdicts. Threads may share it.
class UdfCompiler {
 public:
  explicit UdfCompiler(std::shared_ptr<workers::WorkerPool> workers) : workers_(std::move(workers)) {}

  workers::WorkerPool& workers() const { return *workers_; }
  // `call` is a UdfCall.
  Verdict compile(const plan::Expr& call, const plan::Settings& settings, const Cancellation& cancellation);

 private:
  std::optional<Verdict> recall(const std::string& key);
  void remember(std::string key, const Verdict& verdict);

  std::shared_ptr<workers::WorkerPool> workers_;
  std::mutex mutex_;
  std::list<std::pair<std::string, Verdict>> recent_;  // most recently used first
};

std::vector<plan::PythonFunctionPtr> functions_of(const plan::UdfCall& call);

}  // namespace firesteel::engine
