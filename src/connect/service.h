#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "connect/attached_data.h"
#include "connect/backend.h"
#include "connect/operation.h"

namespace firesteel::connect {

class Call;
class Session;

// A DataFrame that has been analysed. A CachedRemoteRelation with its id names it for as long as this lives.
class Frame {
 public:
  Frame(std::shared_ptr<Session> session, std::string id, std::vector<std::string> column_names)
      : session_(std::move(session)), id_(std::move(id)), column_names_(std::move(column_names)) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  const std::string& id() const { return id_; }
  const std::vector<std::string>& column_names() const { return column_names_; }

  // Another handle of the same plan.
  std::unique_ptr<Frame> copy() const;
  // Runs `work` as one of the session's calls.
  std::unique_ptr<Operation> start(std::function<void(Call&, const plan::PlanPtr&)> work) const;

 private:
  std::shared_ptr<Session> session_;
  std::string id_;
  std::vector<std::string> column_names_;
};

// One session of Spark Connect, without a transport: requests and responses are serialized messages, and failures are
// thrown as Error. Threads may share it, and need no large stack.
class Service {
 public:
  Service(std::unique_ptr<Backend> backend, const plan::Settings& settings);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  std::unique_ptr<Operation> execute_plan(std::string request);
  std::string analyze_plan(std::string_view request, const Poll& poll);
  std::string config(std::string_view request);
  std::string interrupt(std::string_view request);
  // An artifact in the folder "cache".
  void add_blob(const std::string& hash, std::string bytes);
  // Cancels what is running, and frees the engine.
  void release_session();

  // Beyond the protocol. Each takes a Relation.
  std::unique_ptr<Frame> analyze_frame(std::string_view relation, AttachedData local_data, const Poll& poll);
  std::vector<plan::UdfReport> report(std::string_view relation, const Poll& poll);
  // For a plan that no message can describe.
  std::unique_ptr<Frame> adopt_frame(plan::PlanPtr plan);

 private:
  std::shared_ptr<Session> session_;
};

}  // namespace firesteel::connect
