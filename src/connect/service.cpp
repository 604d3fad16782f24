#include "connect/service.h"

#include <utility>

#include "connect/handlers.h"
#include "plan/node.h"

namespace firesteel::connect {
namespace {

// The work has ended when this returns or throws, so it may borrow from the caller.
void run_to_end(std::function<void(Operation&)> work, const Poll& poll) { Operation(std::move(work)).next(poll); }

// For destructors. Where no thread can be had, the caller's stack has to do.
void free_plans(const std::function<void()>& free) noexcept {
  try {
    const Operation operation([&](Operation&) { free(); });
  } catch (const Error&) {
    free();
  }
}

}  // namespace

Frame::~Frame() {
  if (session_->release_frame(id_)) free_plans([this] { session_->drop_released(); });
}

std::unique_ptr<Frame> Frame::copy() const {
  return std::make_unique<Frame>(session_, session_->add_frame(session_->find_frame(id_)), column_names_);
}

std::unique_ptr<Operation> Frame::start(std::function<void(Call&, const plan::PlanPtr&)> work) const {
  return std::make_unique<Operation>([session = session_, id = id_, work = std::move(work)](Operation& operation) {
    const Document no_message("Relation", "");
    Call call(*session, operation, no_message);
    work(call, session->find_frame(id));
  });
}

Service::Service(std::unique_ptr<Backend> backend, const plan::Settings& settings)
    : session_(std::make_shared<Session>(std::move(backend), settings)) {}

Service::~Service() { release_session(); }

std::unique_ptr<Operation> Service::execute_plan(std::string request) {
  return std::make_unique<Operation>([session = session_, request = std::move(request)](Operation& operation) {
    handle_execute_plan(*session, operation, request);
  });
}

std::string Service::analyze_plan(std::string_view request, const Poll& poll) {
  std::string response;
  run_to_end([&](Operation& operation) { response = handle_analyze_plan(*session_, operation, request); }, poll);
  return response;
}

std::string Service::config(std::string_view request) { return handle_config(*session_, request); }

std::string Service::interrupt(std::string_view request) { return handle_interrupt(*session_, request); }

void Service::add_blob(const std::string& hash, std::string bytes) { session_->add_blob(hash, std::move(bytes)); }

void Service::release_session() {
  free_plans([this] { session_->close(); });
}

std::unique_ptr<Frame> Service::analyze_frame(std::string_view relation, AttachedData local_data, const Poll& poll) {
  std::unique_ptr<Frame> frame;
  const auto analyze = [&](Operation& operation) {
    const Document document("Relation", relation);
    Call call(*session_, operation, document);
    call.scope().local_data = local_data;
    const plan::PlanPtr plan = call.analyze(read_relation(document.root(), call.scope()));
    std::vector<std::string> names;
    for (Field& field : call.schema(plan)) names.push_back(std::move(field.name));
    frame = std::make_unique<Frame>(session_, session_->add_frame(plan), std::move(names));
  };
  run_to_end(analyze, poll);
  return frame;
}

std::unique_ptr<Frame> Service::adopt_frame(plan::PlanPtr plan) {
  std::vector<std::string> names;
  for (const plan::ColumnPtr& column : plan->output) names.push_back(column->field.name);
  return std::make_unique<Frame>(session_, session_->add_frame(std::move(plan)), std::move(names));
}

std::vector<plan::UdfReport> Service::report(std::string_view relation, const Poll& poll) {
  std::vector<plan::UdfReport> udfs;
  const auto ask = [&](Operation& operation) {
    const Document document("Relation", relation);
    Call call(*session_, operation, document);
    udfs = call.report(call.analyze(read_relation(document.root(), call.scope())));
  };
  run_to_end(ask, poll);
  return udfs;
}

}  // namespace firesteel::connect
