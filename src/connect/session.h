#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "connect/catalog_backend.h"
#include "connect/message.h"
#include "connect/operation.h"
#include "connect/translation.h"

namespace firesteel::connect {

// What the requests of one client share. Threads may share it.
class Session {
 public:
  // What a client can interrupt an operation by.
  struct Labels {
    std::string id;
    std::vector<std::string> tags;
  };

  Session(std::unique_ptr<Backend> backend, const plan::Settings& settings);

  plan::Settings settings() const;
  const plan::Settings& initial_settings() const { return initial_settings_; }
  // Keeps nothing of a change that throws. As in Spark, what shapes the context stays as it was at the start.
  void change_settings(const std::function<void(plan::Settings&)>& change);

  // Analysed DataFrames, by the id that a CachedRemoteRelation gives.
  std::string add_frame(plan::PlanPtr plan);
  plan::PlanPtr find_frame(const std::string& id) const;
  // Sets the plan aside for drop_released(), and says whether that will free any memory.
  bool release_frame(const std::string& id);
  // Needs a large stack.
  void drop_released();

  // Pieces of local data that a remote client has sent ahead, by their hashes.
  void add_blob(const std::string& hash, std::string bytes);
  std::string_view find_blob(const std::string& hash) const;

  // Returns the ids of the operations that it cancelled.
  std::vector<std::string> interrupt(const std::function<bool(const Labels&)>& is_meant);
  // Cancels all operations, waits for them and lets go of the engine. Needs a large stack.
  void close();

 private:
  friend class Call;
  struct Running {
    Operation& operation;
    Labels labels;
  };

  mutable std::mutex mutex_;
  std::condition_variable call_ended_;
  std::unique_ptr<Backend> backend_;
  const plan::Settings initial_settings_;
  plan::Settings settings_;
  std::unordered_map<std::string, plan::PlanPtr> frames_;
  std::vector<plan::PlanPtr> released_;
  std::unordered_map<std::string, std::string> blobs_;
  uint64_t frames_made_ = 0;
  std::list<Running> running_;
  bool closed_ = false;
};

// One request's use of the session, on the thread of its operation. The session stays open until it ends.
class Call {
 public:
  Call(Session& session, Operation& operation, const Document& document, Session::Labels labels = {});
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  Session& session() { return session_; }
  Scope& scope() { return scope_; }
  const plan::Settings& settings() const { return request_.settings; }
  const Cancellation& cancellation() const { return request_.cancellation; }

  void refuse_unread() const { document_.refuse_unread(); }
  // These three first refuse what was not read of the request.
  plan::PlanPtr analyze(const ast::RelationPtr& relation);
  void run(const ast::Command& command);
  void run(const ast::CatalogCommand& command);

  Catalog& catalog() { return backend().catalog(); }
  const Request& request() const { return request_; }
  std::vector<Field> schema(const plan::PlanPtr& plan) { return backend().schema(plan); }
  std::string explain(const plan::PlanPtr& plan, plan::ExplainMode mode) {
    return backend().explain(plan, mode, request_);
  }
  std::vector<plan::UdfReport> report(const plan::PlanPtr& plan) { return backend().report(plan, request_); }
  std::optional<int64_t> count_partitions(const plan::PlanPtr& plan) {
    return backend().count_partitions(plan, request_);
  }
  void execute(const plan::PlanPtr& plan, const std::function<void(const Batch&)>& sink) {
    backend().execute(plan, request_, sink);
  }

 private:
  Backend& backend() { return *session_.backend_; }

  Session& session_;
  const Document& document_;
  Request request_;
  Scope scope_;
  std::list<Session::Running>::iterator running_;
};

}  // namespace firesteel::connect
